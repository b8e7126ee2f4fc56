// The operators on one floating-point lane, with what a correct driver may vary.
import { ON_FLOATS } from "../../ir/operators.js";
import type { Lane, ScalarName } from "../../ir/types.js";
import { REGROUPED_PRODUCT_ULPS, sumsExactly } from "../bounds/arithmetic.js";
import type { Allowance, FloatMode } from "../numerics/error-model.js";
import { formatOf, ulpOf } from "../numerics/floats.js";
import type { Choices } from "../runtime/choices.js";
import { type Cell, TAINT, Tainted, taint } from "../runtime/values.js";
import { vectorOf } from "../vectors.js";
import type { LaneOperator } from "./integers.js";
import type { Operator } from "./operators.js";

/** `contracts` is false under `FP_CONTRACT OFF`. */
export function floatOperator(operator: string, element: ScalarName, contracts: boolean): LaneOperator {
  const exact = ON_FLOATS[operator];
  const { round, normal } = formatOf(element);
  const isDenormal = (x: number): boolean => x < normal && x > -normal && x !== 0;
  const unfused = (a: number, b: number, choices: Choices): Cell => {
    const result = exact(a, b);
    const onlyRounds = element !== "half" && (operator === "/" ? choices.takesNearest : choices.strict);
    if (onlyRounds && !isDenormal(a) && !isDenormal(b) && !isDenormal(result)) return round(result);
    if (operator === "/" && choices.floatMode.relaxed && !hasBound(a, b, element, choices.floatMode)) {
      // Such a divisor may be flushed to zero.
      if (choices.floatMode.boundsQuotient && isDenormal(b)) return new Tainted(round(result), TAINT.nonFinite);
      const assumed = choices.assumed(result, element);
      const cell = applyFloatMode(choices, assumed ?? round(result), element, [a, b]);
      return assumed === undefined ? taint(cell, TAINT.unbounded) : cell;
    }
    const [x, y] = [choices.flushed(a, element), choices.flushed(b, element)];
    const allowance = allowanceOf(choices, operator, element, x, y);
    return applyFloatMode(choices, choices.within(exact(x, y), allowance, element), element, [a, b]);
  };
  const sign = signOf(operator);
  const hasFastPath = element === "float" && sign !== undefined;
  const operate: LaneOperator<number> = (a, b, { choices }) => {
    const fast = hasFastPath && choices.strict ? fastResult(a, b, sign) : NaN;
    const result = Number.isNaN(fast) ? unfused(a, b, choices) : fast;
    if (typeof result !== "number" || operator === "/") return result;
    if (operator === "*") choices.noteProduct(a, b, result, element, contracts);
    else if (choices.fuses) return choices.fused(result, a, operator === "-" ? -b : b, element, contracts);
    return result;
  };
  return operate as LaneOperator;
}

/** Under relaxed math, a quotient has an error bound only for some operands. */
export function hasBound(a: number, b: number, element: ScalarName, { boundsQuotient }: FloatMode): boolean {
  if (boundsQuotient) return boundsQuotient(b, element);
  if (element === "float") return isModerate(a) && isModerate(b);
  // It may be a product with the reciprocal, which must be neither flushed nor infinite.
  const { normal } = formatOf(element);
  return b === 0 || (Math.abs(b) >= normal && Math.abs(b) <= 1 / normal);
}

function isModerate(x: number): boolean {
  return x === 0 || (Math.abs(x) >= 2 ** -62 && Math.abs(x) <= 2 ** 62);
}

const NORMAL = formatOf("float").normal;

/** Neither a denormal `float` nor NaN. */
export function isOrdinary(x: number): boolean {
  return Math.abs(x) >= NORMAL || x === 0;
}

/** That of the second term of a sum, and 0 for a product. */
function signOf(operator: string): number | undefined {
  return { "-": -1, "*": 0, "+": 1 }[operator];
}

/** NaN where there is more to it than rounding. */
function fastResult(a: Cell, b: Cell, sign: number): number {
  if (typeof a !== "number" || typeof b !== "number") return NaN;
  const result = sign === 0 ? a * b : a + sign * b;
  return isOrdinary(a) && isOrdinary(b) && isOrdinary(result) ? Math.fround(result) : NaN;
}

/** Most of a numeric kernel's time goes to `+`, `-` and `*` on ordinary floats, so they have a fast path. */
export function fastFloatOperator(operator: string, lanes: number, general: Operator): Operator | undefined {
  const sign = signOf(operator);
  if (sign === undefined) return undefined;
  // Until a run has seen a choice, it must see whether a product could be fused.
  const applies = (choices: Choices, result: number): boolean =>
    (choices.onlyRounds ? !Number.isNaN(result) : choices.roundsIfFinite && Number.isFinite(result)) &&
    (sign !== 0 || choices.seen.either);
  if (lanes === 1) {
    return (a, b, run) => {
      const result = fastResult(a as Cell, b as Cell, sign);
      return applies(run.choices, result) ? result : general(a, b, run);
    };
  }
  if (lanes !== 3 && lanes !== 4) return undefined;
  return (a, b, run) => {
    const left = a as Cell[];
    const right = b as Cell[];
    const x = fastResult(left[0], right[0], sign);
    const y = fastResult(left[1], right[1], sign);
    const z = fastResult(left[2], right[2], sign);
    const w = lanes === 4 ? fastResult(left[3], right[3], sign) : 0;
    if (!applies(run.choices, x + y + z + w)) return general(a, b, run);
    return lanes === 4 ? vectorOf(x, y, z, w) : vectorOf(x, y, z);
  };
}

function allowanceOf({ floatMode }: Choices, operator: string, element: ScalarName, a: number, b: number): Allowance {
  const result = ON_FLOATS[operator](a, b);
  const isEdge = a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b);
  if (isEdge) return {};
  if (operator === "/") return { ulps: floatMode.divisionUlps[element] };
  if (floatMode.relaxed && !(sumsExactly(a) && sumsExactly(b)))
    return operator === "*" ? { ulps: REGROUPED_PRODUCT_ULPS } : regroupedSumError(a, b, result, element);
  const mayTruncate = element === "half" || floatMode.embedded;
  return mayTruncate && formatOf(element).round(result) !== result ? { ulps: 1 } : {};
}

/** Regrouping rounds at the size of the terms, not at that of the result. */
export function regroupedSumError(a: number, b: number, result: number, element: ScalarName): Allowance {
  return { absolute: 1.5 * ulpOf(Math.max(Math.abs(a), Math.abs(b), Math.abs(result)), element) };
}

/** A floating result, after what may become of denormals, zeros, NaNs and infinities. */
export function applyFloatMode(choices: Choices, result: number, element: ScalarName, operands: readonly Lane[]): Cell {
  const { finiteOnly, unsignedZeros } = choices.floatMode;
  if (finiteOnly && (isNonFinite(result) || operands.some(isNonFinite))) return new Tainted(result, TAINT.nonFinite);
  if (result === 0 && unsignedZeros) return choices.either(result, -result);
  return choices.flushed(result, element);
}

export function isNonFinite(lane: Lane): boolean {
  return typeof lane === "number" && !Number.isFinite(lane);
}

export function floatComparison(compare: (a: Lane, b: Lane) => Lane, element: ScalarName): LaneOperator {
  const operate: LaneOperator<number> = (a, b, { choices }) => {
    const result = compare(choices.flushed(a, element), choices.flushed(b, element));
    const isUnspecified = choices.floatMode.finiteOnly && (isNonFinite(a) || isNonFinite(b));
    return isUnspecified ? new Tainted(result, TAINT.nonFinite) : result;
  };
  return operate as LaneOperator;
}
