// The bounds of a built-in that works lane by lane. Between its turning points a function is monotonic, so its values
// at those and at the ends of each argument's range hold all others.
import { isFloat, type Lane, type Numeric, type Value } from "../../ir/types.js";
import type { ErrorModel } from "../numerics/error-model.js";
import { exponentOf, formatOf, nextAfter, TO_INTEGRAL, ulpOf } from "../numerics/floats.js";
import { type Cell, laneOf, Tainted } from "../runtime/values.js";
import { type AffineForm, addError, combined } from "./affine.js";
import { boundedResult, type FloatOperation, fusable } from "./arithmetic.js";
import { widestCause } from "./causes.js";
import { valuesOf } from "./discrete.js";
import { type ExtremeResults, extremesOf, rangeAcross, rangeOfLane } from "./extremes.js";
import {
  annotated,
  type Bounded,
  between,
  errorOf,
  highOf,
  type Inexact,
  isBounded,
  isExact,
  lowOf,
  magnitudeOf,
  SMALL_ERROR,
} from "./inexact.js";

/** A built-in on one lane of each argument. */
export interface LaneBuiltin {
  /** Without `half_` or `native_`. */
  readonly name: string;
  readonly params: readonly Numeric[];
  readonly result: Numeric;
  compute(args: readonly Lane[], model: ErrorModel): Value;
}

/** Functions with jumps or poles. Each gives a number for the continuous piece that its arguments lie in. */
const PIECES: Readonly<Record<string, (x: number, y: number) => number>> = {
  fmod: (x, y) => Math.trunc(x / y),
  fract: Math.floor,
  frexp: exponentOf,
  isequal: (x, y) => Math.sign(x - y),
  islessgreater: (x, y) => Math.sign(x - y),
  isnotequal: (x, y) => Math.sign(x - y),
  lgamma: gammaPiece,
  lgamma_r: gammaPiece,
  maxmag: (x, y) => Math.sign(Math.abs(x) - Math.abs(y)),
  minmag: (x, y) => Math.sign(Math.abs(x) - Math.abs(y)),
  modf: Math.trunc,
  nextafter: (x, y) => Math.sign(x - y),
  remainder: (x, y) => TO_INTEGRAL.rte(x / y),
  remquo: (x, y) => TO_INTEGRAL.rte(x / y),
  tan: (x) => Math.round(x / Math.PI),
  tanpi: Math.round,
  tgamma: gammaPiece,
};

function gammaPiece(x: number): number {
  return x < 0 ? Math.floor(x) : Number(x > 1.461632144968362);
}

/** The distance between the turning points and inflections of periodic functions. Others have theirs at zero. */
const QUARTER: Readonly<Record<string, number>> = {
  cos: Math.PI / 2,
  cospi: 0.5,
  sin: Math.PI / 2,
  sincos: Math.PI / 2,
  sinpi: 0.5,
  tan: Math.PI,
  tanpi: 1,
};

const TESTS = /^(is|signbit$|step$|sign$)/;
const ROUNDINGS = /^(floor|ceil|trunc|rint|round|logb|ilogb)$/;
/** These give one of their arguments, or its negative. */
const SELECTIONS = /^(f?min|f?max|clamp|fabs|copysign|minmag|maxmag)$/;
/** These are neither convex nor concave between their turning points. */
const IRREGULAR = /^(smoothstep|tgamma|lgamma|nextafter|quantize)/;

/** Where to evaluate the function along one argument: the ends first. Undefined if no few points will do. */
function pointsOf(name: string, cell: Bounded, type: Numeric): Lane[] | undefined {
  if (isExact(cell)) return [laneOf(cell)];
  if (!isFloat(type)) return valuesOf(cell);
  const [low, high] = [lowOf(cell), highOf(cell)];
  const points = low <= 0 && high >= 0 ? [low, high, Math.max(low, -0), Math.min(high, 0)] : [low, high];
  const quarter = QUARTER[name];
  // Further out, a double is too coarse to hit a turning point.
  if (quarter && magnitudeOf(cell) > 2 ** 26) return undefined;
  for (let turn = Math.ceil(low / quarter); turn * quarter <= high && points.length < 8; turn++) {
    points.push(turn * quarter);
  }
  return points;
}

