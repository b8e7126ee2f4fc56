// WGSL's types, as the shared `Type` holds them, and its automatic conversions.
import type { Field, Node } from "../../ir/tree.js";
import {
  type AddressSpace,
  type ArrayOf,
  type Composite,
  type FieldLayout,
  type Numeric,
  type Pointer,
  SCALARS,
  type ScalarName,
  type Storage,
  type Type,
} from "../../ir/types.js";

/** The scalar types by their WGSL names, in the order in which overload resolution prefers them. */
export const SCALAR_TYPES = {
  AbstractInt: "long",
  i32: "int",
  u32: "uint",
  AbstractFloat: "double",
  f32: "float",
  f16: "half",
  bool: "bool",
} as const;

export const UNKNOWN: Type = { kind: "unknown" };
export const VOID: Type = { kind: "void" };

const NUMERICS = Object.fromEntries(
  Object.values(SCALAR_TYPES).map((element) => [
    element,
    [1, 2, 3, 4].map((lanes): Numeric => {
      const abstract = isAbstractElement(element) && ({ abstract: true } as const);
      return { kind: "numeric", element, lanes, ...(lanes === 3 && { tight: true }), ...abstract };
    }),
  ]),
);

/** A vector, or with one lane a scalar. */
export function vectorOf(element: ScalarName, lanes = 1): Numeric {
  return NUMERICS[element][lanes - 1];
}

export const BOOL = vectorOf("bool");

export type Matrix = ArrayOf & { readonly of: Numeric; readonly matrix: true };

export function matrixOf(columns: number, rows: number, element: ScalarName): Matrix {
  return { kind: "array", of: vectorOf(element, rows), length: columns, matrix: true };
}

export function isMatrix(type: Type): type is Matrix {
  return type.kind === "array" && type.matrix === true;
}

export interface WgslArray extends ArrayOf {
  /** The `override` that is the element count, or else the override-expression. The length is 0 if it has no value. */
  readonly override?: Node;
}

/** A `buffer` is an array of bytes, which the shader cannot index. */
export const BYTE: Numeric = { kind: "numeric", element: "uchar", lanes: 1 };

export function isBuffer(type: Type): boolean {
  return type.kind === "array" && type.of === BYTE;
}

export type SpaceName = "function" | "private" | "workgroup" | "uniform" | "storage" | "immediate" | "handle";

/** The shared address spaces do not tell `function` from `private`, nor `uniform` from `handle`. */
interface WgslStorage extends Storage {
  readonly name: SpaceName;
}

function storage(name: SpaceName, space: AddressSpace, isReadOnly: boolean): WgslStorage {
  return { space, const: isReadOnly, volatile: false, name };
}

/** Each address space with its default access mode. */
export const SPACES: Readonly<Record<SpaceName, Storage>> = {
  function: storage("function", "private", false),
  private: storage("private", "private", false),
  workgroup: storage("workgroup", "local", false),
  uniform: storage("uniform", "constant", true),
  storage: storage("storage", "global", true),
  immediate: storage("immediate", "constant", true),
  handle: storage("handle", "constant", true),
};
export const WRITABLE_STORAGE: Storage = storage("storage", "global", false);
/** That of a `let`, a `const`, an `override` or a parameter. */
export const VALUE_STORAGE: Storage = storage("function", "private", true);

export function spaceNameOf(storage: Storage): SpaceName {
  const shared = { private: "function", generic: "function", local: "workgroup", global: "storage" } as const;
  return (storage as Partial<WgslStorage>).name ?? (storage.space === "constant" ? "uniform" : shared[storage.space]);
}

export function pointerTo(to: Type, storage: Storage): Pointer {
  return { kind: "pointer", to, storage, bytes: 4 };
}

/** What a type is, or holds at any depth, that limits where it may be used. */
export const HOLDS = {
  bool: 1,
  atomic: 2,
  array: 4,
  runtimeArray: 8,
  overrideArray: 16,
  opaque: 32,
  buffer: 64,
  vectorAtomic: 128,
} as const;

export interface Structure extends Composite {
  readonly holds: number;
  /** Set on the result of a built-in function: its name, and the type of its operand. */
  readonly resultOf?: readonly [ResultName, Numeric];
}

export function holdsOf(type: Type): number {
  switch (type.kind) {
    case "numeric":
      if (type.atomic) return HOLDS.atomic | (type.lanes > 1 ? HOLDS.vectorAtomic : 0);
      return type === BYTE ? HOLDS.buffer : type.element === "bool" ? HOLDS.bool : 0;
    case "array": {
      if (type.matrix) return 0;
      const count = type.unsized ? HOLDS.runtimeArray : (type as WgslArray).override ? HOLDS.overrideArray : 0;
      return HOLDS.array | count | holdsOf(type.of);
    }
    case "record":
      return (type as Structure).holds;
    default:
      return type.kind === "unknown" ? 0 : HOLDS.opaque;
  }
}

export function isConstructible(type: Type): boolean {
  return (holdsOf(type) & ~(HOLDS.bool | HOLDS.array)) === 0;
}

export function isAbstractElement(element: ScalarName | undefined): boolean {
  return element === "long" || element === "double";
}

export function isIntegerElement(element: ScalarName): boolean {
  return element === "int" || element === "uint" || element === "long";
}

export function isInteger(type: Type): type is Numeric {
  return type.kind === "numeric" && type.lanes === 1 && !type.atomic && isIntegerElement(type.element);
}

