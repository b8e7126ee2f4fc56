// Which type was last stored in each byte of a buffer, where that may not be the type of the kernel's parameter.
import { SCALARS, type ScalarName, sizeOf, someWithin, spacingOf, type Type } from "../ir/types.js";

const ELEMENTS = Object.keys(SCALARS) as ScalarName[];

/** The codes that name no scalar type. */
export const AS_DECLARED = 0;
export const PADDING = 255;

export function typeCode(element: ScalarName): number {
  return ELEMENTS.indexOf(element) + 1;
}

export function typeOfCode(code: number): ScalarName | undefined {
  return ELEMENTS[code - 1];
}

/** In `memberBytes`, a byte of a pointer, or one that only a later member of a union covers. */
const UNTYPED = 254;

/** At each byte that a member covers, the code of its type, else zero. With "first", a union has only its first member. */
export function memberBytes(type: Type, unions: "all" | "first", known = new Map<Type, Uint8Array>()): Uint8Array {
  const earlier = known.get(type);
  if (earlier) return earlier;
  const codes = new Uint8Array(sizeOf(type));
  known.set(type, codes);
  if (type.kind === "array") {
    for (let i = 0; i < type.length; i++) codes.set(memberBytes(type.of, unions, known), i * spacingOf(type.of));
  } else if (type.kind === "record") {
    const fields = type.keyword === "union" && unions === "first" ? type.fields.slice(0, 1) : type.fields;
    for (const field of fields) overlay(codes.subarray(field.offset), memberBytes(field.type, unions, known));
  } else if (type.kind === "numeric") codes.fill(typeCode(type.element), 0, type.lanes * SCALARS[type.element].bytes);
  else codes.fill(UNTYPED);
  return codes;
}

/** In a union, a scalar keeps its type only if no earlier member has its last byte. */
function overlay(codes: Uint8Array, member: Uint8Array): void {
  for (let at = 0; at < member.length; ) {
    const end = Math.min(member.length, at + SCALARS[typeOfCode(member[at]) ?? "char"].bytes);
    const isFirst = member[at] !== 0 && codes[end - 1] === 0;
    for (; at < end; at++) if (member[at]) codes[at] = isFirst ? member[at] : codes[at] || UNTYPED;
  }
}

/** The offsets in a struct that no member covers. An initialiser or an assignment may leave anything there. */
export function paddingOf(type: Type): number[] {
  if (!someWithin(type, ({ kind }) => kind === "record")) return [];
  const members = memberBytes(type, "all");
  return [...members.keys()].filter((at) => !members[at]);
}

/** The start and the end of each run of bytes that members cover. */
export function memberRanges(type: Type): number[] {
  const members = memberBytes(type, "all");
  const ranges: number[] = [];
  for (let at = 0; at <= members.length; at++) if (Boolean(members[at]) !== Boolean(members[at - 1])) ranges.push(at);
  return ranges;
}

/** The code to store for each byte of an object. */
export function codesOf(type: Type): Uint8Array {
  return memberBytes(type, "all").map((code) => (code === UNTYPED ? AS_DECLARED : code || PADDING));
}
