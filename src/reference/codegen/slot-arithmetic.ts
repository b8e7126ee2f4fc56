// The interval part of `bounds/arithmetic.ts`, on slots, for `float`. Sums are in `slot-sums.ts`.
import { move, Slot } from "../bounds/intervals.js";
import type { Operator } from "../compile/operators.js";
import { binade, floatUlp, formatOf } from "../numerics/floats.js";
import type { Run } from "../runtime/run.js";
import type { Cell } from "../runtime/values.js";
import { cellIn, isExactIn, mayShareErrors, setCell, setRange, setUnrounded, tick, width } from "./slots.js";

const NORMAL = formatOf("float").normal;

/** It has no branch, which a processor would guess wrong half of the time. */
export function greater(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) * 0.5;
}

export function maxError(slot: Slot): number {
  const value = slot.value;
  return Math.max(value - slot.low, slot.high - value);
}

export function magnitude(slot: Slot): number {
  return Math.max(-slot.low, slot.high);
}

/** Two errors of these widths may cancel, as far as the smaller goes. */
export function sharedExcess(carried: number, first: number, second: number): number {
  return Math.min(carried + 2 * Math.min(first, second), first + second);
}

/**
 * Gives a result the cause and the history of its operands' errors, which have the weights `x` and `y` in it, or -1 if
 * the operand is exact. `own` is the size of the operation's own error, and `cause` is its source.
 */
function inherit(to: Slot, a: Slot, x: number, b: Slot, y: number, own: number, cause: number): void {
  const now = tick();
  const first = x < 0 ? -1 : x * maxError(a);
  const second = y < 0 ? -1 : y * maxError(b);
  const isOwn = first < own && second < own;
  const largest = first >= second ? a : b;
  to.cause = isOwn ? cause : largest.cause;
  to.product = isOwn ? 0 : largest.product;
  let excess = (x < 0 ? 0 : x * a.excess) + (y < 0 ? 0 : y * b.excess);
  if (x >= 0 && y >= 0 && mayShareErrors(a, b)) excess = sharedExcess(excess, x * width(a), y * width(b));
  to.excess = excess;
  to.oldest = Math.min(x < 0 ? now : a.oldest, y < 0 ? now : b.oldest);
  to.newest = now;
}

export function keepUnrounded(to: Slot, from: Slot, factor: number): void {
  setUnrounded(to, from.fuseSite, factor * from.fuseLow, factor * from.fuseHigh);
}

/** A later sum may leave out the last rounding of the value, or one of this size that it carries. */
export function makeFusable(to: Slot, site: number, carried: number): void {
  const size = magnitude(to);
  const reach = Math.max(floatUlp(size) / 2, carried);
  if (size === 0) return;
  to.fuseSite = site;
  to.fuseLow = -reach;
  to.fuseHigh = reach;
}

// In the operations, `to` is no operand unless it says so. `site` is an id, negative under `FP_CONTRACT OFF`, and `fusing` and `accuracy`
// are the site's cause codes. One that returns false has done nothing, and leaves its operands to the general code.

export function negate(to: Slot, a: Slot): void {
  move(to, a);
  to.value = -a.value;
  to.low = -a.high;
  to.high = -a.low;
  if (a.fuseSite !== 0) keepUnrounded(to, a, -1);
}

/** Whether a fusable value stays so when it is multiplied by this one. */
function keepsFusable(slot: Slot, factor: Slot): boolean {
  if (slot.fuseSite === 0 || factor.low !== factor.high) return false;
  const size = Math.abs(factor.value);
  return size !== 0 && binade(size) === size;
}

function unroundedReach(slot: Slot): number {
  return Math.max(-slot.fuseLow, slot.fuseHigh);
}

function carriedBy(slot: Slot, factor: Slot): number {
  return keepsFusable(slot, factor) ? unroundedReach(slot) * Math.abs(factor.value) : 0;
}

