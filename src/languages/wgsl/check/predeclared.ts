// The names that WGSL declares.
import type { Node } from "../../../ir/tree.js";
import type { Type } from "../../../ir/types.js";
import { BUILTINS } from "../builtins/signatures.js";
import { CORE_TEXEL_FORMATS, TEXTURES, TIER1_TEXEL_FORMATS } from "../builtins/textures.js";
import { isIdentifier } from "../parse/keywords.js";
import { ALIAS_SUFFIXES } from "../type-names.js";
import { matrixOf, SCALAR_TYPES, vectorOf } from "../types.js";
import type { Checker, NodeInfo } from "./checker.js";

/** A type that needs a template list. */
export type Generator =
  | { readonly kind: "vector"; readonly lanes: number }
  | { readonly kind: "matrix"; readonly columns: number; readonly rows: number }
  | { readonly kind: "array" | "buffer" | "atomic" | "ptr" | "sampled texture" | "storage texture" };

const types = new Map<string, Type>();
const generators = new Map<string, Generator>();
export const PREDECLARED_TYPES: ReadonlyMap<string, Type> = types;
export const GENERATORS: ReadonlyMap<string, Generator> = generators;

for (const kind of ["array", "buffer", "atomic", "ptr"] as const) generators.set(kind, { kind });
for (const name of ["sampler", "sampler_comparison"]) types.set(name, { kind: "handle", name });
for (const [kind, suffixes] of Object.entries(TEXTURES)) {
  for (const name of suffixes.map((suffix) => `texture_${suffix}`)) {
    if (kind === "storage") generators.set(name, { kind: "storage texture" });
    else if (kind === "sampled" || kind === "multisampled") generators.set(name, { kind: "sampled texture" });
    else types.set(name, { kind: "handle", name });
  }
}
const SIZES = [2, 3, 4];
for (const rows of SIZES) {
  generators.set(`vec${rows}`, { kind: "vector", lanes: rows });
  for (const columns of SIZES) generators.set(`mat${columns}x${rows}`, { kind: "matrix", columns, rows });
}
for (const name of ["bool", "i32", "u32", "f32", "f16"] as const) {
  const element = SCALAR_TYPES[name];
  const suffix = ALIAS_SUFFIXES[element];
  types.set(name, vectorOf(element));
  for (const rows of suffix ? SIZES : []) {
    types.set(`vec${rows}${suffix}`, vectorOf(element, rows));
    for (const columns of name.startsWith("f") ? SIZES : [])
      types.set(`mat${columns}x${rows}${suffix}`, matrixOf(columns, rows, element));
  }
}

export const ENUMERATIONS = {
  "an address space": new Set(["function", "private", "workgroup", "uniform", "storage", "immediate"]),
  "an access mode": new Set(["read", "write", "read_write"]),
  "a texel format": new Set([...CORE_TEXEL_FORMATS, ...TIER1_TEXEL_FORMATS]),
} as const;

export const BUFFER_VIEWS: ReadonlySet<string> = new Set(["bufferView", "bufferArrayView"]);

export function isPureBuiltin(name: string): boolean {
  const builtin = BUILTINS.get(name);
  return builtin
    ? !builtin.family.hasEffect
    : name === "bitcast" || BUFFER_VIEWS.has(name) || types.has(name) || generators.has(name);
}

/** Reports a name that the program does not declare, and that is not predeclared as what is `expected`. */
export function misusedName(c: Checker, node: Node, name: string, expected: string): NodeInfo {
  const isEnumerant = Object.values(ENUMERATIONS).some((enumerants) => enumerants.has(name));
  if (isEnumerant || BUILTINS.has(name) || isPureBuiltin(name))
    return c.error(node, "name", `${name} is not ${expected}`);
  return c.error(node, "undeclared", `${name} is not declared`);
}

export function checkDeclaredName(c: Checker, node: Node, name: string): void {
  if (!isIdentifier(name)) c.error(node, "reserved", `\`${name}\` is no identifier, so it cannot be declared`);
}
