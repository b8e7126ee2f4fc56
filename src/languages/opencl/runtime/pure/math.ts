// The other math built-ins (section 6.15.2), and the common ones (6.15.4).
import type { Lane, ScalarName } from "../../../../ir/types.js";
import { hasSignBit } from "../../../../reference/builtins/bits.js";
import {
  approximate,
  type Binding,
  floatwise,
  flush,
  type LaneContext,
  type LaneFunction,
  lanewise,
  type Makers,
  makersOf,
  outsideDomain,
  type PureBuiltin,
} from "../../../../reference/builtins/lanewise.js";
import { INTEGERS } from "../../../../reference/numerics/convert.js";
import {
  copySign,
  exponentOf,
  fusedMultiplyAdd,
  isPowerOfTwo,
  nextAfter,
  roundTo,
  scale,
  TO_INTEGRAL,
  ulpOf,
} from "../../../../reference/numerics/floats.js";
import { fromLanes } from "../../../../reference/vectors.js";
import { regroupable } from "./regrouping.js";
import { logb, remquo, signOfGamma } from "./special.js";
import { roundedFunction } from "./transcendental.js";

const INT_MAX = Number(INTEGERS.int.max);
const INT_MIN = Number(INTEGERS.int.min);

/** Of zeros with different signs, drivers give either. */
function extreme(pick: (x: number, y: number) => number, x: number, y: number, { model }: LaneContext): number {
  if (Number.isNaN(x)) return y;
  if (Number.isNaN(y)) return x;
  return x === y && !Object.is(x, y) ? model.either(x, y) : pick(x, y);
}

function byMagnitude(pick: (x: number, y: number) => number): LaneFunction<number> {
  return (x, y, _, context) => {
    if (!(Math.abs(x) < Math.abs(y) || Math.abs(x) > Math.abs(y))) return extreme(pick, x, y, context);
    return pick(Math.abs(x), Math.abs(y)) === Math.abs(x) ? x : y;
  };
}

function ofFinite(name: "min" | "max"): LaneFunction<number> {
  return (x, y, _, context) => {
    if (!Number.isFinite(x) || !Number.isFinite(y)) {
      outsideDomain(context, name, [x, y], `an argument is not finite; f${name} allows that`);
    }
    return extreme(Math[name], x, y, context);
  };
}

function ilogb(x: number, _y: number, _z: number, { model, lane }: LaneContext): number {
  // FP_ILOGB0 and FP_ILOGBNAN may have other values on a driver.
  if (x === 0 || Number.isNaN(x)) return model.unbounded(x === 0 ? INT_MIN : INT_MAX, lane, "int");
  return Math.min(logb(x), INT_MAX);
}

function clamp(x: number, min: number, max: number, context: LaneContext): number {
  if (min > max) outsideDomain(context, "clamp", [x, min, max], "the bounds are reversed");
  return extreme(Math.min, extreme(Math.max, x, min, context), max, context);
}

const EXACT: Readonly<Record<string, LaneFunction<number>>> = {
  ceil: Math.ceil,
  clamp,
  copysign: (x, y, _, context) => (hasSignBit(y, context.model) ? -Math.abs(x) : Math.abs(x)),
  fabs: Math.abs,
  floor: Math.floor,
  fmax: (x, y, _, context) => extreme(Math.max, x, y, context),
  fmin: (x, y, _, context) => extreme(Math.min, x, y, context),
  ilogb,
  logb,
  max: ofFinite("max"),
  maxmag: byMagnitude(Math.max),
  min: ofFinite("min"),
  minmag: byMagnitude(Math.min),
  rint: TO_INTEGRAL.rte,
  round: (x) => copySign(Math.round(Math.abs(x)), x),
  sign: (x) => (Number.isNaN(x) ? 0 : Math.sign(x)),
  step: (edge, x) => (x < edge ? 0 : 1),
  trunc: Math.trunc,
};

/** `mad`, `mix` and `smoothstep` have an error bound only for floats in the full profile. */
function isBounded(type: ScalarName, { model }: LaneContext): boolean {
  return type === "float" && !model.floatMode.embedded;
}

export const MIX_ERROR = 1e-3;
/** Between closer edges, a flushed difference takes `smoothstep` beyond its allowance. */
const LEAST_EDGE_GAP = 2 ** -106;

/** Whether no step of `x - y * n` rounds, and a rounded quotient gives the right `n`. */
function hasExactFormula(x: number, y: number, type: ScalarName): boolean {
  const quotient = Math.abs(x / y);
  if (quotient < 0.25) return true;
  if (isPowerOfTwo(y)) return Number.isFinite(roundTo(quotient, type));
  return Number.isInteger(4 * x) && Number.isInteger(4 * y) && ulpOf(x, type) <= 1 / 16;
}

