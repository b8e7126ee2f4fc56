// The bounds of `+`, `-`, `*` and `/` on floats.
import type { ScalarName } from "../../ir/types.js";
import type { FloatMode } from "../numerics/error-model.js";
import {
  addToOdd,
  formatOf,
  fusedMultiplyAdd,
  isPowerOfTwo,
  powerOfTwo,
  roundTo,
  sumError,
  ulpOf,
  underflowErrorAt,
} from "../numerics/floats.js";
import { leastUnflushed } from "../runtime/choices.js";
import type { Site } from "../runtime/faults.js";
import type { Run } from "../runtime/run.js";
import { type Cause, type Cell, causeOf, causeOfAll, laneOf, Tainted, taint } from "../runtime/values.js";
import { combined } from "./affine.js";
import type { ErrorCauses } from "./causes.js";
import {
  annotated,
  type Bounded,
  errorOf,
  highOf,
  Inexact,
  isBounded,
  isExact,
  lowOf,
  magnitudeOf,
  maxErrorOf,
  type PartialSum,
  rounded,
  type Unrounded,
} from "./inexact.js";
import { factorable, regrouped } from "./regrouping.js";
import { flushable, flushErrorOf, withEitherZero } from "./zeros.js";

export const REGROUPED_PRODUCT_ULPS = 1.5;

/** One operator in the source, in one run. */
export interface FloatOperation {
  readonly type: ScalarName;
  readonly site: Site;
  /** False under `FP_CONTRACT OFF`. */
  readonly contracts: boolean;
  readonly floatMode: FloatMode;
  readonly causes: ErrorCauses;
}

/** `value` is the result in this run. */
export function boundedResult(operator: string, a: Bounded, b: Bounded, value: number, how: FloatOperation): Cell {
  if (operator === "-" && Object.is(a, -0)) return withEitherZero(negated(flushable(b, how) as Bounded, value), how);
  if (Number.isNaN(laneOf(a)) || Number.isNaN(laneOf(b))) return value;
  const x = flushable(a, how) as Bounded;
  const y = flushable(b, how) as Bounded;
  if (!Number.isFinite(value) && typeof x !== "object" && typeof y !== "object" && operator !== "*") return value;
  const result =
    operator === "*"
      ? product(x, y, value, how)
      : operator === "/"
        ? quotient(x, y, value, how)
        : sum(x, y, operator === "-" ? -1 : 1, value, how, how.floatMode.relaxed ? "relaxed" : undefined);
  const cell = withEitherZero(flushable(result, how), how);
  return how.floatMode.relaxed ? regrouped(operator, a, b, cell, how) : cell;
}

/** One step of a sum whose order is not specified, such as that of atomics or of a work-group function. */
export function sumInAnyOrder(run: Run, a: Cell, b: Cell, type: ScalarName, site: Site): Cell {
  const { choices } = run;
  const x = laneOf(a) as number;
  const y = laneOf(b) as number;
  const { causes, floatMode } = choices;
  if (causes && isBounded(a) && isBounded(b)) {
    const how = { type, site, contracts: true, floatMode, causes };
    const first = flushable(a, how) as Bounded;
    const second = flushable(b, how) as Bounded;
    return flushable(sum(first, second, 1, roundTo(x + y, type), how, "order"), how);
  }
  const largest = Math.max(Math.abs(x), Math.abs(y), Math.abs(x + y));
  const value = choices.within(x + y, sumsExactly(x) && sumsExactly(y) ? {} : { absolute: ulpOf(largest, type) }, type);
  const cause = causeOfAll([a, b]);
  return taint(value, cause && run.compute(cause, site));
}

/** One step of a product whose order is not specified. Each order rounds each step once. */
export function productInAnyOrder({ choices }: Run, step: Cell, type: ScalarName, site: Site): Cell {
  if (!isBounded(step)) return step;
  const value = laneOf(step) as number;
  if (!choices.causes) return choices.within(value, { ulps: 2 }, type);
  const real = { low: lowOf(step), high: highOf(step), error: combined(1, errorOf(step)), remainder: 0, ulps: 2 };
  return rounded(value, causeOf(step) ?? choices.causes.at("order", site), type, real);
}

