// How far a correct driver's result may be from the exact one (section 7.4).
import type { ScalarName } from "../../../../ir/types.js";
import type { Allowance, FloatMode } from "../../../../reference/numerics/error-model.js";
import { formatOf, powerOfTwo } from "../../../../reference/numerics/floats.js";

/** ULPs by type and profile. 0 is "correctly rounded", which in the embedded profile may be toward zero. */
export type UlpRow = readonly [float: number, embedded: number, double: number, half: number, embeddedHalf: number];

/** Our "exact" results are computed in doubles. For a double, their own error in ULPs is added to the allowance. */
const OWN_ERROR = 2;
const LARGER_OWN_ERROR: Readonly<Record<string, number>> = { erf: 4, erfc: 8, tanpi: 4, tgamma: 16 };

/** The allowance for these arguments, or undefined where there is no bound. */
export type ErrorBound = (x: number, y: number) => Allowance | undefined;

const COARSE = 8192;
const DOUBLE_ULPS_PER_FLOAT_ULP = powerOfTwo(29);
const LOG_ERROR = powerOfTwo(-21);
const SINE_ERROR = powerOfTwo(-11);

const coarse: ErrorBound = () => ({ ulps: COARSE });
const inverse: ErrorBound = () => ({ ulps: 4096 });
const exponential: ErrorBound = (x) => ({ ulps: 4 + Math.floor(Math.abs(2 * x)) });
/** The absolute error is for 0.5 to 2. It reaches further here, since a range of arguments is judged by its ends. */
const logarithm: ErrorBound = (x) => ({ ulps: 4, absolute: x > 0.499 && x < 2.004 ? LOG_ERROR : 0 });
const sine: ErrorBound = () => ({ absolute: SINE_ERROR });
/** For one that may be derived from `exp` or `log`, whose error stays when the result is near zero. */
const derived: ErrorBound = () => ({ ulps: COARSE, absolute: 2 * LOG_ERROR });
const power: ErrorBound = (x, y) =>
  (x === 0 && y <= 0) || (x < 0 && Math.abs(y) > 0x1000000) ? undefined : { ulps: COARSE + 8 * Math.abs(y) };

function upTo(limit: number, bound: ErrorBound): ErrorBound {
  return (x, y) => (Math.abs(x) <= limit ? bound(x, y) : undefined);
}

/** It may be a quotient of a relaxed sine and cosine. */
function tangent(angle: number): Allowance | undefined {
  const leastCosine = Math.abs(Math.cos(angle)) - SINE_ERROR;
  if (leastCosine <= 0) return undefined;
  return { ulps: COARSE, absolute: (SINE_ERROR * (1 + Math.abs(Math.tan(angle)))) / leastCosine };
}

/** Floats under `-cl-unsafe-math-optimizations`. A bound covers the derived implementations that are allowed too. */
const RELAXED: Readonly<Record<string, ErrorBound>> = {
  acos: inverse,
  acosh: upTo(powerOfTwo(63), () => ({ ulps: COARSE, absolute: powerOfTwo(-13) })),
  acospi: coarse,
  asin: inverse,
  asinh: upTo(powerOfTwo(63), (x) =>
    x < -512 ? undefined : { ulps: COARSE, absolute: 4 * LOG_ERROR * (1 + Math.min(x, 0) ** 2) },
  ),
  asinpi: coarse,
  atan: inverse,
  atan2: (y, x) =>
    x === 0 || (x < 0 && y === 0) || Math.max(Math.abs(x), Math.abs(y)) > powerOfTwo(62) ? undefined : { ulps: COARSE },
  atan2pi: (y, x) => RELAXED.atan2(y, x),
  atanh: derived,
  atanpi: coarse,
  cbrt: coarse,
  cos: upTo(Math.fround(Math.PI), sine),
  cosh: upTo(88, coarse),
  cospi: upTo(1, sine),
  exp: exponential,
  exp10: coarse,
  exp2: exponential,
  expm1: derived,
  log: logarithm,
  log10: logarithm,
  log1p: derived,
  log2: logarithm,
  pow: power,
  pown: power,
  powr: power,
  rootn: coarse,
  sin: upTo(Math.fround(Math.PI), sine),
  sinh: upTo(88, derived),
  sinpi: upTo(1, sine),
  tan: upTo(Math.fround(Math.PI), tangent),
  tanh: upTo(88, derived),
  tanpi: upTo(1, (x) => tangent(x * Math.PI)),
};

/** The arguments for which no step of a function's plain formula leaves the normal range. */
function coarseDomainOf(name: string, type: ScalarName): (x: number, y: number) => boolean {
  const { max, normal } = formatOf(type);
  if (name.startsWith("atan2")) return (y, x) => !(Math.max(Math.abs(x), Math.abs(y)) > 1 / normal);
  if (name !== "hypot") return () => true;
  return (x, y) => {
    const squares = x * x + y * y;
    return (x === 0 && y === 0) || (squares < max && squares > powerOfTwo(24) * normal);
  };
}

/** The bound of one function for one type. */
export function accuracyOf(name: string, row: UlpRow, type: ScalarName, floatMode: FloatMode): ErrorBound {
  const stated = statedAccuracy(name, row, type, floatMode);
  const [floatUlps] = row;
  const isApproximate = floatUlps > 0 && !/^(sqrt|degrees|radians)$/.test(name) && type !== "half";
  if (!floatMode.coarseBuiltins || !isApproximate) return stated;
  // Before OpenCL C 2.0 a driver may use its `native_` forms, which we take to be as exact as the `half_` ones.
  const ulps = type === "float" ? COARSE : floatUlps * DOUBLE_ULPS_PER_FLOAT_ULP;
  const isInDomain = coarseDomainOf(name, type);
  return (x, y) => {
    const allowance = isInDomain(x, y) ? stated(x, y) : undefined;
    return allowance && { ...allowance, ulps: Math.max(allowance.ulps ?? 0, ulps) };
  };
}

function statedAccuracy(name: string, row: UlpRow, type: ScalarName, { embedded, relaxed }: FloatMode): ErrorBound {
  if (name.startsWith("half_")) return /sin|cos|tan/.test(name) ? upTo(65536, coarse) : coarse;
  if (relaxed && type === "float" && RELAXED[name]) return RELAXED[name];
  const [float, embeddedFloat, double, half, embeddedHalf] = row;
  const narrow = type === "half" ? (embedded ? embeddedHalf : half) : embedded ? embeddedFloat : float;
  const ulps = type === "double" ? double && double + (LARGER_OWN_ERROR[name] ?? OWN_ERROR) : narrow;
  const allowance = ulps === Infinity || name.startsWith("native_") ? undefined : { ulps };
  return () => allowance;
}

/** The allowance in ULPs of a double that was computed from `operations` roundings of our own. */
export function withOwnError(ulps: number, operations: number, type: ScalarName): Allowance {
  return { ulps: type === "double" ? ulps + operations / 2 : ulps };
}
