// The floats of generated code in a bounds run. Each lies in a slot, which is made once and then overwritten.
import type { AffineForm } from "../bounds/affine.js";
import { type Inexact, isBounded } from "../bounds/inexact.js";
import { causeCode, causeOfCode, inexactOf, type Slot, setPartialSum } from "../bounds/intervals.js";
import { hasFactors } from "../bounds/regrouping.js";
import { formatOf } from "../numerics/floats.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import { type Cause, type Cell, Tainted } from "../runtime/values.js";
import { combined, NO_ERROR } from "./forms.js";

const clock = new Int32Array(1);
const NORMAL = formatOf("float").normal;

/** No value lives from one attempt to the next. */
export function resetClock(): void {
  clock[0] = 0;
}

export function tick(): number {
  return ++clock[0];
}

export function isExactIn(slot: Slot): boolean {
  return Object.is(slot.low, slot.high);
}

/** Only the `affine` style has such values. */
export function isUnbounded(slot: Slot): boolean {
  return slot.high - slot.low === Infinity;
}

export function isFusableIn(slot: Slot): boolean {
  return slot.fuseSite !== 0;
}

/** Whether the closures would have a mere number. */
export function isPlainIn(slot: Slot): boolean {
  return isExactIn(slot) && slot.fuseSite === 0 && slot.terms === 0;
}

/** Undefined if the value is exact. */
export function causeIn(run: Run, slot: Slot): Cause | undefined {
  return isExactIn(slot) ? undefined : causeOfCode(run, slot.cause, slot.product);
}

export function setExact(to: Slot, value: number): void {
  to.value = value;
  to.low = value;
  to.high = value;
  to.fuseSite = to.terms = 0;
}

/** Bails out where the range is not finite, or where flushing denormals would widen it. */
export function setRange(to: Slot, value: number, least: number, most: number): void {
  const low = least <= value && least !== 0 ? least : Math.min(least, value);
  const high = most >= value && most !== 0 ? most : Math.max(most, value);
  if (!(high - low < Infinity) || (low < NORMAL && low > 0) || (high > -NORMAL && high < 0)) throw BAILOUT;
  to.value = value;
  to.low = low;
  to.high = high;
  to.fuseSite = to.terms = 0;
  to.form = 0;
}

/** A value whose error is new, and shared with no other. `cause` is a `causeCode`. */
export function setInexact(to: Slot, value: number, low: number, high: number, cause: number): void {
  setRange(to, value, low, high);
  to.cause = cause;
  to.product = 0;
  to.excess = 0;
  to.oldest = to.newest = tick();
}

/** The same for the value, the least and the greatest that start at this index. They are normal, or all zero. */
export function setFromTable(to: Slot, table: Float64Array, index: number, cause: number): void {
  to.value = table[index];
  to.low = table[index + 1];
  to.high = table[index + 2];
  to.fuseSite = to.terms = to.product = to.excess = 0;
  to.form = 0;
  to.cause = cause;
  to.oldest = to.newest = tick();
}

export function width(slot: Slot): number {
  return slot.high - slot.low;
}

export function mayShareErrors(a: Slot, b: Slot): boolean {
  return a.newest >= b.oldest && b.newest >= a.oldest;
}

export function setUnrounded(to: Slot, site: number, a: number, b: number): void {
  to.fuseSite = site;
  to.fuseLow = Math.min(a, b);
  to.fuseHigh = Math.max(a, b);
}

/** Whether every driver orders the two as this run does. */
export function areOrdered(a: Slot, b: Slot): boolean {
  if (a.high < b.low || b.high < a.low) return true;
  return a.low === a.high && b.low === b.high;
}

/** The result of a function of one value, with the range given. `own` is the width that an exact argument would give. */
export function setImage(to: Slot, a: Slot, value: number, low: number, high: number, own: number, cause: number) {
  setInexact(to, value, low, high, cause);
  if (isExactIn(a)) return;
  if (width(to) > 2 * own) {
    to.cause = a.cause;
    to.product = a.product;
  }
  to.excess = Math.max(0, width(to) - own) * excessShare(a);
  to.oldest = a.oldest;
}

function excessShare(slot: Slot): number {
  return slot.excess > 0 ? Math.min(1, slot.excess / width(slot)) : 0;
}

/** Replaces the value in this run by another, which the range then holds too. */
export function setValue(slot: Slot, value: number): void {
  const { form, terms, value: before } = slot;
  setRange(slot, value, slot.low, slot.high);
  slot.terms = terms;
  if (form !== NO_ERROR && !isExactIn(slot)) slot.form = combined(1, form, 0, NO_ERROR, before - value);
}

export function cellIn(run: Run, slot: Slot, form?: AffineForm): Cell {
  if (isUnbounded(slot)) return new Tainted(slot.value, causeIn(run, slot) as Cause);
  return isPlainIn(slot) ? slot.value : inexactOf(run, slot, form);
}

/** Takes a result of the general code, made from the slots in `operands`. Without those, its history is not known. */
export function setCell(to: Slot, cell: Cell, operands?: readonly Slot[]): void {
  if (!isBounded(cell)) throw BAILOUT;
  if (typeof cell !== "object") {
    if (Math.abs(cell as number) < NORMAL && cell !== 0) throw BAILOUT;
    setExact(to, cell as number);
    return;
  }
  const { value, low, high, unrounded, cause, sum } = cell as Inexact;
  const { source } = cause;
  if (!source || source.flips || hasFactors(cell as Inexact)) throw BAILOUT;
  setInexact(to, value as number, low, high, causeCode(source.kind, source.site));
  to.product = source.product?.id ?? 0;
  if (unrounded) setUnrounded(to, (unrounded.contracts ? 1 : -1) * unrounded.site.id, unrounded.low, unrounded.high);
  if (sum) setPartialSum(to, sum);
  if (operands) inheritHistory(to, operands);
  else to.excess = width(to);
}

/** Estimates the excess of a result from its operands alone. */
export function inheritHistory(to: Slot, operands: readonly Slot[]): void {
  let share = 0;
  for (let index = 0; index < operands.length; index++) {
    const slot = operands[index];
    if (isExactIn(slot)) continue;
    share = Math.max(share, excessShare(slot));
    for (let other = 0; other < index; other++)
      if (!isExactIn(operands[other]) && mayShareErrors(slot, operands[other])) share = 1;
    to.oldest = Math.min(to.oldest, slot.oldest);
  }
  to.excess = width(to) * share;
}
