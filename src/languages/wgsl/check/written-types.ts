// From types as they are written to what they mean.

import type { Call, Expression, Node, TypeSyntax } from "../../../ir/tree.js";
import { isFloat, type Storage, type Type } from "../../../ir/types.js";
import { isExpression } from "../../../ir/walk.js";
import { TIER1_TEXEL_FORMATS } from "../builtins/textures.js";
import { typeName } from "../type-names.js";
import {
  BYTE,
  elementOf,
  HOLDS,
  holdsOf,
  isInteger,
  layoutOf,
  matrixOf,
  pointerTo,
  SPACES,
  type SpaceName,
  scalarName,
  UNKNOWN,
  vectorOf,
  type WgslArray,
  WRITABLE_STORAGE,
} from "../types.js";
import { checkStoreType } from "./address-spaces.js";
import { type Checker, CONST, type Named, OVERRIDE, RUNTIME, valueInfo } from "./checker.js";
import { checkLimit, nestingDepthOf } from "./limits.js";
import { ENUMERATIONS, GENERATORS, type Generator, misusedName, PREDECLARED_TYPES } from "./predeclared.js";
import { checkInteger } from "./values.js";

export type Template = readonly (TypeSyntax | Expression)[];

/** Whether the source leaves the type out. */
export function isOmitted(node: TypeSyntax): boolean {
  return node.kind === "NamedType" && node.name === "";
}

export function resolveType(c: Checker, node: TypeSyntax | Expression): Type {
  const type = typeIn(c, node);
  c.info.set(node, valueInfo(type));
  return type;
}

function typeIn(c: Checker, node: TypeSyntax | Expression): Type {
  if (node.kind === "ArrayType")
    return namedType(c, node, "array", c.resolve(node, "array"), node.length ? [node.of, node.length] : [node.of]);
  if (node.kind === "Name") return namedType(c, node, node.name, c.resolve(node, node.name), undefined);
  if (node.kind === "NamedType" && node.name)
    return namedType(c, node, node.name, c.resolve(node, node.name), node.template);
  return refuse(c, node, [node], "a type is needed here");
}

/** `declaration` is what the name resolves to in the program, if anything. */
export function namedType(c: Checker, node: Node, name: string, declaration?: Named, template?: Template): Type {
  if (declaration?.kind === "Variable" || declaration?.kind === "Function")
    return refuse(c, node, template, `${name} is not a type`);
  const type = declaration ? c.infoOf(declaration).type : PREDECLARED_TYPES.get(name);
  if (type) {
    if (template) return refuse(c, node, template, `${name} takes no template list`);
    if (!declaration && elementOf(type) === "half") c.needs(node, "f16", name);
    return type;
  }
  const generator = GENERATORS.get(name);
  if (!generator) {
    for (const argument of template ?? []) c.resolveAll(argument);
    return misusedName(c, node, name, "a type").type;
  }
  const [least, most] = ARGUMENT_COUNTS[generator.kind] ?? [1, 1];
  const args = template ?? [];
  if (args.length >= least && args.length <= most) return generate(c, node, name, generator, args);
  const count = least === most ? least : `${least} or ${most}`;
  return refuse(c, node, template, `${name} takes ${count} template argument${most > 1 ? "s" : ""}`);
}

const ARGUMENT_COUNTS: Partial<Record<Generator["kind"], readonly [number, number]>> = {
  array: [1, 2],
  buffer: [0, 1],
  ptr: [2, 3],
  "storage texture": [2, 2],
};

/** Reports a type that is wrong before its parts are read. */
export function refuse(c: Checker, node: Node, parts: Template | undefined, message: string): Type {
  for (const part of parts ?? []) c.resolveAll(part);
  return c.error(node, "type", message).type;
}

function generate(c: Checker, node: Node, name: string, generator: Generator, template: Template): Type {
  if (generator.kind === "array") return arrayType(c, node, resolveType(c, template[0]), template[1]);
  if (generator.kind === "buffer") return bufferType(c, node, template[0]);
  if (generator.kind === "ptr") return pointerType(c, node, template);
  if (generator.kind === "storage texture") return storageTexture(c, node, name, template);
  const of = resolveType(c, template[0]);
  if (of.kind === "unknown") return UNKNOWN;
  if (generator.kind === "atomic" && of === vectorOf("uint", 2)) {
    c.needs(node, "atomic_vec2u_min_max", "atomic<vec2u>");
    return { ...of, atomic: true };
  }
  if (of.kind === "numeric" && of.lanes === 1 && !of.atomic) {
    const { element } = of;
    if (generator.kind === "vector") return vectorOf(element, generator.lanes);
    if (generator.kind === "matrix" && isFloat(of)) return matrixOf(generator.columns, generator.rows, element);
    if (generator.kind === "atomic" && isInteger(of)) return { ...of, atomic: true };
    if (generator.kind === "sampled texture" && element !== "bool" && element !== "half")
      return { kind: "handle", name, texel: scalarName(element) };
  }
  return c.error(node, "type", `${name} cannot hold ${typeName(of)}`).type;
}

