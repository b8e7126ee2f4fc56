// Conversions of one lane between scalar types (section 6.4).
import { LANES } from "../../ir/lanes.js";
import { type Lane, SCALARS, type ScalarName } from "../../ir/types.js";
import { formatOf, nextAfter, powerOfTwo, type Rounding, roundDirected, roundDyadic, TO_INTEGRAL } from "./floats.js";

interface ConversionMode {
  /** By default toward zero for an integer result, and to nearest for a floating one. */
  readonly rounding?: Rounding;
  readonly saturate?: boolean;
}

interface IntegerFormat {
  readonly bits: number;
  readonly signed: boolean;
  readonly min: Lane;
  readonly max: Lane;
  /** The least value and one more than the greatest, which a number holds exactly. */
  readonly from: number;
  readonly below: number;
}

function integerFormat(type: ScalarName): IntegerFormat {
  const bits = SCALARS[type].bytes * 8;
  const signed = SCALARS[type].class === "signed";
  const below = powerOfTwo(signed ? bits - 1 : bits);
  const from = signed ? -below : 0;
  const [min, max] = bits === 64 ? [BigInt(from), BigInt(below) - 1n] : [from, below - 1];
  return { bits, signed, min, max, from, below };
}

export const INTEGERS = Object.fromEntries(
  (Object.keys(SCALARS) as ScalarName[]).map((type) => [type, integerFormat(type)]),
) as Readonly<Record<ScalarName, IntegerFormat>>;

/** Takes any whole value, as a number or a bigint, modulo the width of the type. */
export function wrapperOf(type: ScalarName): (whole: Lane) => Lane {
  const { bits, signed } = INTEGERS[type];
  if (bits === 64) return signed ? (x) => BigInt.asIntN(64, BigInt(x)) : (x) => BigInt.asUintN(64, BigInt(x));
  const unusedBits = 32 - bits;
  const low = (x: Lane): number => (typeof x === "number" ? x : Number(BigInt.asIntN(32, x)));
  return signed ? (x) => (low(x) << unusedBits) >> unusedBits : (x) => (low(x) << unusedBits) >>> unusedBits;
}

/** Takes any whole value or infinity to the nearest value of the type, and NaN to 0. */
export function saturatorOf(type: ScalarName): (whole: Lane) => Lane {
  const { min, max } = INTEGERS[type];
  const wrap = wrapperOf(type);
  return (x) => {
    if (x <= min) return min;
    return x >= max ? max : wrap(Number.isNaN(x) ? 0 : x);
  };
}

function toFloat(from: ScalarName, to: ScalarName, rounding: Rounding): (value: Lane) => number {
  const { round } = formatOf(to);
  const narrow = rounding === "rte" ? round : (x: number) => roundDirected(x, to, rounding);
  if (from !== "long" && from !== "ulong") return narrow as (value: Lane) => number;
  return (x) =>
    Number.isSafeInteger(Number(x))
      ? narrow(Number(x))
      : roundDyadic({ significand: BigInt(x), exponent: 0 }, to, rounding);
}

/** The conversion as a function, for a hot path. A float that does not fit an integer type saturates. */
export function converterOf(from: ScalarName, to: ScalarName, mode: ConversionMode = {}): (value: Lane) => Lane {
  if (to === "bool") return (x) => (Number(x) === 0 ? 0 : 1);
  if (SCALARS[to].class === "float") return toFloat(from, to, mode.rounding ?? "rte");
  if (SCALARS[from].class !== "float") return mode.saturate ? saturatorOf(to) : wrapperOf(to);
  const toIntegral = TO_INTEGRAL[mode.rounding ?? "rtz"];
  const saturate = saturatorOf(to);
  return (x) => saturate(toIntegral(x as number));
}

/** The nearest value of the floating type that the integer type can hold, but for its fraction. */
export function clampedTo(to: ScalarName, value: number, from: ScalarName): number {
  const { from: least, below } = INTEGERS[to];
  return value < below ? Math.max(value, least) : nextAfter(below, 0, from);
}

/** Whether a float, once rounded to a whole number, is a value of the integer type. */
export function fitsInteger(value: number, to: ScalarName, rounding: Rounding = "rtz"): boolean {
  const whole = TO_INTEGRAL[rounding](value);
  return to === "bool" || (whole >= INTEGERS[to].from && whole < INTEGERS[to].below);
}

const scratch = new DataView(new ArrayBuffer(2));

export function toHalfBits(value: number, rounding: Rounding = "rte"): number {
  LANES.half.write(scratch, 0, roundDirected(value, "half", rounding));
  return scratch.getUint16(0, true);
}

export function fromHalfBits(bits: number): number {
  scratch.setUint16(0, bits, true);
  return Number(LANES.half.read(scratch, 0));
}
