// What a type means, once typedefs are resolved. `TypeSyntax` in tree.ts is how it was written.
import type { Field, RecordType } from "./tree.js";

/** In order of rank: in the usual arithmetic conversions, the later one wins. */
export const SCALARS = {
  bool: { bytes: 1, class: "unsigned" },
  char: { bytes: 1, class: "signed" },
  uchar: { bytes: 1, class: "unsigned" },
  short: { bytes: 2, class: "signed" },
  ushort: { bytes: 2, class: "unsigned" },
  int: { bytes: 4, class: "signed" },
  uint: { bytes: 4, class: "unsigned" },
  long: { bytes: 8, class: "signed" },
  ulong: { bytes: 8, class: "unsigned" },
  half: { bytes: 2, class: "float" },
  float: { bytes: 4, class: "float" },
  double: { bytes: 8, class: "float" },
} as const;

export type ScalarName = keyof typeof SCALARS;
export const SCALAR_NAMES = Object.keys(SCALARS) as readonly ScalarName[];
export type AddressSpace = "private" | "local" | "global" | "constant" | "generic";

/** A scalar has one lane. Enums, `size_t` and `atomic_int` are the scalar that represents them. */
export interface Numeric {
  readonly kind: "numeric";
  readonly element: ScalarName;
  readonly lanes: number;
  /** A WGSL 3-vector, which is aligned like four lanes but takes the room of three. */
  readonly tight?: true;
  /** WGSL's `atomic<T>`. */
  readonly atomic?: true;
  /** WGSL's AbstractInt is a `long`, and its AbstractFloat a `double`. */
  readonly abstract?: true;
}

/** Where an object lives and how it may be accessed. */
export interface Storage {
  readonly space: AddressSpace;
  readonly const: boolean;
  readonly volatile: boolean;
}

export interface Pointer {
  readonly kind: "pointer";
  readonly to: Type;
  readonly storage: Storage;
  readonly bytes: number;
}

export interface ArrayOf {
  readonly kind: "array";
  readonly of: Type;
  readonly length: number;
  /** Written `[]` with no initialiser to give the length, or WGSL's runtime-sized array. The length is then 0. */
  readonly unsized?: true;
  /** A matrix is laid out and indexed as the array of its columns. */
  readonly matrix?: true;
}

export interface FieldLayout {
  readonly name: string;
  readonly type: Type;
  readonly offset: number;
  readonly declaration: Field;
}

/** A struct or union. Within one Analysis, the same record is the same object. */
export interface Composite {
  readonly kind: "record";
  readonly keyword: "struct" | "union";
  /** Absent while the type is incomplete. */
  readonly definition?: RecordType;
  readonly fields: readonly FieldLayout[];
  readonly bytes: number;
  readonly alignment: number;
  /** It stands for all of a buffer, so a path into it starts with no index. */
  readonly whole?: true;
}

/** An image, a sampler or an event, by the name of its type. */
export interface Handle {
  readonly kind: "handle";
  readonly name: string;
  readonly access?: "read_only" | "write_only" | "read_write";
  /** The type that a WGSL texture gives, or the format of a storage texture, such as `f32` or `rgba8unorm`. */
  readonly texel?: string;
}

/** `unknown` is the type of what we do not understand. It fits everywhere, so it causes no error. */
export type Type =
  Numeric | Pointer | ArrayOf | Composite | Handle | { readonly kind: "void" } | { readonly kind: "unknown" };

/** A `bigint` for `long` and `ulong`, else a `number` that the type can hold exactly. */
export type Lane = number | bigint;
/** A scalar, or the lanes of a vector (three for a 3-vector). */
export type Value = Lane | readonly Lane[];
/** A value, or the elements, columns or members of one. False and true are 0 and 1. */
export type Constant = Lane | readonly Constant[];

export function numeric(element: ScalarName, lanes = 1): Numeric {
  return { kind: "numeric", element, lanes };
}

/** The type that a name such as `uint` or `float4` stands for. */
export function numericNamed(name: string): Numeric | undefined {
  const [, element = "", lanes] = /^([a-z]+)(2|3|4|8|16)?$/.exec(name) ?? [];
  if (!Object.hasOwn(SCALARS, element) || (lanes && element === "bool")) return undefined;
  return numeric(element as ScalarName, Number(lanes ?? 1));
}

export function numericName({ element, lanes }: Numeric): string {
  return lanes === 1 ? element : `${element}${lanes}`;
}

export function isFloat(type: Type): boolean {
  return type.kind === "numeric" && SCALARS[type.element].class === "float";
}

/** The size in bytes, or 0 for a type that has none. A 3-vector takes the room of four lanes, unless it is `tight`. */
export function sizeOf(type: Type): number {
  switch (type.kind) {
    case "numeric":
      return SCALARS[type.element].bytes * (type.lanes === 3 && !type.tight ? 4 : type.lanes);
    case "array":
      return spacingOf(type.of) * type.length;
    case "pointer":
    case "record":
      return type.bytes;
    default:
      return 0;
  }
}

/** The bytes from one element of an array of this type to the next. */
export function spacingOf(type: Type): number {
  return type.kind === "numeric" && type.tight ? SCALARS[type.element].bytes * 4 : sizeOf(type);
}

/** Whether the test holds for the type, or for an element or member at any depth. Each type is tested once. */
export function someWithin(type: Type, test: (part: Type) => boolean): boolean {
  const parts = new Set([type]);
  for (const part of parts) {
    if (test(part)) return true;
    if (part.kind === "array") parts.add(part.of);
    if (part.kind === "record") for (const field of part.fields) parts.add(field.type);
  }
  return false;
}

export function alignmentOf(type: Type): number {
  if (type.kind === "array") return alignmentOf(type.of);
  return type.kind === "record" ? type.alignment : Math.max(1, spacingOf(type));
}

/** Equality that ignores `const` and `volatile`. */
export function sameType(a: Type, b: Type): boolean {
  if (a.kind === "numeric" && b.kind === "numeric") return a.element === b.element && a.lanes === b.lanes;
  if (a.kind === "pointer" && b.kind === "pointer") return a.storage.space === b.storage.space && sameType(a.to, b.to);
  if (a.kind === "array" && b.kind === "array") return a.length === b.length && sameType(a.of, b.of);
  if (a.kind === "handle" && b.kind === "handle") return a.name === b.name;
  return a.kind === "record" ? a === b : a.kind === b.kind;
}

/** The member of this name, after the anonymous members that hold it. Empty if there is none. */
export function pathToField(record: Composite, name: string): FieldLayout[] {
  for (const field of record.fields) {
    if (field.name === name) return [field];
    const inner = !field.name && field.type.kind === "record" ? pathToField(field.type, name) : undefined;
    if (inner?.length) return [field, ...inner];
  }
  return [];
}
