// V8 keeps an array of integers, one of floats and one of objects each in its own way, and code that meets more than
// one kind converts every array that it reads. So vectors are made here, always as arrays of objects.
import type { Lane, Value } from "../ir/types.js";

const BLANK: unknown = {};
const BLANKS: readonly unknown[] = [...new Array(16).fill(BLANK)];

/** The caller fills every lane. */
export function blankVector<T>(lanes: number): T[] {
  if (lanes === 3) return [BLANK, BLANK, BLANK] as T[];
  return (lanes === 4 ? [BLANK, BLANK, BLANK, BLANK] : BLANKS.slice(0, lanes)) as T[];
}

/** `w` is left out for a 3-vector. */
export function vectorOf<T>(x: T, y: T, z: T, w?: T): T[] {
  const vector = blankVector<T>(w === undefined ? 3 : 4);
  vector[0] = x;
  vector[1] = y;
  vector[2] = z;
  if (w !== undefined) vector[3] = w;
  return vector;
}

export function lanesOf(value: Value): readonly Lane[] {
  return typeof value === "object" ? value : [value];
}

export function fromLanes(lanes: readonly Lane[]): Value {
  return lanes.length === 1 ? lanes[0] : lanes;
}

/** A scalar stands for itself in every lane. */
export function laneAt<T>(value: T | readonly T[], lane: number): T {
  return Array.isArray(value) ? value[lane] : (value as T);
}

/** An array to fill. The fraction makes V8 keep its numbers as doubles, and it reads arrays fastest where all are of one kind. */
export function blankDoubles(length: number): number[] {
  const numbers = new Array(length);
  numbers[0] = 0.5;
  return numbers;
}