/** Sums and products of such values are exact however they are grouped. */
export function sumsExactly(x: number): boolean {
  return Math.abs(x) <= 1024 && Number.isInteger(x * 4);
}

function negated(cell: Bounded, value: number): Cell {
  if (typeof cell !== "object") return value;
  const unrounded = cell.unrounded && scaled(cell.unrounded, -1);
  return new Inexact(value, cell.cause, -cell.high, -cell.low, combined(-1, cell.error), unrounded, cell.sum);
}

function scaled(unrounded: Unrounded, factor: number): Unrounded {
  const a = factor * unrounded.low;
  const b = factor * unrounded.high;
  return { site: unrounded.site, contracts: unrounded.contracts, low: Math.min(a, b), high: Math.max(a, b) };
}

/** Halves and embedded devices may round toward zero, and halves may be kept as floats. */
function directedUlps({ type, floatMode }: FloatOperation, isRounded: boolean): number {
  return isRounded && (type === "half" || (floatMode.embedded && type === "float")) ? 0.5 : 0;
}

/** The cause of the largest part of the error: of `a` or `b` with their weights, or the operation's `own`. */
function largest(a: Bounded, x: number, b: Bounded, y: number, own: number): Cause | undefined {
  const first = isExact(a) ? -1 : Math.abs(x) * maxErrorOf(a);
  const second = isExact(b) ? -1 : Math.abs(y) * maxErrorOf(b);
  if (Math.max(first, second) < own) return undefined;
  return ((first >= second ? a : b) as Inexact).cause;
}

/** What the term adds if it is fused into this sum. */
function fusedPart(term: Bounded, sign: number, how: FloatOperation): Unrounded | undefined {
  const unrounded = typeof term === "object" ? term.unrounded : undefined;
  if (!unrounded || !(unrounded.contracts || how.contracts || how.floatMode.mad)) return undefined;
  return sign === 1 ? unrounded : scaled(unrounded, sign);
}

function partialSumOf(term: Bounded): PartialSum {
  if (typeof term === "object" && term.sum) return term.sum;
  const sumsExactly = typeof term === "number" && Number.isInteger(4 * term);
  return { terms: 1, absoluteSum: magnitudeOf(term), sumsExactly };
}

/** The greatest relative error of one rounding. */
export function roundingUnit(type: ScalarName, { anyRounding }: FloatMode): number {
  return powerOfTwo((anyRounding ? 1 : 0) - formatOf(type).precision);
}

/** In any order, each of the additions is off by at most one rounding of `absoluteSum`, or is flushed below `normal`. */
function regroupingError({ terms, absoluteSum, sumsExactly }: PartialSum, unit: number, normal: number): number {
  if (sumsExactly && 4 * absoluteSum * unit <= 1) return 0;
  const rounding = absoluteSum * unit;
  const step = rounding < normal && terms > 2 && absoluteSum > 0 ? normal : rounding;
  return (terms - 1) * step * (1 + 2 * terms * unit);
}

/** The error that `both` has beyond those of its parts `p` and `q`. */
export function addedRegroupingError(
  both: PartialSum,
  p: PartialSum,
  q: PartialSum,
  unit: number,
  normal: number,
): number {
  return regroupingError(both, unit, normal) - regroupingError(p, unit, normal) - regroupingError(q, unit, normal);
}