/** It may be `ulps` off beyond correct rounding. */
export function product(to: Slot, a: Slot, b: Slot, site: number, accuracy: number, ulps: number): boolean {
  const x = a.value;
  const y = b.value;
  const value = Math.fround(x * y);
  const size = Math.abs(value);
  if (!(size < Infinity) || (size < NORMAL && size !== 0)) return false;
  const isExactA = isExactIn(a);
  const isExactB = isExactIn(b);
  const residual = x * y - value;
  if (ulps > 0) inexactProduct(to, a, b, site, accuracy, ulps);
  else if (isExactA && isExactB) {
    to.value = to.low = to.high = value;
    to.terms = 0;
    to.fuseSite = residual === 0 ? 0 : site;
    if (residual !== 0) {
      to.fuseLow = -greater(-residual, 0);
      to.fuseHigh = greater(residual, 0);
    } else if (keepsFusable(a, b)) keepUnrounded(to, a, y);
    else if (keepsFusable(b, a)) keepUnrounded(to, b, x);
  } else if (isExactB) scale(to, a, b, site);
  else if (isExactA) scale(to, b, a, site);
  else inexactProduct(to, a, b, site, accuracy, 0);
  return true;
}

function scale(to: Slot, a: Slot, exact: Slot, site: number): void {
  const factor = exact.value;
  const one = Math.fround(a.low * factor);
  const other = Math.fround(a.high * factor);
  setRange(to, Math.fround(a.value * factor), Math.min(one, other), Math.max(one, other));
  to.cause = a.cause;
  to.product = a.product;
  to.excess = a.excess * Math.abs(factor);
  to.oldest = a.oldest;
  to.newest = tick();
  makeFusable(to, site, carriedBy(a, exact));
}

function inexactProduct(to: Slot, a: Slot, b: Slot, site: number, accuracy: number, ulps: number): void {
  const x = a.value;
  const y = b.value;
  const lowA = a.low;
  const highA = a.high;
  const lowB = b.low;
  const highB = b.high;
  const least = Math.min(lowA * lowB, lowA * highB, highA * lowB, highA * highB);
  const low = a === b ? Math.max(least, 0) : least;
  const high = Math.max(lowA * lowB, lowA * highB, highA * lowB, highA * highB);
  const slack = ulps > 0 ? ulps * floatUlp(Math.max(-low, high)) : 0;
  setRange(to, Math.fround(x * y), Math.fround(low - slack), Math.fround(slack > 0 ? high + slack : high));
  const weightA = Object.is(lowA, highA) ? -1 : Math.abs(y);
  // The errors of a square's factors add up.
  if (a === b) inherit(to, a, 2 * weightA, b, -1, slack, accuracy);
  else inherit(to, a, weightA, b, Object.is(lowB, highB) ? -1 : Math.abs(x), slack, accuracy);
  makeFusable(to, site, Math.max(carriedBy(a, b), carriedBy(b, a)));
}

/** `ulps` is more than 1. */
export function quotient(to: Slot, a: Slot, b: Slot, site: number, accuracy: number, ulps: number): boolean {
  const y = b.value;
  const value = Math.fround(a.value / y);
  const lowA = a.low;
  const highA = a.high;
  const lowB = b.low;
  const highB = b.high;
  if (!(Math.abs(value) < Infinity && Math.abs(y) < Infinity) || (lowB <= 0 && highB >= 0)) return false;
  if (lowA === 0 && highA === 0) return false;
  const low = Math.min(lowA / lowB, lowA / highB, highA / lowB, highA / highB);
  const high = Math.max(lowA / lowB, lowA / highB, highA / lowB, highA / highB);
  const slack = ulps * floatUlp(Math.max(-low, high));
  setRange(to, value, Math.fround(low - slack), Math.fround(high + slack));
  const weightA = Object.is(lowA, highA) ? -1 : Math.abs(1 / y);
  inherit(to, a, weightA, b, lowB === highB ? -1 : Math.abs(value / y), ulps * floatUlp(Math.abs(value)), accuracy);
  makeFusable(to, site, keepsFusable(a, b) ? unroundedReach(a) / Math.abs(y) : 0);
  return true;
}

const RESULT = new Slot();

/** Leaves an operation to the general code. `to` may be `a`. */
export function operateOnCells(run: Run, operator: Operator, to: Slot, a: Slot, b: Slot): void {
  setCell(RESULT, operator(cellIn(run, a), cellIn(run, b), run) as Cell, [a, b]);
  move(to, RESULT);
}
