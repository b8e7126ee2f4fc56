// The functions on one lane that have an accuracy of their own. The others inherit theirs from a formula.

import type { Overload } from "../../../ir/analysis.js";
import { isFloat, numeric, type ScalarName } from "../../../ir/types.js";
import { lanewiseBounder } from "../../../reference/builtins/bounders.js";
import { clamp, countOnes } from "../../../reference/builtins/integers.js";
import {
  approximate,
  bindingOf,
  floatwise,
  flush,
  type LaneContext,
  lanewise,
  type PureBuiltin,
} from "../../../reference/builtins/lanewise.js";
import type { PureBuiltins } from "../../../reference/builtins/pure-calls.js";
import { wrapperOf } from "../../../reference/numerics/convert.js";
import type { Allowance } from "../../../reference/numerics/error-model.js";
import {
  exponentOf,
  formatOf,
  isSubnormal,
  roundDirected,
  roundTo,
  scale,
  TO_INTEGRAL,
  ulpOf,
} from "../../../reference/numerics/floats.js";
import { BIT_FUNCTIONS } from "../builtins/bits.js";

type OnFloats = (x: number, y: number, z: number, type: ScalarName, context: LaneContext) => number;
type OnIntegers = (x: number, y: number, z: number, signed: boolean) => number;

/** `isBounded` is false outside the range for which the error is stated. Samples then still vary by that error. */
function within(
  exact: number,
  allowance: Allowance,
  isBounded: boolean,
  type: ScalarName,
  context: LaneContext,
): number {
  const value = approximate(exact, allowance, type, context);
  return isBounded ? value : context.model.unbounded(value, context.lane, type);
}

function accurate(compute: (x: number) => number, allowanceOf: (x: number, isHalf: boolean) => Allowance): OnFloats {
  return (x, _y, _z, type, context) => approximate(compute(x), allowanceOf(x, type === "half"), type, context);
}

function periodic(compute: (x: number) => number): OnFloats {
  return (x, _y, _z, type, context) => {
    const isBounded = Math.abs(x) <= Math.max(Math.PI, roundTo(Math.PI, type));
    const absolute = (type === "half" ? 2 ** -7 : 2 ** -11) + (isBounded ? 0 : Math.min(ulpOf(x, type), 1));
    return within(compute(x), { absolute }, isBounded, type, context);
  };
}

const exponential = (x: number, isHalf: boolean): Allowance => ({ ulps: (isHalf ? 1 : 3) + 2 * Math.abs(x) });
const inverseTangent = (_: number, isHalf: boolean): Allowance => ({ ulps: isHalf ? 5 : 4096 });
/** The absolute error reaches a little past [0.5, 2], so that the ends of a range tell its extremes. */
const logarithm = (x: number, isHalf: boolean): Allowance => ({
  ulps: 3,
  absolute: x > 0.49 && x < 2.02 ? (isHalf ? 2 ** -7 : 2 ** -21) : 0,
});
/** That of `1 / inverseSqrt(x)`: 2 ULPs of a reciprocal are up to 4 of the root, and the division adds 2.5. */
const root = (x: number): Allowance => (x > 0 ? { ulps: 6.5 } : {});

export function isModerate(x: number, type: ScalarName): boolean {
  const { normal } = formatOf(type);
  return Math.abs(x) >= normal && Math.abs(x) <= 1 / normal;
}

function eitherNeighbour(exact: number, type: ScalarName, { model }: LaneContext): number {
  const nearest = roundTo(exact, type);
  return model.either(nearest, roundDirected(exact, type, nearest > exact ? "rtn" : "rtp"));
}

const ON_FLOATS = {
  abs: Math.abs,
  atan: accurate(Math.atan, inverseTangent),
  atan2(y, x, _, type, context) {
    const isBounded = isModerate(x, type) && Math.abs(y) >= formatOf(type).normal;
    const absolute = isBounded ? 0 : 2 ** -11;
    return within(Math.atan2(y, x), { ...inverseTangent(x, type === "half"), absolute }, isBounded, type, context);
  },
  ceil: Math.ceil,
  /** With its bounds reversed, it may be the median. */
  clamp: (x, low, high, _, { model }) => (low <= high ? clamp(x, low, high) : model.either(high, clamp(x, high, low))),
  cos: periodic(Math.cos),
  exp: accurate(Math.exp, exponential),
  exp2: accurate((x) => 2 ** x, exponential),
  floor: Math.floor,
  inverseSqrt: accurate(
    (x) => 1 / Math.sqrt(x),
    () => ({ ulps: 2 }),
  ),
  ldexp(x, exponent, _, type, context) {
    const { minExponent } = formatOf(type);
    if (exponent > 2 - minExponent) return Infinity;
    const value = eitherNeighbour(scale(x, exponent), type, context);
    return exponent < minExponent ? context.model.either(value, 0) : value;
  },
  log: accurate(Math.log, logarithm),
  log2: accurate(Math.log2, logarithm),
  max: (x, y) => Math.max(x, y),
  min: (x, y) => Math.min(x, y),
  quantizeToF16: (x, _y, _z, _type, context) =>
    Math.abs(x) > formatOf("half").max
      ? x * Infinity
      : flush(eitherNeighbour(x, "half", context), "half", context.model),
  round: TO_INTEGRAL.rte,
  sign: Math.sign,
  sin: periodic(Math.sin),
  sqrt: accurate(Math.sqrt, root),
  step: (edge, x) => (edge <= x ? 1 : 0),
  trunc: Math.trunc,
} satisfies Record<string, OnFloats>;

