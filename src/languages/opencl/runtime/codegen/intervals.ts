// The common built-ins with an error, on `float`s in slots. They give the ranges of `bounds/lanewise.ts`, or false to leave it to that.

import { rangeAcross } from "../../../../reference/bounds/extremes.js";
import type { Slot } from "../../../../reference/bounds/intervals.js";
import { formOf, setForm, setUnbounded } from "../../../../reference/codegen/affine-slots.js";
import { addError, combined, NO_ERROR } from "../../../../reference/codegen/forms.js";
import { magnitude, makeFusable } from "../../../../reference/codegen/slot-arithmetic.js";
import type { SlotOperations } from "../../../../reference/codegen/slot-operations.js";
import {
  isExactIn,
  isFusableIn,
  isUnbounded,
  setExact,
  setImage,
  setInexact,
  setValue,
  width,
} from "../../../../reference/codegen/slots.js";
import { floatUlp, fusedMultiplyAdd } from "../../../../reference/numerics/floats.js";
import { MIX_ERROR } from "../pure/math.js";
import type { SpecifiedFunction } from "../pure/transcendental.js";

/** Far from the denormals and from overflow. */
function isModerate(value: number): boolean {
  return Math.abs(value) > 2 ** -120 && Math.abs(value) < 2 ** 120;
}

/** For arguments whose errors are small beside the allowance, and a weight that is exact. */
export function mix(to: Slot, x: Slot, y: Slot, weight: Slot, site: number, cause: number): boolean {
  const { value: share } = weight;
  if (!(share >= 0 && share <= 1 && isExactIn(weight) && magnitude(x) + magnitude(y) < 2048)) return false;
  if (width(x) + width(y) > MIX_ERROR / 2) return false;
  const low = furthest(x.low + (y.low - x.low) * share, MIX_ERROR, -1);
  const high = furthest(x.high + (y.high - x.high) * share, MIX_ERROR, 1);
  setInexact(to, Math.fround(x.value + (y.value - x.value) * share), low, high, cause);
  makeFusable(to, site, 0);
  return true;
}

/** `mad`, or `fma`. `scratch` is a spare slot. */
export function multiplyAdd(
  to: Slot,
  x: Slot,
  y: Slot,
  z: Slot,
  scratch: Slot,
  multiply: SlotOperations["product"],
  add: SlotOperations["sum"],
  isFused: boolean,
  isRelaxed: boolean,
  site: number,
  fusing: number,
  accuracy: number,
): boolean {
  const a = x.value;
  const b = y.value;
  const c = z.value;
  const isSum = !isFused || Math.abs(a) === 1 || Math.abs(b) === 1;
  const fuses = isSum && (isFusableIn(x) || isFusableIn(y) || isFusableIn(z));
  if (isUnbounded(x) || isUnbounded(y) || isUnbounded(z)) return false;
  if (isRelaxed || fuses || !isExactIn(x) || !isExactIn(y) || !isExactIn(z)) {
    if (!multiply(scratch, x, y, site, accuracy, 0) || !add(to, scratch, z, 1, true, fusing, 0)) return false;
    if (isFused) setValue(to, fusedMultiplyAdd(a, b, c, "float"));
    to.fuseSite = 0;
    return true;
  }
  if (a * b !== 0 && !isModerate(a * b)) return false;
  const fused = fusedMultiplyAdd(a, b, c, "float");
  const value = isFused ? fused : Math.fround(Math.fround(a * b) + c);
  if (!(isModerate(fused) && isModerate(value)) && !(fused === 0 && Object.is(fused, value))) return false;
  if (value === fused) setExact(to, value);
  else {
    setInexact(to, value, Math.min(value, fused), Math.max(value, fused), fusing);
    makeFusable(to, site, 0);
  }
  return true;
}

/** The `float` that is furthest from `exact` in this direction, and at most `error` away. */
export function furthest(exact: number, error: number, direction: number): number {
  const far = Math.fround(exact + direction * error);
  if (Math.abs(far - exact) <= error) return far;
  // The steps are of two sizes at a power of two.
  return far - direction * floatUlp(Math.abs(far - direction * Math.abs(far) * 2 ** -30));
}

/** The same for an error in ULPs. */
export function furthestInUlps(exact: number, ulps: number, direction: number): number {
  return furthest(exact, ulps * floatUlp(Math.abs(exact)), direction);
}

/** How far a result may be from `exact`. NaN for one that is prescribed, has no bound or is not moderate. */
function allowedError({ allowanceAt, isPrescribed }: SpecifiedFunction, x: number, y: number, exact: number): number {
  const allowance = isPrescribed(x, y) || !isModerate(exact) ? undefined : allowanceAt(x, y);
  if (allowance === undefined) return NaN;
  return Math.max((allowance.ulps ?? 0) * floatUlp(Math.abs(exact)), allowance.absolute ?? 0);
}

/** For an exact `y`, which is zero if the function has one argument. */
export function approximate(
  to: Slot,
  x: Slot,
  y: Slot,
  builtin: SpecifiedFunction,
  site: number,
  cause: number,
): boolean {
  const { compute, pieceOf } = builtin;
  const { low, high } = x;
  if (!isExactIn(y) || (low !== high && !((low > 0 || high < 0) && pieceOf(low) === pieceOf(high)))) return false;
  if (low === 0 && !isExactIn(x)) return false;
  const exact = compute(x.value, y.value, 0, "float");
  const atLow = low === high ? exact : compute(low, y.value, 0, "float");
  const atHigh = low === high ? exact : compute(high, y.value, 0, "float");
  const lowError = allowedError(builtin, low, y.value, atLow);
  const highError = low === high ? lowError : allowedError(builtin, high, y.value, atHigh);
  if (Number.isNaN(lowError + highError)) return false;
  const least = furthest(atLow, lowError, -1);
  const most = furthest(atLow, lowError, 1);
  const first = [least, most] as const;
  const last = [furthest(atHigh, highError, -1), furthest(atHigh, highError, 1)] as const;
  const { 0: from, 1: upTo } = low === high ? first : rangeAcross([first, last], "float");
  setImage(to, x, Math.fround(exact), from, upTo, most - least, cause);
  makeFusable(to, site, 0);
  return true;
}

/** The same in the `affine` style. The chord is off by at most twice what it is off in the middle. */
export function approximateAffine(
  to: Slot,
  x: Slot,
  y: Slot,
  builtin: SpecifiedFunction,
  site: number,
  cause: number,
): boolean {
  const { compute } = builtin;
  const { low, high } = x;
  if (isUnbounded(x)) {
    const value = Math.fround(compute(x.value, y.value, 0, "float"));
    if (!Number.isFinite(value)) return false;
    setUnbounded(to, value, x.cause);
  } else if (!approximate(to, x, y, builtin, site, cause)) return false;
  else if (low !== high) {
    const first = compute(low, y.value, 0, "float");
    const last = compute(high, y.value, 0, "float");
    const slope = (last - first) / (high - low);
    const bend = 2 * Math.abs(compute(low / 2 + high / 2, y.value, 0, "float") - (first / 2 + last / 2));
    const size = magnitude(to);
    const own = Math.max(allowedError(builtin, low, y.value, size), allowedError(builtin, high, y.value, size));
    const form = combined(slope, formOf(x), 0, NO_ERROR, first - to.value + slope * (x.value - low));
    setForm(to, addError(form, bend + own + floatUlp(size)));
  }
  return true;
}
