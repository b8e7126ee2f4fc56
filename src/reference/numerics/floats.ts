// The three floating-point formats, and exact rounding to them. A JavaScript number holds a value of any of them.
import { f16round } from "@petamoriken/float16";
import type { ScalarName } from "../../ir/types.js";

/** To nearest even, toward zero, toward positive and toward negative infinity. */
export type Rounding = "rte" | "rtz" | "rtp" | "rtn";

interface FloatFormat {
  /** Bits of significand, with the hidden one. */
  readonly precision: number;
  /** The least normal value, as an exponent and as itself. */
  readonly minExponent: number;
  readonly normal: number;
  readonly max: number;
  readonly round: (exact: number) => number;
}

const [FLT_MAX, DBL_MAX] = [3.4028234663852886e38, Number.MAX_VALUE];
const HALF: FloatFormat = { precision: 11, minExponent: -14, normal: 2 ** -14, max: 65504, round: f16round };
const FLOAT: FloatFormat = { precision: 24, minExponent: -126, normal: 2 ** -126, max: FLT_MAX, round: Math.fround };
const DOUBLE: FloatFormat = { precision: 53, minExponent: -1022, normal: 2 ** -1022, max: DBL_MAX, round: (x) => x };

export function formatOf(type: ScalarName): FloatFormat {
  if (type === "float") return FLOAT;
  return type === "half" ? HALF : DOUBLE;
}

const scratch = new DataView(new ArrayBuffer(8));

/** From that of the least denormal on. They are made by doubling, since `**` is not promised to be exact. */
const POWERS = new Float64Array(1074 + 1024);
for (let at = 0, power = Number.MIN_VALUE; at < POWERS.length; at++, power *= 2) POWERS[at] = power;

/** Two to an integer power. */
export function powerOfTwo(exponent: number): number {
  if (exponent > 1023) return Infinity;
  return exponent >= -1074 ? POWERS[exponent + 1074] : 0;
}

/** The floor of log2 |value|, for a finite value other than zero. */
export function exponentOf(value: number): number {
  scratch.setFloat64(0, value);
  const biased = (scratch.getUint16(0) >> 4) & 0x7ff;
  return biased === 0 && value !== 0 ? exponentOf(value * powerOfTwo(64)) - 64 : biased - 1023;
}