/** Whether the type may be an array's element, or any member of a structure. */
export function isNestable(type: Type): boolean {
  return (holdsOf(type) & (HOLDS.opaque | HOLDS.buffer | HOLDS.runtimeArray | HOLDS.overrideArray)) === 0;
}

/** Sizes and offsets are `u32`s. */
export function checkSize(c: Checker, node: Node, type: Type): Type {
  checkLimit(c, node, nestingDepthOf(type), "levels in a composite type");
  return layoutOf(type).bytes < 2 ** 32 ? type : c.error(node, "limit", `${typeName(type)} takes 4 GiB or more`).type;
}

function arrayType(c: Checker, node: Node, of: Type, count?: Template[number]): Type {
  const type = counted(c, node, of, count, "an array's element count");
  if (of.kind === "unknown") return UNKNOWN;
  return isNestable(of) ? type : c.error(node, "type", `${typeName(of)} cannot be an array's element`).type;
}

function bufferType(c: Checker, node: Node, size?: Template[number]): Type {
  c.needs(node, "buffer_view", "a buffer");
  const type = counted(c, node, BYTE, size, "a buffer's size");
  const unit = c.enabled.has("f16") ? 2 : 4;
  if (size && layoutOf(type).bytes % unit !== 0)
    c.badValue(size, c.infoOf(size).phase, `a buffer's size must be a multiple of ${unit}`);
  return type;
}

function counted(c: Checker, node: Node, of: Type, count: Template[number] | undefined, what: string): Type {
  if (!count) return { kind: "array", of, length: 0, unsized: true };
  if (!isExpression(count)) return refuse(c, node, [count], `${what} must be a value`);
  // The type depends on the count, so that is evaluated even after a short circuit.
  const { value, phase } = c.skipping(RUNTIME, () => {
    const info = checkInteger(c, count, OVERRIDE, what);
    if (Number(info.value) <= 0) c.badValue(count, info.phase, `${what} must be positive, not ${info.value}`);
    return info;
  });
  const length = Math.max(0, Number(value ?? 0));
  if (phase === CONST) return length ? checkSize(c, node, { kind: "array", of, length }) : UNKNOWN;
  const override = (count.kind === "Name" && c.declarations.get(count)) || count;
  const array: WgslArray = { kind: "array", of, length, override };
  return array;
}

/** For a built-in function such as `bitcast<T>`. */
export function onlyTemplateType(c: Checker, node: Call): Type {
  const { template, callee } = node;
  if (template?.length === 1) return resolveType(c, template[0]);
  return refuse(c, node, template, `${callee} takes 1 template argument`);
}

function enumerant(c: Checker, node: Template[number], enumeration: keyof typeof ENUMERATIONS): string | undefined {
  if (node.kind !== "Name" && (node.kind !== "NamedType" || node.template))
    refuse(c, node, [node], `${enumeration} is needed here`);
  else if (c.resolve(node, node.name)) c.error(node, "name", `${node.name} is not ${enumeration}, as it is declared`);
  else if (ENUMERATIONS[enumeration].has(node.name)) return node.name;
  else misusedName(c, node, node.name, enumeration);
  return undefined;
}

/** From the address space and the access mode in the template list of a `var` or a `ptr`. */
export function resolveStorage(c: Checker, space: Template[number], access?: Template[number]): Storage | undefined {
  const name = enumerant(c, space, "an address space") as SpaceName | undefined;
  const mode = access && enumerant(c, access, "an access mode");
  if (!name || (access && !mode)) return undefined;
  if (name === "immediate") c.needs(space, "immediate_address_space", name);
  if (mode && name !== "storage") c.error(space, "address-space", `the ${name} address space takes no access mode`);
  else if (mode === "write") c.error(space, "address-space", "the storage address space cannot be write-only");
  else return mode === "read_write" ? WRITABLE_STORAGE : SPACES[name];
  return undefined;
}

function pointerType(c: Checker, node: Node, [space, written, access]: Template): Type {
  const storage = resolveStorage(c, space, access);
  const to = resolveType(c, written);
  if (!storage || to.kind === "unknown") return UNKNOWN;
  checkStoreType(c, node, to, storage);
  return pointerTo(to, storage);
}

function storageTexture(c: Checker, node: Node, name: string, template: Template): Type {
  const texel = enumerant(c, template[0], "a texel format");
  const mode = enumerant(c, template[1], "an access mode");
  if (!texel || !mode) return UNKNOWN;
  if (TIER1_TEXEL_FORMATS.has(texel)) c.needs(node, "texture_formats_tier1", texel);
  if (mode !== "write") c.needs(node, "readonly_and_readwrite_storage_textures", "a storage texture that is read");
  return {
    kind: "handle",
    name,
    texel,
    access: mode === "read" ? "read_only" : mode === "write" ? "write_only" : "read_write",
  };
}
