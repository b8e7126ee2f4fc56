// The geometric built-ins (section 6.15.5).
import type { ScalarName, Value } from "../../../../ir/types.js";
import {
  approximate,
  type Binding,
  flush,
  type Makers,
  makersOf,
  type PureBuiltin,
} from "../../../../reference/builtins/lanewise.js";
import type { Allowance, ErrorModel } from "../../../../reference/numerics/error-model.js";
import { copySign, formatOf, roundTo, ulpOf } from "../../../../reference/numerics/floats.js";
import { leastUnflushed } from "../../../../reference/runtime/choices.js";
import { blankDoubles, blankVector, fromLanes, lanesOf, vectorOf } from "../../../../reference/vectors.js";
import { withOwnError } from "./accuracy.js";

type Vector = readonly number[];

/** The exact lanes of a result, and the error that each may have: none where there is no bound. */
interface Estimate {
  readonly exact: Vector;
  readonly allowance: Allowance | undefined;
}

type Model = Pick<ErrorModel, "floatMode">;
export type Geometry = (a: Vector, b: Vector, type: ScalarName, model: Model) => Estimate;
type ErrorOf = (v: Vector, type: ScalarName, model: Model) => Allowance | undefined;
type UlpsByType = (lanes: number) => { float: number; double: number; half: number };

const FLT_EPSILON = ulpOf(1, "float");
const HALF_EPSILON = ulpOf(1, "half");
/** How far lost squares may enlarge a direction. Beyond it, the error in ULPs could reach the size of a lane. */
const MOST_GROWTH = 0.4;

const LENGTH: UlpsByType = (n) => ({ float: 2.75 + n / 2, double: 5.5 + n, half: 0.25 + n / 2 });
const DISTANCE: UlpsByType = (n) => ({ float: 2.5 + 2 * n, double: 5.5 + 2 * n, half: 2 * n });
const NORMALIZE: UlpsByType = (n) => ({ float: 2 + n, double: 4.5 + n, half: 1 + n });

function sumOfProducts(a: Vector, b: Vector): number {
  let sum = a[0] * b[0];
  for (let lane = 1; lane < a.length; lane++) sum += a[lane] * b[lane];
  return sum;
}

/** The greatest magnitude among the lanes that are numbers. */
function largest(v: Vector): number {
  let most = 0;
  for (let lane = 0; lane < v.length; lane++) if (Math.abs(v[lane]) > most) most = Math.abs(v[lane]);
  return most;
}

/** The table for doubles, too, states the bound of `dot` and `cross` with FLT_EPSILON. */
export function epsilonOf(type: ScalarName): number {
  return type === "half" ? HALF_EPSILON : FLT_EPSILON;
}

/** The bound of `dot` and `cross`. */
function productError(a: Vector, b: Vector, steps: number, type: ScalarName, model: Model): Allowance | undefined {
  const mostA = largest(a);
  const mostB = largest(b);
  const rounding = Math.max(mostA * mostA, mostB * mostB) * epsilonOf(type);
  // Each product or sum may instead be flushed, or rounded as a denormal.
  const underflow = mostA > 0 && mostB > 0 ? leastUnflushed(model.floatMode, type) || Number.MIN_VALUE : 0;
  const absolute = steps * Math.max(rounding, underflow);
  const { max } = formatOf(type);
  return mostA * mostB * a.length <= max && absolute <= max ? { absolute } : undefined;
}

function magnitude(v: Vector, type: ScalarName): number {
  return type === "double" ? Math.hypot(...v) : Math.sqrt(sumOfProducts(v, v));
}

/**
 * How much shorter the vector may seem to a device that flushes. It loses the squares that are denormal. If that is all of
 * them, it scales the vector, and loses only such lanes.
 */
function lostLength(v: Vector, type: ScalarName, { floatMode }: Model): number {
  const normal = leastUnflushed(floatMode, type);
  const isLost = (x: number): boolean => x !== 0 && x * x < normal;
  if (!v.some(isLost)) return 0;
  const kept = v.every((x) => x * x < normal) ? v.filter((x) => Math.abs(x) >= normal) : v.filter((x) => !isLost(x));
  return Math.hypot(...v) - Math.hypot(...kept);
}

function lengthOf(v: Vector, errorOf: ErrorOf, type: ScalarName, model: Model): Estimate {
  const length = magnitude(v, type);
  const own = errorOf(v, type, model);
  const lost = lostLength(v, type, model);
  const allowance = own && lost > 0 ? { absolute: lost + (own.ulps ?? 0) * ulpOf(length, type) } : own;
  return { exact: [length], allowance };
}

function ofLength(errorOf: ErrorOf): Geometry {
  return (v, _, type, model) => lengthOf(v, errorOf, type, model);
}

/** The length of `a - b`. */
function ofDifference(errorOf: ErrorOf): Geometry {
  return (a, b, type, model) => {
    const v = a.map((x, lane) => x - b[lane]);
    return lengthOf(v, errorOf, type, model);
  };
}

function direction(v: Vector, type: ScalarName): Vector {
  const most = largest(v);
  if (v.every((x) => x === 0)) return v;
  const scaled = v.map((x) => (Math.abs(x) === Infinity ? copySign(1, x) : x / most));
  const length = magnitude(scaled, type);
  return scaled.map((x) => x / length);
}

