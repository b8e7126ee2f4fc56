// The bounds of comparisons, and of operations on integers that may be off by a little.
import type { Lane } from "../../ir/types.js";
import { type Cause, type Cell, laneOf, Tainted } from "../runtime/values.js";
import { combined } from "./affine.js";
import type { FloatOperation } from "./arithmetic.js";
import { type Bounded, between, errorOf, highOf, lowOf, reachOf } from "./inexact.js";
import { flushErrorOf } from "./zeros.js";

/** An integer with more possible values than this has no bound after an operation. */
const MOST_VALUES = 8;

/** `test` gives the result for two floats, and depends only on their order. */
export function boundedTest(a: Bounded, b: Bounded, test: (a: number, b: number) => Lane, how: FloatOperation): Cell {
  const [x, y] = [laneOf(a) as number, laneOf(b) as number];
  const value = test(x, y);
  let [low, high] = [lowOf(a) - highOf(b), highOf(a) - lowOf(b)];
  if (!(low <= 0 && high >= 0)) return value;
  const error = combined(1, errorOf(a), -1, errorOf(b));
  // Equal operands, as in `x != x`, are flushed alike.
  const areEqual = x === y && error.shift === 0 && error.radius === 0;
  const flushed = areEqual ? 0 : flushErrorOf(a, how) + flushErrorOf(b, how);
  const radius = reachOf(x - y, error.shift, error.radius + flushed, false);
  [low, high] = [Math.max(low, x - y + error.shift - radius), Math.min(high, x - y + error.shift + radius)];
  const possible = [low < 0 && test(0, 1), low <= 0 && high >= 0 && test(0, 0), high > 0 && test(1, 0)];
  const other = possible.find((result) => result !== false && result !== value) as Lane | undefined;
  return other === undefined ? value : how.causes.openTest(value, other, how.site, [a, b]);
}

/** Each value that an integer may have. Undefined if they are too many. */
export function valuesOf(cell: Bounded): Lane[] | undefined {
  if (typeof cell !== "object") return [cell];
  if (cell.high - cell.low >= MOST_VALUES) return undefined;
  const values = Array.from({ length: cell.high - cell.low + 1 }, (_, step) => cell.low + step);
  return typeof cell.value === "bigint" ? values.map(BigInt) : values;
}

/** Tries the operation on all the values that its operands may have. It gives undefined where it has no value. */
export function enumerated(
  value: Lane,
  cause: Cause,
  a: Bounded,
  b: Bounded,
  operate: (a: Lane, b: Lane) => Lane | undefined,
): Cell {
  const [first, second] = [valuesOf(a), valuesOf(b)];
  const results = second && first?.flatMap((x) => second.map((y) => operate(x, y)));
  if (!results || results.includes(undefined)) return new Tainted(value, cause);
  if (results.every((result) => result === value)) return value;
  const numbers = results.map(Number);
  if (Math.min(...numbers) === Math.max(...numbers)) return new Tainted(value, cause);
  return between(value, cause, Math.min(...numbers), Math.max(...numbers));
}