/** value × 2^exponent, rounded once. */
export function scale(value: number, exponent: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const own = exponentOf(value);
  const significand = value / powerOfTwo(own);
  const total = own + exponent;
  return total < -1022 ? significand * powerOfTwo(total + 1022) * powerOfTwo(-1022) : significand * powerOfTwo(total);
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

export function copySign(magnitude: number, sign: number): number {
  return isNegative(sign) ? -Math.abs(magnitude) : Math.abs(magnitude);
}

/** Of either sign. */
export function isPowerOfTwo(value: number): boolean {
  return Math.abs(value) === powerOfTwo(exponentOf(value));
}

export function isSubnormal(value: number, type: ScalarName): boolean {
  return value !== 0 && Math.abs(value) < formatOf(type).normal;
}

export function roundTo(exact: number, type: ScalarName): number {
  return type === "float" ? Math.fround(exact) : formatOf(type).round(exact);
}

/** The distance from the type's value at or below |value| to the next one up. */
export function ulpOf(value: number, type: ScalarName): number {
  const { precision, minExponent, max } = formatOf(type);
  const exponent = exponentOf(Math.abs(value) <= max ? value : max);
  return powerOfTwo(Math.max(exponent, minExponent) - precision + 1);
}

/** Errors are kept in doubles, so those of a tiny double are themselves denormal. This covers their rounding. */
export function underflowErrorAt(value: number, type: ScalarName): number {
  return type === "double" && Math.abs(value) < 2 ** -960 ? 4 * Number.MIN_VALUE : 0;
}

const single = new Float32Array(1);
const singleBits = new Int32Array(single.buffer);

/** The greatest power of two that is not above the size of a `float`. */
export function binade(value: number): number {
  single[0] = value;
  singleBits[0] &= 0x7f800000;
  return single[0];
}

/** A faster `ulpOf`, for a finite size. */
export function floatUlp(size: number): number {
  const power = binade(size);
  return Math.max(power > size ? power / 2 : power, FLOAT.normal) * 2 ** -23;
}

function roundHalfEven(value: number): number {
  const up = Math.round(value);
  return up - value === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

export const TO_INTEGRAL: Readonly<Record<Rounding, (value: number) => number>> = {
  rte: roundHalfEven,
  rtz: Math.trunc,
  rtp: Math.ceil,
  rtn: Math.floor,
};

export function roundDirected(exact: number, type: ScalarName, rounding: Rounding): number {
  const { max, round } = formatOf(type);
  const nearest = round(exact);
  if (rounding === "rte" || nearest === exact || Number.isNaN(exact)) return nearest;
  const outward = rounding === (exact < 0 ? "rtn" : "rtp");
  if (Math.abs(exact) > max) return copySign(outward ? Infinity : max, exact);
  const step = ulpOf(exact, type);
  return copySign((Math.floor(Math.abs(exact) / step) + (outward && exact % step !== 0 ? 1 : 0)) * step, exact);
}

/** significand × 2^exponent, with no limit on either. */
interface Dyadic {
  readonly significand: bigint;
  readonly exponent: number;
}

export function toDyadic(finite: number): Dyadic {
  const step = ulpOf(finite, "double");
  return { significand: BigInt(finite / step), exponent: exponentOf(step) };
}

/** numerator / denominator, both positive, to the nearest integer; a tie goes to the even one. */
export function divideHalfEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twiceRest = 2n * (numerator % denominator);
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

export function roundDyadic({ significand, exponent }: Dyadic, type: ScalarName, rounding: Rounding): number {
  const { precision, minExponent } = formatOf(type);
  const negative = significand < 0n;
  const magnitude = negative ? -significand : significand;
  const dropped = Math.max(0, magnitude.toString(2).length - precision, minExponent - precision + 1 - exponent);
  const unit = 1n << BigInt(dropped);
  const bias = rounding === (negative ? "rtn" : "rtp") ? unit - 1n : 0n;
  const kept = rounding === "rte" ? divideHalfEven(magnitude, unit) : (magnitude + bias) / unit;
  return roundDirected(scale(negative ? -Number(kept) : Number(kept), exponent + dropped), type, rounding);
}

/** The next value of the type after `from`, in the direction of `toward`. */
export function nextAfter(from: number, toward: number, type: ScalarName): number {
  if (Number.isNaN(from) || Number.isNaN(toward)) return NaN;
  if (from === toward) return toward;
  const { max, round } = formatOf(type);
  if (from === 0) return copySign(ulpOf(0, type), toward);
  const magnitude = Math.abs(from);
  if (magnitude === Infinity) return copySign(max, from);
  const step = ulpOf(magnitude, type);
  const outward = from < toward === from > 0;
  return copySign(outward ? round(magnitude + step) : magnitude - ulpOf(magnitude - step, type), from);
}

/** a + b, where an inexact sum goes to the neighbour with an odd significand. A narrower rounding of it is then right. */
export function addToOdd(a: number, b: number): number {
  const sum = a + b;
  const error = sumError(a, b, sum);
  if (error === 0 || !Number.isFinite(sum)) return sum;
  scratch.setFloat64(0, sum);
  return scratch.getUint8(7) & 1 ? sum : nextAfter(sum, error * Infinity, "double");
}

/** What `sum`, the rounded `a + b`, lacks. */
export function sumError(a: number, b: number, sum: number): number {
  const partOfB = sum - a;
  return a - (sum - partOfB) + (b - partOfB);
}

function upperHalf(value: number): number {
  const spread = value * 134217729;
  return spread - (spread - value);
}

/** Whether products of such values, and their rounding errors, neither overflow nor underflow. */
function isModerate(value: number): boolean {
  return Math.abs(value) > 1e-100 && Math.abs(value) < 1e100;
}

function fuseDoubles(a: number, b: number, c: number): number {
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (c === 0) return a * b;
  if (!Number.isFinite(c)) return c;
  if (isModerate(a) && isModerate(b) && isModerate(c)) {
    // Dekker's exact product, then Boldo and Melquiond's sum of three.
    const product = a * b;
    const highA = upperHalf(a);
    const highB = upperHalf(b);
    const error = highA * highB - product + highA * (b - highB) + (a - highA) * highB + (a - highA) * (b - highB);
    const sum = product + c;
    return sum + addToOdd(sumError(product, c, sum), error);
  }
  const [x, y, z] = [toDyadic(a), toDyadic(b), toDyadic(c)];
  const exponent = Math.min(x.exponent + y.exponent, z.exponent);
  const product = (x.significand * y.significand) << BigInt(x.exponent + y.exponent - exponent);
  const significand = product + (z.significand << BigInt(z.exponent - exponent));
  return roundDyadic({ significand, exponent }, "double", "rte");
}

/** a × b + c with one rounding. */
export function fusedMultiplyAdd(a: number, b: number, c: number, type: ScalarName): number {
  return type === "double" ? fuseDoubles(a, b, c) : roundTo(addToOdd(a * b, c), type);
}