/** Relaxed math may leave out the test for a vector of zeros. */
function ofDirection(errorOf: ErrorOf): Geometry {
  return (v, _, type, model) => {
    const exact = direction(v, type);
    const own = model.floatMode.relaxed && largest(v) === 0 ? undefined : errorOf(v, type, model);
    const lost = lostLength(v, type, model);
    if (!own || !(lost > 0)) return { exact, allowance: own };
    const growth = lost / (Math.hypot(...v) - lost);
    const ulps = (own.ulps ?? 0) * (1 + growth) + growth * 2 ** formatOf(type).precision;
    return { exact, allowance: growth > MOST_GROWTH ? undefined : { ulps } };
  };
}

/** Whether the unscaled sum of squares, from which the fast forms and relaxed math start, is out of the normal range. */
function squaresLeaveRange(v: Vector, type: ScalarName): boolean {
  const most = largest(v);
  return !Number.isFinite(roundTo(sumOfProducts(v, v), type)) || (most > 0 && most * most < formatOf(type).normal);
}

function preciseError(table: UlpsByType, v: Vector, type: ScalarName, model: Model): Allowance | undefined {
  if (model.floatMode.relaxed && squaresLeaveRange(v, type)) return undefined;
  if (largest(v) === 0) return {};
  if (largest(v) === Infinity && v.some(Number.isNaN)) return undefined;
  return withOwnError(table(v.length)[type as "float" | "double" | "half"], v.length + 4, type);
}

function fast(ulps: number, v: Vector, type: ScalarName): Allowance | undefined {
  if (squaresLeaveRange(v, type)) return undefined;
  return largest(v) === 0 ? {} : { ulps };
}

export const GEOMETRY: Readonly<Record<string, Geometry>> = {
  dot: (a, b, type, model) => ({
    exact: [sumOfProducts(a, b)],
    allowance: productError(a, b, 2 * a.length - 1, type, model),
  }),
  cross: (a, b, type, model) => {
    const exact = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    return { exact: a.length === 3 ? exact : [...exact, 0], allowance: productError(a, b, 3, type, model) };
  },
  length: ofLength((v, type, model) => preciseError(LENGTH, v, type, model)),
  distance: ofDifference((v, type, model) => preciseError(DISTANCE, v, type, model)),
  normalize: ofDirection((v, type, model) => preciseError(NORMALIZE, v, type, model)),
  fast_length: ofLength((v, type) => fast(8191.5 + v.length, v, type)),
  fast_distance: ofDifference((v, type) => fast(8191.5 + 2 * v.length, v, type)),
  fast_normalize: ofDirection((v, type) => fast(8192 + v.length, v, type)),
};

function crossSources(_: readonly Value[], lane: number): [number, number][] {
  const others = [0, 1, 2].filter((other) => lane < 3 && other !== lane);
  return others.flatMap((other) => [0, 1].map((argument): [number, number] => [argument, other]));
}

function operand(value: Value, type: ScalarName, model: ErrorModel): Vector {
  const given = lanesOf(value) as Vector;
  const v = blankDoubles(given.length);
  for (let lane = 0; lane < given.length; lane++) v[lane] = flush(given[lane], type, model);
  return v;
}

/** Such floats are multiples of 2^-63, so a sum of their products is zero or at least 2^-126: never subnormal. */
export function isModerate(x: unknown): x is number {
  return typeof x === "number" && Math.abs(x) < 1e12 && (Math.abs(x) > 1e-12 || x === 0);
}

/** `dot` and `cross` of two `float3`, which are the bulk of the calls in graphics and physics. */
function nearestOfFloat3(isCross: boolean): PureBuiltin["nearest"] {
  return (first, second) => {
    const a = first as Vector;
    const b = second as Vector;
    if (!isModerate(a[0]) || !isModerate(a[1]) || !isModerate(a[2])) return undefined;
    if (!isModerate(b[0]) || !isModerate(b[1]) || !isModerate(b[2])) return undefined;
    if (!isCross) return Math.fround(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
    return vectorOf(
      Math.fround(a[1] * b[2] - a[2] * b[1]),
      Math.fround(a[2] * b[0] - a[0] * b[2]),
      Math.fround(a[0] * b[1] - a[1] * b[0]),
    );
  };
}

function geometric({ name, type, params }: Binding, geometry: Geometry): PureBuiltin {
  const isCross = name === "cross";
  const call = (args: readonly Value[], model: ErrorModel): Value => {
    const a = operand(args[0], type, model);
    const { exact, allowance } = geometry(a, args.length > 1 ? operand(args[1], type, model) : a, type, model);
    const bound = model.floatMode.embedded && type !== "double" ? undefined : allowance;
    const result = blankVector<number>(exact.length);
    for (let lane = 0; lane < result.length; lane++) {
      const isPadding = isCross && lane === 3;
      result[lane] = isPadding ? 0 : flush(approximate(exact[lane], bound, type, { model, lane }), type, model);
    }
    return fromLanes(result);
  };
  const isCommon = (isCross || name === "dot") && type === "float" && params[0].lanes === 3;
  const nearest = isCommon ? nearestOfFloat3(isCross) : undefined;
  return { lanewise: false, call, nearest, ...(isCross && { sources: crossSources }) };
}

export const GEOMETRIC_BUILTINS: Makers = makersOf(GEOMETRY, geometric);
