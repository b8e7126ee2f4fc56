// Moves an argument's data to where another type has it.
import { lanesOf, tailOf } from "../../case/layout.js";
import { LANES, viewOf } from "../../ir/lanes.js";
import {
  alignmentOf,
  type FieldLayout,
  type Lane,
  SCALARS,
  type ScalarName,
  sameType,
  sizeOf,
  spacingOf,
  type Type,
} from "../../ir/types.js";

/** What a buffer for a variable of this type holds one or more of. */
export function elementOf(type: Type): Type {
  if (type.kind === "array" && type.unsized) return type.of;
  return type.kind === "pointer" ? type.to : type;
}

/** A resource's data for its new type. */
export function laidOut(data: Uint8Array, from: Type, to: Type): Uint8Array {
  if (isLaidOutAlike(from, to)) return data;
  const [oldTail, tail] = [tailOf(from), tailOf(to)];
  const head = sizeOf(to) > 0 && sizeOf(from) > 0 ? repack(data.subarray(0, sizeOf(from)), from, to) : new Uint8Array();
  const elements = oldTail && repack(data.subarray(oldTail.offset), oldTail.of, tail?.of ?? elementOf(to));
  const whole = new Uint8Array(
    tail ? tail.offset + (elements?.length ?? spacingOf(tail.of)) + alignmentOf(to) - 1 : sizeOf(to),
  );
  whole.set((head.length > 0 || tail ? head : (elements ?? head)).subarray(0, whole.length));
  if (tail && elements) whole.set(elements, tail.offset);
  return tail ? whole.slice(0, whole.length - (whole.length % alignmentOf(to))) : whole;
}

function isLaidOutAlike(a: Type, b: Type): boolean {
  if (a.kind === "array" && b.kind === "array") return a.length === b.length && isLaidOutAlike(a.of, b.of);
  if (a.kind !== "record" || b.kind !== "record") return sameType(a, b);
  const isAlike = ({ offset, type }: FieldLayout, index: number) =>
    offset === b.fields[index].offset && isLaidOutAlike(type, b.fields[index].type);
  return a.bytes === b.bytes && a.fields.length === b.fields.length && a.fields.every(isAlike);
}

export function layoutOf(type: Type): string {
  return `${sizeOf(type)} ${lanesOf(type).map(({ element, offset }) => element + offset)}`;
}

/** Each new lane takes the old lane of the same name or, where a nested struct was flattened, the nearest in name. */
export function repack(data: Uint8Array, from: Type, to: Type): Uint8Array {
  const count = Math.max(1, Math.floor(data.length / spacingOf(from)));
  const packed = new Uint8Array(count * spacingOf(to));
  if (data.length < sizeOf(from)) return packed;
  const [source, target] = [viewOf(data), viewOf(packed)];
  const sources = lanesOf(from);
  const byPath = new Map(sources.map((lane) => [lane.path, lane]));
  for (const lane of lanesOf(to)) {
    const old = byPath.get(lane.path) ?? sources.find(({ path }) => path.includes(lane.path)) ?? sources[0];
    for (let index = 0; old && index < count; index++) {
      const value = LANES[old.element].read(source, index * spacingOf(from) + old.offset);
      LANES[lane.element].write(target, index * spacingOf(to) + lane.offset, storable(value, lane.element));
    }
  }
  return packed;
}

function storable(value: Lane, element: ScalarName): Lane {
  if (SCALARS[element].class === "float" || typeof value === "bigint") return value;
  return Number.isFinite(value) ? Math.round(value) : 0;
}

/** Lanes as the bytes of an argument. */
export function pack(values: readonly Lane[], element: ScalarName, bytes: number): Uint8Array {
  const data = new Uint8Array(bytes);
  const view = viewOf(data);
  for (const [index, value] of values.entries()) LANES[element].write(view, index * SCALARS[element].bytes, value);
  return data;
}