function combinations(choices: readonly (readonly Lane[])[]): Lane[][] {
  return choices.reduce<Lane[][]>((rows, points) => rows.flatMap((row) => points.map((x) => [...row, x])), [[]]);
}

/** `value` is the result in this run. */
export function boundedLane(builtin: LaneBuiltin, args: readonly Bounded[], value: Lane, how: FloatOperation): Cell {
  const { name, params, result } = builtin;
  const { causes, site, floatMode } = how;
  const inherited = widestCause(args);
  // `mad`, and `fma` with a factor of 1, may become a sum that fuses a product among their arguments.
  const isSum = name === "mad" || (name === "fma" && args.slice(0, 2).some((arg) => magnitudeOf(arg) === 1));
  const fuses = isSum && args.some((arg) => typeof arg === "object" && arg.unrounded);
  const isMultiplyAdd = name === "fma" || name === "mad";
  if (fuses || (isMultiplyAdd && (inherited || floatMode.relaxed))) return multiplyAdd(args, value as number, how);
  const points = args.map((arg, index) => pointsOf(name, arg, params[index]));
  if (inherited && (points.includes(undefined) || (name === "bitselect" && isFloat(result)))) {
    return new Tainted(value, inherited);
  }
  const extremesAt = (corner: Lane[]): ExtremeResults =>
    extremesOf(floatMode, (model) => builtin.compute(corner, model), "combined");
  const corners = combinations(points as Lane[][]);
  const extremes = corners.map(extremesAt);
  const results = extremes.flatMap((found) => found.results.map(([lane]) => lane));
  const hasNoBound = extremes.some((found) => found.hasNoBound);
  const piece = inherited && PIECES[name];
  const jumps = piece && new Set(corners.map(([x, y]) => piece(x as number, y as number))).size > 1;
  if (!hasNoBound && !jumps && results.every((lane) => Object.is(lane, value))) {
    return selected(name, args, corners, results, value);
  }
  const numbers = results.map(Number);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const steps = jumps || TESTS.test(name) || ROUNDINGS.test(name) || (isFloat(params[0]) && !isFloat(result));
  if (inherited && steps && (jumps || low !== high)) {
    const cause = causes.step(TESTS.test(name) ? "test" : "rounding", site, args);
    if (!cause) return results[numbers.indexOf(high - Number(value) > Number(value) - low ? high : low)] ?? value;
    return hasNoBound || jumps ? new Tainted(value, cause) : between(value, cause, low, high);
  }
  const own = causes.at(name === "mad" ? "fusing" : "accuracy", site);
  if (hasNoBound || (typeof value === "bigint" && low === high)) return new Tainted(value, inherited ?? own);
  if (!isFloat(result)) return between(value, inherited ?? own, low, high);
  if (SELECTIONS.test(name)) {
    const same = selected(name, args, corners, results, value);
    return typeof same === "object" ? same : between(value, inherited ?? own, low, high);
  }
  const [least, most] = rangeOfLane(extremes[0], 0);
  const cause = inherited && high - low > 2 * (most - least) ? inherited : own;
  const ends =
    corners.length === 2 && !IRREGULAR.test(name) ? extremes.map((found) => rangeOfLane(found, 0)) : undefined;
  const beside = (): Lane[][] =>
    combinations(args.map((arg, index) => withNeighbours(points[index] as Lane[], arg, params[index])));
  const [from, upTo] = inherited ? rangeBetween(extremes, () => beside().map(extremesAt), result) : [low, high];
  const cell = between(value, cause, from, upTo, ends && linearError(builtin, args, value as number, ends, how));
  // The last step of an approximation is often a product.
  return least < most ? fusable(cell, cause, how) : cell;
}

