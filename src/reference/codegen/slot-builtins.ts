// The built-ins of both languages that have no error of their own, on `float`s in slots. They give the ranges of
// `bounds/lanewise.ts`, or false to leave it to that.
import { move, type Slot } from "../bounds/intervals.js";
import { isOrdinary } from "../compile/floats.js";
import { TO_INTEGRAL } from "../numerics/floats.js";
import { setUnbounded } from "./affine-slots.js";
import { maxError } from "./slot-arithmetic.js";
import { inheritHistory, isExactIn, isFusableIn, isUnbounded, setExact, setImage, setInexact } from "./slots.js";

/** The functions that round to a whole number, by their names in generated code. */
export const ROUNDINGS = new Map([
  ["floor", Math.floor],
  ["ceil", Math.ceil],
  ["trunc", Math.trunc],
  ["rint", TO_INTEGRAL.rte],
]);

/** For one of `ROUNDINGS`. */
export function stepwise(to: Slot, x: Slot, round: (value: number) => number): boolean {
  const low = round(x.low);
  if (!Object.is(low, round(x.high))) return false;
  setExact(to, low);
  return true;
}

export function absolute(to: Slot, x: Slot, cause: number): boolean {
  if (x.low > 0) move(to, x);
  else if (x.high < 0 && x.high > -Infinity) setImage(to, x, -x.value, -x.high, -x.low, 0, cause);
  else if (isExactIn(x) && !isFusableIn(x)) setExact(to, Math.abs(x.value));
  else return false;
  return true;
}

/** A built-in may flush such an end by itself, so its result is not the same value. */
function hasDenormalEnd({ low, high }: Slot): boolean {
  return !isOrdinary(low) || !isOrdinary(high);
}

/** The slot that is the greater or the lesser for every driver. */
function pick(x: Slot, y: Slot, isGreater: boolean): Slot | undefined {
  if (!(Math.abs(x.value) + Math.abs(y.value) < Infinity)) return undefined;
  if (hasDenormalEnd(x) || hasDenormalEnd(y)) return undefined;
  if (x.high < y.low) return isGreater ? y : x;
  if (y.high < x.low) return isGreater ? x : y;
  return isExactIn(x) && isExactIn(y) && Object.is(x.value, y.value) ? x : undefined;
}

export function extreme(to: Slot, x: Slot, y: Slot, isGreater: boolean): boolean {
  const picked = pick(x, y, isGreater);
  if (picked) {
    move(to, picked);
    return true;
  }
  const choose = isGreater ? Math.max : Math.min;
  const value = choose(x.value, y.value);
  // Zeros of both signs leave a choice.
  if (!Number.isFinite(value) || (x.value === 0 && y.value === 0) || !(x.low < y.high && y.low < x.high)) return false;
  const widest = maxError(y) > maxError(x) ? y : x;
  if (isUnbounded(widest)) setUnbounded(to, value, widest.cause);
  else {
    setInexact(to, value, choose(x.low, y.low) || -0, choose(x.high, y.high) || 0, widest.cause);
    to.product = widest.product;
    inheritHistory(to, [x, y]);
  }
  return true;
}

export function clamp(to: Slot, x: Slot, least: Slot, most: Slot): boolean {
  const picked = pick(x, least, true);
  const clamped = picked && least.high < most.low ? pick(picked, most, false) : undefined;
  if (clamped) move(to, clamped);
  return clamped !== undefined;
}
