// The complexity that every implementation supports. One may refuse a shader beyond it, so that is a warning.
import type { Node, Variable } from "../../../ir/tree.js";
import type { Storage, Type } from "../../../ir/types.js";
import { layoutOf } from "../types.js";
import type { Checker } from "./checker.js";

const LIMITS = {
  "members in a structure": 1023,
  "levels in a composite type": 15,
  "levels of nested statements": 127,
  parameters: 255,
  "case selectors": 1023,
  "elements in an array constructor": 2047,
  "bytes of variables in a function": 8192,
  "bytes of private variables": 8192,
} as const;

export function checkLimit(c: Checker, node: Node, amount: number, what: keyof typeof LIMITS): void {
  if (amount > LIMITS[what])
    c.warnOnce(node, "limit", `the shader has ${amount} ${what}, and WGSL promises only ${LIMITS[what]}`);
}

export function bytesIn(c: Checker, storage: Storage, variables: readonly Variable[]): number {
  const infos = variables.map((variable) => c.infoOf(variable));
  return infos.reduce((sum, info) => sum + (info.storage === storage ? layoutOf(info.type).bytes : 0), 0);
}

const depths = new WeakMap<Type, number>();

export function nestingDepthOf(type: Type): number {
  if (type.kind === "array") return 1 + nestingDepthOf(type.of);
  if (type.kind !== "record") return type.kind === "numeric" && type.lanes > 1 ? 1 : 0;
  const depth =
    depths.get(type) ?? 1 + type.fields.reduce((most, field) => Math.max(most, nestingDepthOf(field.type)), 0);
  depths.set(type, depth);
  return depth;
}
