// The intervals of sums, on slots. They take most of a bounds run, so each finds its cause and its excess in line.
import { endOfSum } from "../bounds/arithmetic.js";
import { move, relaxedCode, type Slot } from "../bounds/intervals.js";
import { floatUlp, formatOf } from "../numerics/floats.js";
import { greater, keepUnrounded, sharedExcess } from "./slot-arithmetic.js";
import { mayShareErrors, setRange, setUnrounded, tick } from "./slots.js";

const NORMAL = formatOf("float").normal;

/** The exact sum, rounded once. */
function roundedSum(a: number, b: number, small: number): number {
  const total = a + b;
  const sum = total + small;
  const rounded = Math.fround(sum);
  // The mirror image is a `float` at a tie, and only there can what the sum has lost matter.
  const mirror = sum + (sum - rounded);
  const lost = Math.abs(small - (sum - total)) + Math.abs(a - (total - b)) + Math.abs(b - (total - a));
  return Math.abs(Math.fround(mirror) - mirror) < lost ? Math.fround(endOfSum(a, b, small, "float")) : rounded;
}

/** `to` may be `a`. `fusesAll` is true unless the sum is under `FP_CONTRACT OFF`. Another order may add `regrouping`. */
export function sum(
  to: Slot,
  a: Slot,
  b: Slot,
  sign: number,
  fusesAll: boolean,
  fusing: number,
  regrouping: number,
): boolean {
  const x = a.value;
  const y = sign * b.value;
  const value = Math.fround(x + y);
  if (!(Math.abs(value) < Infinity) || (sign < 0 && Object.is(x, -0))) return false;
  const lowA = a.low;
  const highA = a.high;
  const lowB = sign > 0 ? b.low : -b.high;
  const highB = sign > 0 ? b.high : -b.low;
  const siteA = a.fuseSite;
  const siteB = b.fuseSite;
  const isExactA = Object.is(lowA, highA);
  const isExactB = Object.is(lowB, highB);
  const areExact = isExactA && isExactB && regrouping === 0;
  if (siteB === 0 && siteA === 0 && areExact && (Math.abs(value) >= NORMAL || value === 0)) {
    to.value = to.low = to.high = value;
    to.fuseSite = to.terms = 0;
    return true;
  }
  // It leaves a sum of negative zeros as it is.
  let least = -0;
  let most = 0;
  let product = 0;
  if (siteA > 0 || (siteA < 0 && fusesAll)) {
    least = a.fuseLow;
    most = a.fuseHigh;
    product = Math.abs(siteA);
  }
  if (siteB > 0 || (siteB < 0 && fusesAll)) {
    const from = sign > 0 ? b.fuseLow : -b.fuseHigh;
    const upTo = sign > 0 ? b.fuseHigh : -b.fuseLow;
    if (product === 0 || upTo - from > most - least) product = Math.abs(siteB);
    least += from;
    most += upTo;
  }
  if (product !== 0 || !areExact) {
    const first = isExactA ? -1 : greater(x - lowA, highA - x);
    const second = isExactB ? -1 : greater(y - lowB, highB - y);
    const isOwn = first < most - least + regrouping && second < most - least + regrouping;
    const largest = first >= second ? a : b;
    to.cause = isOwn ? fusing : largest.cause;
    to.product = isOwn ? product : largest.product;
    if (isOwn && regrouping > most - least) {
      to.cause = relaxedCode(fusing);
      to.product = 0;
    }
    const now = tick();
    let excess = first < 0 ? 0 : a.excess;
    let oldest = first < 0 ? now : a.oldest;
    if (second >= 0) {
      excess += b.excess;
      if (first >= 0 && mayShareErrors(a, b)) excess = sharedExcess(excess, highA - lowA, highB - lowB);
      if (b.oldest < oldest) oldest = b.oldest;
    }
    to.excess = excess;
    to.oldest = oldest;
    to.newest = now;
  }
  setRange(to, value, roundedSum(lowA, lowB, least - regrouping), roundedSum(highA, highB, most + regrouping));
  if (lowB === 0 && highB === 0) setUnrounded(to, siteA, a.fuseLow, a.fuseHigh);
  else if (lowA === 0 && highA === 0) keepUnrounded(to, b, sign);
  return true;
}

/**
 * `total + sign * a * b`, for the commonest operands: a factor is exact, and nothing is fusable. It takes half the time
 * of `product` and `sum`. `to` may be `total`. The sum is not under `FP_CONTRACT OFF` or relaxed math.
 */
export function addProduct(
  to: Slot,
  total: Slot,
  a: Slot,
  b: Slot,
  sign: number,
  site: number,
  fusing: number,
): boolean {
  const scaled = b.low === b.high ? a : b;
  const other = scaled === a ? b : a;
  if (other.low !== other.high) return false;
  const factor = sign * other.value;
  const { value: x, low: lowX, high: highX } = total;
  const lowExact = scaled.low * factor;
  const highExact = scaled.high * factor;
  if (lowExact === 0 && highExact === 0) {
    // A zero of either sign changes nothing but a negative zero.
    const mayBeNegativeZero = x === 0 ? 1 / x < 0 || 1 / lowX === -Infinity : lowX === 0 || highX === 0;
    if (mayBeNegativeZero || Number.isNaN(x)) return false;
    if (to !== total) move(to, total);
    return true;
  }
  if ((total.fuseSite | a.fuseSite | b.fuseSite) !== 0 || (lowX === 0 && highX === 0)) return false;
  const y = Math.fround(scaled.value * factor);
  const lowY = Math.fround(factor > 0 ? lowExact : highExact);
  const highY = Math.fround(factor > 0 ? highExact : lowExact);
  const isExactX = lowX === highX;
  const isExactY = lowExact === highExact;
  const most = isExactY ? greater(lowExact - y, 0) : floatUlp(Math.max(-lowY, highY)) / 2;
  const least = isExactY ? lowExact - y - most : -most;
  const low = roundedSum(lowX, lowY, least);
  const high = roundedSum(highX, highY, most);
  const areNormal = Math.abs(lowY) >= NORMAL && Math.abs(highY) >= NORMAL && Math.abs(low) >= NORMAL;
  if (!(areNormal && Math.abs(high) >= NORMAL && high - low < Infinity)) return false;
  const first = isExactX ? -1 : greater(x - lowX, highX - x);
  const second = lowY === highY ? -1 : greater(y - lowY, highY - y);
  const isOwn = first < most - least && second < most - least;
  const largest = first >= second ? total : scaled;
  to.cause = isOwn ? fusing : largest.cause;
  to.product = isOwn ? site : largest.product;
  const now = tick();
  let excess = isExactX ? 0 : total.excess;
  let oldest = isExactX ? now : total.oldest;
  if (second >= 0) {
    excess += scaled.excess * Math.abs(factor);
    if (!isExactX && mayShareErrors(total, scaled)) excess = sharedExcess(excess, highX - lowX, highY - lowY);
    if (scaled.oldest < oldest) oldest = scaled.oldest;
  }
  to.excess = excess;
  to.oldest = oldest;
  to.newest = now;
  to.value = Math.fround(x + y);
  to.low = low;
  to.high = high;
  to.fuseSite = to.terms = 0;
  return true;
}