/** The scalar type that an automatic conversion of this type would change. */
export function elementOf(type: Type): ScalarName | undefined {
  if (type.kind === "numeric") return type === BYTE ? undefined : type.element;
  if (type.kind === "array") return elementOf(type.of);
  return type.kind === "record" ? (type as Structure).resultOf?.[1].element : undefined;
}

export function withElement(type: Type, element: ScalarName): Type {
  if (type.kind === "numeric") return vectorOf(element, type.lanes);
  if (type.kind === "array") return { ...type, of: withElement(type.of, element) };
  const result = (type as Structure).resultOf;
  return result ? resultStructure(result[0], vectorOf(element, result[1].lanes)) : type;
}

export function concretise(type: Type): Type {
  const element = elementOf(type);
  return isAbstractElement(element) ? withElement(type, element === "long" ? "int" : "float") : type;
}

/** Whether the types are the same in WGSL, which tells more apart than `sameType` does. */
export function identical(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === "numeric" && b.kind === "numeric")
    return a.element === b.element && a.lanes === b.lanes && a.atomic === b.atomic;
  if (a.kind === "pointer" && b.kind === "pointer") return a.storage === b.storage && identical(a.to, b.to);
  if (a.kind === "handle" && b.kind === "handle")
    return a.name === b.name && a.texel === b.texel && a.access === b.access;
  if (a.kind !== "array" || b.kind !== "array" || (a as WgslArray).override !== (b as WgslArray).override) return false;
  return a.length === b.length && a.matrix === b.matrix && identical(a.of, b.of);
}

export function elementConverts(from: ScalarName, to: ScalarName): boolean {
  return from === to || (from === "long" ? to !== "bool" : from === "double" && SCALARS[to].class === "float");
}

/** Whether the conversion rank is finite. */
export function converts(from: Type, to: Type): boolean {
  if (identical(from, to)) return true;
  const source = elementOf(from);
  const target = elementOf(to);
  if (!source || !target || source === target || !elementConverts(source, target)) return false;
  return identical(withElement(from, target), to);
}

export function commonElement(a: ScalarName, b: ScalarName): ScalarName | undefined {
  return elementConverts(a, b) ? b : elementConverts(b, a) ? a : undefined;
}

/** The type of least rank that all of these convert to. */
export function commonType(types: readonly Type[]): Type | undefined {
  let common = types[0];
  for (const type of types) {
    if (converts(common, type)) common = type;
    else if (!converts(type, common)) return undefined;
  }
  return common;
}

export function roundUp(alignment: number, bytes: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}

/** WGSL's AlignOf and SizeOf. Unlike in the reference's memory, a bool takes four bytes. */
export function layoutOf(type: Type): { readonly alignment: number; readonly bytes: number } {
  if (type.kind === "record") return type;
  if (type.kind === "array") return { alignment: layoutOf(type.of).alignment, bytes: strideOf(type.of) * type.length };
  if (type.kind !== "numeric") return { alignment: 1, bytes: 0 };
  const lane = type === BYTE ? 1 : type.element === "half" ? 2 : 4;
  return { alignment: lane * (type.lanes === 3 ? 4 : type.lanes), bytes: lane * type.lanes };
}

export function strideOf(element: Type): number {
  const { alignment, bytes } = layoutOf(element);
  return roundUp(alignment, bytes);
}

export interface StructureMember {
  readonly declaration: Field;
  readonly type: Type;
  /** From `@align` and `@size`. */
  readonly alignment?: number;
  readonly bytes?: number;
}

export function structureOf(definition: Composite["definition"], members: readonly StructureMember[]): Structure {
  let [end, alignment, holds] = [0, 1, 0];
  const fields = members.map((member): FieldLayout => {
    const { declaration, type } = member;
    const natural = layoutOf(type);
    const own = member.alignment ?? natural.alignment;
    const offset = roundUp(own, end);
    end = offset + (member.bytes ?? natural.bytes);
    alignment = Math.max(alignment, own);
    holds |= holdsOf(type);
    return { name: declaration.name, type, offset, declaration };
  });
  return { kind: "record", keyword: "struct", definition, fields, bytes: roundUp(alignment, end), alignment, holds };
}

const RESULT_MEMBERS = {
  frexp: (of: Numeric) => ({ fract: of, exp: vectorOf(of.abstract ? "long" : "int", of.lanes) }),
  modf: (of: Numeric) => ({ fract: of, whole: of }),
  atomic_compare_exchange: (of: Numeric) => ({ old_value: of, exchanged: BOOL }),
};
type ResultName = keyof typeof RESULT_MEMBERS;
const results = new Map<string, Structure>();

/** The predeclared structure that a built-in function returns for an operand of this type. */
export function resultStructure(name: ResultName, of: Numeric): Structure {
  const tag = `__${name}_result_${of.lanes > 1 ? `vec${of.lanes}_` : ""}${scalarName(of.element)}`;
  let structure = results.get(tag);
  if (!structure) {
    const members = Object.entries(RESULT_MEMBERS[name](of)).map(([name, type]): StructureMember => {
      const inferred = { kind: "NamedType", name: "", qualifiers: [] } as const;
      return { type, declaration: { kind: "Field", name, type: inferred, attributes: [] } };
    });
    const fields = members.map(({ declaration }) => declaration);
    const definition = { kind: "RecordType", keyword: "struct", tag, fields, qualifiers: [], attributes: [] } as const;
    structure = { ...structureOf(definition, members), resultOf: [name, of] };
    results.set(tag, structure);
  }
  return structure;
}

export function scalarName(element: ScalarName): string {
  return Object.entries(SCALAR_TYPES).find(([, shared]) => shared === element)?.[0] ?? element;
}