/** Steps of formulas, which are no built-ins. */
const STEPS = {
  /** Of a sum of squares, whose bound may reach below zero although its value cannot. */
  rootOfSquares: accurate((x) => Math.sqrt(Math.max(x, 0)), root),
  unbounded: (x, _y, _z, type, context) => approximate(x, undefined, type, context),
  modf: (x) => x % 1,
  /** A whole number from `limit` times a value. Drivers differ at a tie. */
  quantized(x, limit, _, type, { model }) {
    const error = 2 * ulpOf(Math.abs(x * limit) + 0.5, type);
    const [low, own, high] = [-error, 0, error].map((off) => Math.floor(x * limit + 0.5 + off));
    return model.either(own, own === low ? high : low) + 0;
  },
  normalized: (whole, limit, _, type, context) => approximate(Math.max(whole / limit, -1), { ulps: 3 }, type, context),
} satisfies Record<string, OnFloats>;

/** These do not flush, since they have no value for a subnormal. */
const FREXP = {
  frexpFraction: (x: number) => (x === 0 || !Number.isFinite(x) ? x : scale(x, -exponentOf(x) - 1)),
  frexpExponent: (x: number) => (x === 0 || !Number.isFinite(x) ? 0 : exponentOf(x) + 1),
};

function maskOf(offset: number, count: number): number {
  const start = Math.min(offset, 32);
  return (2 ** Math.min(count, 32 - start) - 1) * 2 ** start;
}

const ON_INTEGERS = {
  abs: Math.abs,
  clamp,
  ...BIT_FUNCTIONS,
  extractBits(x, offset, count, signed) {
    const mask = maskOf(offset, count);
    const [above, width] = [Math.clz32(mask), countOnes(mask)];
    if (width === 0) return 0;
    return signed ? (x << above) >> (32 - width) : (x << above) >>> (32 - width);
  },
  max: (x, y) => Math.max(x, y),
  min: (x, y) => Math.min(x, y),
  sign: Math.sign,
} satisfies Record<string, OnIntegers>;

export type BasicFunction = keyof (typeof ON_FLOATS & typeof STEPS & typeof FREXP & typeof ON_INTEGERS) | "mask";

const ALL_ON_FLOATS: Record<string, OnFloats> = { ...ON_FLOATS, ...STEPS };
const ALL_ON_INTEGERS: Record<string, OnIntegers> = { ...ON_INTEGERS, mask: maskOf };

export function isBasic(name: string, type: ScalarName): name is BasicFunction {
  return Object.hasOwn(isFloat(numeric(type)) ? ON_FLOATS : ON_INTEGERS, name);
}

export function overloadOf(name: BasicFunction, element: ScalarName, arity: number): Overload {
  const [type, int] = [numeric(element), numeric("int")];
  const params = name === "ldexp" ? [type, int] : new Array(arity).fill(type);
  return { name, params, result: name === "quantized" || name === "frexpExponent" ? int : type };
}

function lookup(overload: Overload): PureBuiltin {
  const binding = bindingOf(overload);
  const { name, type, result } = binding;
  if (name in FREXP) {
    const part = FREXP[name as keyof typeof FREXP];
    return lanewise<number>(binding, (x, _y, _z, { model, lane }) =>
      isSubnormal(x, type) ? model.unbounded(part(x), lane, result.element) : part(x),
    );
  }
  if (isFloat(numeric(type))) {
    const compute = ALL_ON_FLOATS[name];
    return floatwise(binding, (x, y, z, context) => compute(x, y, z, type, context));
  }
  const [compute, wrap] = [ALL_ON_INTEGERS[name], wrapperOf(type)];
  return lanewise<number>(binding, (x, y, z) => wrap(compute(x, y, z, type === "int")));
}

/** The names by which the bounds know where a function turns or jumps. */
const SHAPES: Readonly<Record<string, string>> = { abs: "fabs", frexpFraction: "frexp", frexpExponent: "frexp" };

export const BASIC_FUNCTIONS: PureBuiltins = {
  lookup,
  bounderOf: (overload) => lanewiseBounder(overload, lookup, SHAPES[overload.name] ?? overload.name),
};
