// The math built-ins whose result is rounded (section 6.15.2), with their `half_` and `native_` forms.

import type { ScalarName } from "../../../../ir/types.js";
import {
  approximate,
  floatwise,
  type LaneFunction,
  type Maker,
  type Makers,
} from "../../../../reference/builtins/lanewise.js";
import type { FloatMode } from "../../../../reference/numerics/error-model.js";
import { fusedMultiplyAdd, roundTo, scale } from "../../../../reference/numerics/floats.js";
import { accuracyOf, type ErrorBound, type UlpRow } from "./accuracy.js";
import { regroupable } from "./regrouping.js";
import { cospi, erf, erfc, exp2, lgamma, pow, powr, rootn, sinpi, tanpi, tgamma } from "./special.js";

type Exact = (x: number, y: number, z: number, type: ScalarName) => number;
/** Whether section 7.5 prescribes the result, so that no error is allowed. An infinity or NaN always is prescribed. */
type Prescribed = (x: number, y: number) => boolean;

const edge = (x: number): boolean => x === 0 || !Number.isFinite(x);
const eitherEdge: Prescribed = (x, y) => edge(x) || edge(y);
const zero: Prescribed = (x) => x === 0;
const one: Prescribed = (x) => x === 1;
const infinite: Prescribed = (x) => !Number.isFinite(x);
const trivialPower: Prescribed = (x, y) => x === 1 || eitherEdge(x, y);

const NO_BOUND: UlpRow = [Infinity, Infinity, Infinity, Infinity, Infinity];

const FUNCTIONS: Readonly<Record<string, readonly [Exact, Prescribed, UlpRow]>> = {
  acos: [Math.acos, one, [4, 4, 4, 2, 3]],
  acosh: [Math.acosh, one, [4, 4, 4, 2, 3]],
  acospi: [(x) => Math.acos(x) / Math.PI, one, [5, 5, 5, 2, 3]],
  asin: [Math.asin, zero, [4, 4, 4, 2, 3]],
  asinh: [Math.asinh, zero, [4, 4, 4, 2, 3]],
  asinpi: [(x) => Math.asin(x) / Math.PI, zero, [5, 5, 5, 2, 3]],
  atan: [Math.atan, zero, [5, 5, 5, 2, 3]],
  atan2: [Math.atan2, (y, x) => eitherEdge(y, x) && Math.atan2(y, x) === 0, [6, 6, 6, 2, 3]],
  atan2pi: [(y, x) => Math.atan2(y, x) / Math.PI, eitherEdge, [6, 6, 6, 2, 3]],
  atanh: [Math.atanh, zero, [5, 5, 5, 2, 3]],
  atanpi: [(x) => Math.atan(x) / Math.PI, edge, [5, 5, 5, 2, 3]],
  cbrt: [Math.cbrt, zero, [2, 4, 2, 2, 2]],
  cos: [Math.cos, zero, [4, 4, 4, 2, 2]],
  cosh: [Math.cosh, zero, [4, 4, 4, 2, 3]],
  cospi: [cospi, (x) => x === 0 || Math.abs(x % 1) === 0.5, [4, 4, 4, 2, 2]],
  degrees: [(x) => x * (180 / Math.PI), zero, [2, 2, 2, 2, 2]],
  erf: [erf, edge, [16, 16, 16, 4, 4]],
  erfc: [erfc, infinite, [16, 16, 16, 4, 4]],
  exp: [Math.exp, edge, [3, 4, 3, 2, 3]],
  exp10: [(x) => 10 ** x, infinite, [3, 4, 3, 2, 3]],
  exp2: [exp2, edge, [3, 4, 3, 2, 3]],
  expm1: [Math.expm1, edge, [3, 4, 3, 2, 3]],
  fdim: [(x, y) => (x <= y ? 0 : x - y), (x, y) => x <= y, [0, 1, 0, 0, 1]],
  fma: [fusedMultiplyAdd, eitherEdge, [0, 1, 0, 0, 1]],
  hypot: [(x, y) => Math.hypot(x, y), eitherEdge, [4, 4, 4, 2, 3]],
  ldexp: [scale, eitherEdge, [0, 1, 0, 0, 1]],
  lgamma: [lgamma, (x) => x === 1 || x === 2, NO_BOUND],
  log: [Math.log, one, [3, 4, 3, 2, 3]],
  log10: [Math.log10, one, [3, 4, 3, 2, 3]],
  log1p: [Math.log1p, zero, [2, 4, 2, 2, 3]],
  log2: [Math.log2, one, [3, 4, 3, 2, 3]],
  pow: [pow, trivialPower, [16, 16, 16, 4, 5]],
  pown: [pow, eitherEdge, [16, 16, 16, 4, 5]],
  powr: [powr, trivialPower, [16, 16, 16, 4, 5]],
  radians: [(x) => x * (Math.PI / 180), zero, [2, 2, 2, 2, 2]],
  rootn: [rootn, zero, [16, 16, 16, 4, 5]],
  rsqrt: [(x) => 1 / Math.sqrt(x), infinite, [2, 4, 2, 1, 1]],
  sin: [Math.sin, zero, [4, 4, 4, 2, 2]],
  sinh: [Math.sinh, zero, [4, 4, 4, 2, 3]],
  sinpi: [sinpi, Number.isInteger, [4, 4, 4, 2, 2]],
  sqrt: [Math.sqrt, zero, [3, 4, 0, 1.5, 1.5]],
  tan: [Math.tan, zero, [5, 5, 5, 2.5, 3]],
  tanh: [Math.tanh, edge, [5, 5, 5, 2, 3]],
  tanpi: [tanpi, Number.isInteger, [6, 6, 6, 2, 3]],
  tgamma: [tgamma, infinite, [16, 16, 16, 4, 4]],
};