function sum(a: Bounded, b: Bounded, sign: number, value: number, how: FloatOperation, order?: "relaxed" | "order") {
  const { type, site, causes } = how;
  const x = laneOf(a) as number;
  const y = sign * (laneOf(b) as number);
  const left = fusedPart(a, 1, how);
  const right = fusedPart(b, sign, how);
  const residual = x + y - value + sumError(x, y, x + y);
  const ulps = directedUlps(how, residual !== 0 || !isExact(a) || !isExact(b));
  // A compiler drops a term of zero, and may then fuse the other into a later sum.
  const kept = magnitudeOf(b) === 0 ? keptByScaling(a, 1) : magnitudeOf(a) === 0 ? keptByScaling(b, sign) : undefined;
  if (isExact(a) && isExact(b) && !left && !right && !order && ulps === 0) return exactly(value, kept, how);
  const least = (left?.low ?? 0) + (right?.low ?? 0);
  const most = (left?.high ?? 0) + (right?.high ?? 0);
  let partial: PartialSum | undefined;
  let regrouping = 0;
  if (order) {
    const p = partialSumOf(a);
    const q = partialSumOf(b);
    partial = {
      terms: p.terms + q.terms,
      absoluteSum: p.absoluteSum + q.absoluteSum,
      sumsExactly: p.sumsExactly && q.sumsExactly,
    };
    const unit = roundingUnit(type, how.floatMode);
    regrouping = addedRegroupingError(partial, p, q, unit, leastUnflushed(how.floatMode, type));
  }
  const error = combined(1, errorOf(a), sign, errorOf(b));
  error.shift += residual + (least + most) / 2;
  const low = endOfSum(lowOf(a), sign > 0 ? lowOf(b) : -highOf(b), least - regrouping, type);
  const high = endOfSum(highOf(a), sign > 0 ? highOf(b) : -lowOf(b), most + regrouping, type);
  const fused = left && (!right || left.high - left.low >= right.high - right.low) ? left : right;
  const cause =
    largest(a, 1, b, 1, most - least + regrouping) ??
    (fused && most - least >= regrouping
      ? causes.at("fusing", site, fused.site)
      : causes.at(order ?? "accuracy", site));
  const remainder = (most - least) / 2 + regrouping + flushErrorOf(a, how) + flushErrorOf(b, how);
  const result = rounded(value, cause, type, { low, high, error, remainder, ulps });
  return annotated(result, cause, kept, partial);
}

/** `a + b + small`, such that it rounds to the type as the exact sum does. However small, a term may decide a tie. */
export function endOfSum(a: number, b: number, small: number, type: ScalarName): number {
  const total = a + b;
  if (small === 0) return total;
  const rest = addToOdd(small, sumError(a, b, total));
  return type === "double" ? total + rest : addToOdd(total, rest);
}

function product(a: Bounded, b: Bounded, value: number, how: FloatOperation): Cell {
  const { type, site, contracts, causes } = how;
  const x = laneOf(a) as number;
  const y = laneOf(b) as number;
  const areExact = isExact(a) && isExact(b);
  if (areExact && !(Number.isFinite(x) && Number.isFinite(y))) return value;
  const residual = type === "double" ? fusedMultiplyAdd(x, y, -value, type) : x * y - value;
  const regroups = how.floatMode.relaxed && !(areExact && sumsExactly(x) && sumsExactly(y));
  const ulps = regroups ? REGROUPED_PRODUCT_ULPS : directedUlps(how, residual !== 0 || !areExact);
  const carried = keptByScaling(a, b) ?? keptByScaling(b, a);
  if (areExact && ulps === 0) {
    const lost = x === 0 || y === 0 ? 0 : underflowErrorAt(value, type);
    const low = Math.min(residual - lost, 0);
    const high = Math.max(residual + lost, 0);
    return exactly(value, low === high ? carried : { site, contracts, low, high }, how);
  }
  const low = Math.min(lowOf(a) * lowOf(b), lowOf(a) * highOf(b), highOf(a) * lowOf(b), highOf(a) * highOf(b));
  const high = Math.max(lowOf(a) * lowOf(b), lowOf(a) * highOf(b), highOf(a) * lowOf(b), highOf(a) * highOf(b));
  const error = combined(y, errorOf(a), x, errorOf(b));
  error.shift += residual;
  const own = ulps === 0 ? 0 : ulps * ulpOf(value, type);
  const cause = largest(a, y, b, x, own) ?? causes.at(regroups ? "relaxed" : "accuracy", site);
  const remainder = maxErrorOf(a) * maxErrorOf(b) + flushedFactor(a, b, how) + flushedFactor(b, a, how);
  const result = rounded(value, cause, type, { low: a === b ? Math.max(low, 0) : low, high, error, remainder, ulps });
  const cell = fusable(result, cause, how, carried);
  return regroups ? factorable(cell, a, b, type) : cell;
}