/** A result such as `exp(0)` is prescribed, but those beside it have an allowance. `beside` gives them too. */
function rangeBetween(
  extremes: readonly ExtremeResults[],
  beside: () => ExtremeResults[],
  { element }: Numeric,
): [number, number] {
  const rangesOf = (all: readonly ExtremeResults[]) => all.map((found) => rangeOfLane(found, 0));
  const ranges = rangesOf(extremes);
  const [low, high] = rangeAcross(ranges, element);
  // Prescribed results lie far apart. Close ones with no allowance are those of a correctly rounded function.
  const mayHaveAllowance = ranges.some(([least, most]) => least < most) || high - low > SMALL_ERROR * Math.abs(high);
  const isAnyPrescribed = mayHaveAllowance && ranges.some(([least, most]) => least === most && least !== 0);
  return isAnyPrescribed ? rangeAcross(rangesOf(beside()), element) : [low, high];
}

/** The points, and the values next to them in the argument's range. */
function withNeighbours(points: Lane[], arg: Bounded, type: Numeric): Lane[] {
  if (isExact(arg) || !isFloat(type)) return points;
  const { element } = type;
  const { normal, round } = formatOf(element);
  const beside = (points as number[]).flatMap((x) => [
    ...(x === 0 ? [-normal, normal] : []),
    ...[-Infinity, Infinity].map((way) => nextAfter(round(x), way, element)),
  ]);
  return [...points, ...beside.filter((x) => x > lowOf(arg) && x < highOf(arg))];
}

/** The argument that is the result at every corner, with what is known of it. Otherwise `value`. */
function selected(name: string, args: readonly Bounded[], corners: Lane[][], results: Lane[], value: Lane): Cell {
  if (!SELECTIONS.test(name) || results.length !== corners.length) return value;
  const isAlways = (index: number): boolean => corners.every((corner, at) => Object.is(corner[index], results[at]));
  return args.find((_, index) => isAlways(index)) ?? value;
}

/**
 * Where one argument is inexact and the function is convex or concave, the chord is off by at most twice what it is
 * off in the middle. So the result shares the argument's error.
 */
function linearError(
  builtin: LaneBuiltin,
  args: readonly Bounded[],
  value: number,
  [atLow, atHigh]: readonly (readonly [number, number])[],
  { floatMode, type }: FloatOperation,
): AffineForm | undefined {
  const index = args.findIndex((arg) => !isExact(arg));
  const { low, high, error, value: own } = args[index] as Inexact;
  if (!isFloat(builtin.params[index])) return undefined;
  const middle = args.map(laneOf).with(index, low / 2 + high / 2);
  const extremes = extremesOf(floatMode, (model) => builtin.compute(middle, model), "combined");
  const atMiddle = rangeOfLane(extremes, 0);
  const [first, centre, last] = [atLow, atMiddle, atHigh].map(([least, most]) => least / 2 + most / 2);
  const slope = (last - first) / (high - low);
  const allowance = Math.max(...[atLow, atMiddle, atHigh].map(([least, most]) => most - least));
  const bend = 2 * Math.abs(centre - (first / 2 + last / 2));
  const form = combined(slope, error);
  form.shift += first - value + slope * (Number(own) - low);
  const rounding = 3 * ulpOf(Math.max(Math.abs(first), Math.abs(last)), type);
  return Number.isFinite(form.shift + bend) ? addError(form, bend + allowance + rounding) : undefined;
}

/** The fused and the unfused result both lie in the bound of `a * b + c`, and so does any order of a chain of them. */
function multiplyAdd([a, b, c]: readonly Bounded[], value: number, given: FloatOperation): Cell {
  const how = { ...given, contracts: true };
  const { round } = formatOf(how.type);
  const rounded = round(Number(laneOf(a)) * Number(laneOf(b)));
  const product = boundedResult("*", a, b, rounded, how);
  const sum = isBounded(product) ? boundedResult("+", product, c, round(rounded + Number(laneOf(c))), how) : product;
  if (typeof sum !== "object") return value;
  if (!isBounded(sum)) return new Tainted(value, sum.cause);
  const error = combined(1, errorOf(sum));
  error.shift += Number(laneOf(sum)) - value;
  return annotated(between(value, sum.cause, lowOf(sum), highOf(sum), error), sum.cause, undefined, sum.sum);
}