/** A coarse remainder is `x` less a multiple of `y`, which is another one if the quotient may round across a step. */
function remainderOf(exact: (x: number, y: number) => number, type: ScalarName): LaneFunction<number> {
  return (x, y, _, context) => {
    const value = exact(x, y);
    if (!context.model.floatMode.coarseBuiltins || hasExactFormula(x, y, type)) return value;
    const absolute = 4 * ulpOf(x, type);
    const isSteady = [-absolute, absolute].every((error) => Math.abs(exact(x + error, y) - value) <= 2 * absolute);
    return approximate(value, isSteady && 8 * absolute < Math.abs(y) ? { absolute } : undefined, type, context);
  };
}

const BY_TYPE: Readonly<Record<string, (type: ScalarName) => LaneFunction<number>>> = {
  fmod: (type) => remainderOf((x, y) => x % y, type),
  remainder: (type) => remainderOf((x, y) => remquo(x, y)[0], type),
  nextafter: (type) => (x, y, _, context) => {
    const next = nextAfter(x, y, type);
    // A device without subnormals may step from zero to the least normal value.
    return x === 0 && next !== 0 && type !== "double" ? context.model.either(next, next / ulpOf(1, type)) : next;
  },
  mad: (type) =>
    regroupable(type, (x, y, z, context) => {
      const unfused = roundTo(flush(roundTo(x * y, type), type, context.model) + z, type);
      if (!isBounded(type, context)) return approximate(unfused, undefined, type, context);
      const fused = fusedMultiplyAdd(x, y, z, type);
      return Object.is(unfused, fused) ? fused : context.model.either(unfused, fused);
    }),
  mix: (type) => (x, y, weight, context) => {
    if (!(weight >= 0 && weight <= 1)) outsideDomain(context, "mix", [x, y, weight], "the weight is outside 0 to 1");
    // For large operands, the defining formula itself is further off than the stated bound.
    const absolute = Math.max(MIX_ERROR, 3 * ulpOf(Math.max(Math.abs(x), Math.abs(y)), type));
    const bounded = isBounded(type, context) && Number.isFinite(roundTo(y - x, type));
    return approximate(x + (y - x) * weight, bounded ? { absolute } : undefined, type, context);
  },
  smoothstep: (type) => (from, to, x, context) => {
    if (!(from < to) || Number.isNaN(x)) {
      outsideDomain(context, "smoothstep", [from, to, x], "the edges are not in order, or an argument is NaN");
    }
    const t = Math.min(Math.max((x - from) / (to - from), 0), 1);
    const bounded = isBounded(type, context) && Number.isFinite(roundTo(to - from, type)) && to - from > LEAST_EDGE_GAP;
    return approximate(t * t * (3 - 2 * t), bounded ? { absolute: 1e-5 } : undefined, type, context);
  },
};

/** Gives the result, and what goes through the pointer. */
type PairFunction = (x: number, y: number, context: LaneContext) => readonly [number, number];

const PAIRS: Readonly<Record<string, (type: ScalarName) => PairFunction>> = {
  fract:
    (type) =>
    (x, _, { model }) => {
      if (x === 0 || Math.abs(x) === Infinity) return [copySign(0, x), x];
      const difference = roundTo(x - Math.floor(x), type);
      const fraction = Math.min(difference, nextAfter(1, 0, type));
      return [model.floatMode.coarseBuiltins ? model.either(fraction, difference) : fraction, Math.floor(x)];
    },
  frexp: () => (x) => (x === 0 || !Number.isFinite(x) ? [x, 0] : [scale(x, -exponentOf(x) - 1), exponentOf(x) + 1]),
  lgamma_r: (type) => {
    const lgamma = roundedFunction("lgamma", type);
    return (x, _, context) => [lgamma(x, 0, 0, context), signOfGamma(x)];
  },
  modf: () => (x) => [copySign(Math.abs(x) === Infinity ? 0 : x % 1, x), Math.trunc(x)],
  remquo: () => remquo,
  sincos: (type) => {
    const [sin, cos] = [roundedFunction("sin", type), roundedFunction("cos", type)];
    return (x, _, context) => [sin(x, 0, 0, context), cos(x, 0, 0, context)];
  },
};

function storing(binding: Binding, compute: PairFunction): PureBuiltin {
  let stored: Lane[] = [];
  const { call } = floatwise(binding, (x, y, _, context) => {
    const [result, second] = compute(x, y, context);
    stored.push(second);
    return result;
  });
  return {
    lanewise: true,
    call(args, model, store) {
      stored = [];
      const result = call(args, model, store);
      store(fromLanes(stored));
      return result;
    },
  };
}

export const MATH_BUILTINS: Makers = {
  ...makersOf(EXACT, (binding, compute) => floatwise(binding, compute)),
  ...makersOf(BY_TYPE, (binding, make) => floatwise(binding, make(binding.type))),
  ...makersOf(PAIRS, (binding, make) => storing(binding, make(binding.type))),
  nan: (binding) => lanewise(binding, () => NaN),
};