function flushedFactor(factor: Bounded, other: Bounded, how: FloatOperation): number {
  const error = flushErrorOf(factor, how);
  return error && error * magnitudeOf(other);
}

/** A compiler drops a factor of 1 or -1, and makes a sum of a factor of 2. What is left may still be fused. */
function keptByScaling(cell: Bounded, factor: Bounded): Unrounded | undefined {
  if (typeof cell !== "object" || !cell.unrounded || !isExact(factor)) return undefined;
  const by = laneOf(factor) as number;
  return isPowerOfTwo(by) ? scaled(cell.unrounded, by) : undefined;
}

/** A value with no error, which may still be a product to fuse. */
function exactly(value: number, unrounded: Unrounded | undefined, { causes, site }: FloatOperation): Cell {
  return unrounded ? annotated(value, causes.at("fusing", site), unrounded) : value;
}

/** A result whose last rounding a later sum may leave out. */
export function fusable(cell: Cell, cause: Cause, how: FloatOperation, carried?: Unrounded): Cell {
  if (!isBounded(cell) || magnitudeOf(cell) === 0) return cell;
  const size = magnitudeOf(cell);
  // What has overflowed may be of any size in a fused sum.
  const own = size === Infinity ? size : ulpOf(size, how.type) / 2 + underflowErrorAt(size, how.type);
  const high = Math.max(own, -(carried?.low ?? 0), carried?.high ?? 0);
  return annotated(cell, cause, { site: how.site, contracts: how.contracts, low: -high, high });
}

function quotient(a: Bounded, b: Bounded, value: number, how: FloatOperation): Cell {
  const { type, site, floatMode, causes } = how;
  const x = laneOf(a) as number;
  const y = laneOf(b) as number;
  const isEdge = (cell: Bounded): boolean => magnitudeOf(cell) === 0 || magnitudeOf(cell) === Infinity;
  const ulps = isEdge(a) || isEdge(b) ? 0 : floatMode.divisionUlps[type];
  // A quotient by a power of two becomes a product.
  const kept = isExact(b) ? keptByScaling(a, 1 / y) : undefined;
  if (isExact(a) && isExact(b) && ulps === 0) return exactly(value, kept, how);
  const cause = largest(a, 1 / y, b, value / y, ulps * ulpOf(value, type) || 0) ?? causes.at("accuracy", site);
  if (lowOf(b) <= 0 && highOf(b) >= 0 && !isExact(b)) return new Tainted(value, cause);
  const low = Math.min(lowOf(a) / lowOf(b), lowOf(a) / highOf(b), highOf(a) / lowOf(b), highOf(a) / highOf(b));
  const high = Math.max(lowOf(a) / lowOf(b), lowOf(a) / highOf(b), highOf(a) / lowOf(b), highOf(a) / highOf(b));
  const error = combined(1 / y, errorOf(a), -value / y, errorOf(b));
  error.shift += fusedMultiplyAdd(-value, y, x, "double") / y;
  const leastDivisor = Math.min(Math.abs(lowOf(b)), Math.abs(highOf(b)));
  const linear = (maxErrorOf(a) + Math.abs(value) * maxErrorOf(b)) / Math.abs(y);
  const curvature = linear * (maxErrorOf(b) / leastDivisor + 2 ** -formatOf(type).precision * 2);
  const flushed = flushErrorOf(a, how);
  const remainder = curvature + (flushed && flushed / leastDivisor);
  const result = rounded(value, cause, type, { low, high, error, remainder, ulps });
  // An approximate quotient is a product with a reciprocal.
  return ulps > 1 || kept ? fusable(result, cause, how, kept) : result;
}
