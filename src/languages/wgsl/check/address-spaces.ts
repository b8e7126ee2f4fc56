// Which types each address space may hold.
import type { Node } from "../../../ir/tree.js";
import type { Storage, Type } from "../../../ir/types.js";
import { typeName } from "../type-names.js";
import { HOLDS, holdsOf, isBuffer, layoutOf, roundUp, type SpaceName, spaceNameOf, strideOf } from "../types.js";
import type { Checker } from "./checker.js";

const { bool, atomic, array, runtimeArray, overrideArray, opaque, buffer, vectorAtomic } = HOLDS;

const ALLOWED: Readonly<Record<SpaceName, number>> = {
  function: bool | array,
  private: bool | array,
  workgroup: bool | array | atomic | overrideArray | buffer,
  uniform: array | buffer,
  storage: array | runtimeArray | buffer | vectorAtomic,
  immediate: 0,
  handle: opaque,
};

const CAUSES: readonly [number, string][] = [
  [opaque, "pointers, textures or samplers"],
  [bool, "bool, which is not host-shareable"],
  [atomic, "atomics"],
  [vectorAtomic, "atomic vectors"],
  [buffer, "buffers"],
  [runtimeArray, "runtime-sized types"],
  [overrideArray, "types that an override sizes"],
  [array, "arrays"],
];

/** For the store type of a variable or, in any other node, of a pointer. */
export function checkStoreType(c: Checker, node: Node, type: Type, storage: Storage): void {
  const space = spaceNameOf(storage);
  let refused = holdsOf(type) & ~ALLOWED[space] & ~(space === "storage" && !storage.const ? atomic : 0);
  if (refused === runtimeArray && node.kind !== "Variable" && ALLOWED[space] & buffer) {
    c.needs(node, "buffer_view", `a pointer to a runtime-sized type in the ${space} address space`);
    refused = 0;
  }
  if (refused) {
    const cause = CAUSES.find(([bit]) => refused & bit)?.[1];
    const where = `${space === "storage" && refused === atomic ? "read-only " : ""}${space}`;
    c.error(node, "address-space", `the ${where} address space cannot hold ${typeName(type)}: it takes no ${cause}`);
  } else if (space === "uniform" && !isBuffer(type) && !hasUniformLayout(type, new Set())) {
    c.needs(node, "uniform_buffer_standard_layout", `the layout of ${typeName(type)} in a uniform buffer`);
  }
}

/** Whether arrays, their elements and structures all lie on 16-byte boundaries. */
function hasUniformLayout(type: Type, seen: Set<Type>): boolean {
  if (type.kind === "array" && !type.matrix) return strideOf(type.of) % 16 === 0 && hasUniformLayout(type.of, seen);
  if (type.kind !== "record" || seen.has(type)) return true;
  seen.add(type);
  return type.fields.every(({ type: member, offset }, i) => {
    if (member.kind !== "record" && (member.kind !== "array" || member.matrix)) return true;
    const room = (type.fields[i + 1]?.offset ?? Infinity) - offset;
    return offset % 16 === 0 && room >= roundUp(16, layoutOf(member).bytes) && hasUniformLayout(member, seen);
  });
}