/** The functions that have a `half_` and a `native_` form. The prefix decides their accuracy. */
const PREFIXED = /^(cos|exp(2|10)?|log(2|10)?|powr|r?sqrt|sin|tan|divide|recip)$/;
const ONLY_PREFIXED: typeof FUNCTIONS = {
  divide: [(x, y) => x / y, eitherEdge, NO_BOUND],
  recip: [(x) => 1 / x, edge, NO_BOUND],
};
const ALL = { ...FUNCTIONS, ...ONLY_PREFIXED };
const PREFIXED_NAMES = Object.keys(ALL).flatMap((name) =>
  PREFIXED.test(name) ? [`half_${name}`, `native_${name}`] : [],
);

/** The named function on one lane, with a result that a correct driver may give. */
export function roundedFunction(name: string, type: ScalarName): LaneFunction<number, number> {
  const [compute, prescribed, ulps] = ALL[name.replace(/^(half|native)_/, "")];
  const keepsEdges = !name.startsWith("native_");
  let bound: ErrorBound | undefined;
  return (x, y, z, context) => {
    const { floatMode } = context.model;
    // A built-in is bound to one call in one launch, so its float mode stays the same.
    bound ??= accuracyOf(name, ulps, type, floatMode);
    const exact = compute(x, y, z, type);
    const finite = Number.isFinite(exact);
    if (!floatMode.relaxed && keepsEdges && (!finite || prescribed(x, y))) return roundTo(exact, type);
    return approximate(exact, floatMode.relaxed && !finite ? undefined : bound(x, y), type, context);
  };
}

/** A function that the specification bounds, at least for some arguments. */
export interface SpecifiedFunction {
  readonly compute: Exact;
  readonly isPrescribed: Prescribed;
  readonly allowanceAt: ErrorBound;
  readonly isCorrectlyRounded: boolean;
  /** On one side of zero, it is monotonic in `x`, and convex or concave, between values for which this gives the same. */
  pieceOf(x: number): number;
}

const MONOTONIC =
  /^(r?sqrt|cbrt|exp(2|10|m1)?|log(2|10|1p)?|powr?|a(sin|cos|tan)h?|(sin|cos|tan)h|erfc?|degrees|radians)$/;

/** Further out, a double is too coarse to tell. */
function quadrantOf(x: number): number {
  return Math.abs(x) < 2 ** 16 ? Math.floor(x / (Math.PI / 2)) : NaN;
}

export function specifiedFunction(name: string, type: ScalarName, floatMode: FloatMode): SpecifiedFunction | undefined {
  if (!Object.hasOwn(FUNCTIONS, name)) return undefined;
  const [compute, isPrescribed, row] = FUNCTIONS[name];
  const allowanceAt = accuracyOf(name, row, type, floatMode);
  const usual = allowanceAt(1, 1);
  const pieceOf = /^(sin|cos)$/.test(name) ? quadrantOf : MONOTONIC.test(name) ? () => 0 : () => NaN;
  return usual && { compute, isPrescribed, allowanceAt, isCorrectlyRounded: usual.ulps === 0, pieceOf };
}

const rounded: Maker = (binding) => {
  const compute = roundedFunction(binding.name, binding.type);
  return floatwise(binding, binding.name === "fma" ? regroupable(binding.type, compute) : compute);
};
const NAMES = [...Object.keys(FUNCTIONS), ...PREFIXED_NAMES];
export const ROUNDED_BUILTINS: Makers = Object.fromEntries(NAMES.map((name) => [name, rounded]));
