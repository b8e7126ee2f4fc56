// The operations of the `affine` style. Each finds the interval as the `intervals` style does, and then narrows it by
// an affine form, as `bounds/arithmetic.ts` does. A slot may also hold a value with no bound.
import type { ErrorCauses } from "../bounds/causes.js";
import { Inexact, isBounded, reachOf } from "../bounds/inexact.js";
import { move as moveInterval, type Slot } from "../bounds/intervals.js";
import type { Operator } from "../compile/operators.js";
import { floatUlp, formatOf, sumError } from "../numerics/floats.js";
import { type Allocation, SHADOW } from "../runtime/allocation.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import type { Cause, Cell } from "../runtime/values.js";
import {
  addError,
  combined,
  exported,
  type Form,
  imported,
  independent,
  isStale,
  NO_ERROR,
  newestFactor,
  radiusOf,
  shiftOf,
} from "./forms.js";
import * as intervals from "./slot-arithmetic.js";
import * as memory from "./slot-memory.js";
import { sum as intervalSum } from "./slot-sums.js";
import * as slots from "./slots.js";
import { causeIn, isExactIn, isUnbounded, setRange } from "./slots.js";

const { magnitude, maxError } = intervals;
const NORMAL = formatOf("float").normal;

/** As `flushErrorOf` in `bounds/zeros.ts`. */
export function flushError(slot: Slot): number {
  return slot.low > 0 || slot.high < 0 ? 0 : Math.min(NORMAL, magnitude(slot));
}

/** The value must have a bound. One that is very old forgets which errors it shares. */
export function formOf(slot: Slot): Form {
  const { value, low, high, form } = slot;
  if (low === high) return NO_ERROR;
  if (form === NO_ERROR || isStale(form)) slot.form = independent(low - value, high - value);
  return slot.form;
}

/** Keeps the form, unless it says no more than the interval. */
export function setForm(to: Slot, form: Form): void {
  to.form = newestFactor(form) < to.high / 2 - to.low / 2 ? form : NO_ERROR;
}

/** `cause` is a `causeCode`. */
export function setUnbounded(to: Slot, value: number, cause: number): void {
  to.value = value;
  to.low = -Infinity;
  to.high = Infinity;
  to.fuseSite = to.terms = to.product = 0;
  to.cause = cause;
}

/** Bails out for a value that is unknown for another reason than an error. */
export function codeOf({ choices }: Run, cause: Cause | undefined): number {
  if (!cause?.source) throw BAILOUT;
  return ~(choices.causes as ErrorCauses).numberOf(cause);
}

/** In place of `requireTight`, which the slot then passes. */
export function requireBounded(slot: Slot): void {
  if (isUnbounded(slot)) throw BAILOUT;
  slot.excess = 0;
}

/** `error` is the real result minus the value of this run, but for `remainder`. `ulps` is beyond correct rounding. */
function narrow(to: Slot, error: Form, remainder: number, ulps: number): void {
  const { value, fuseSite } = to;
  const shift = shiftOf(error);
  const reach = reachOf(value, shift, radiusOf(error) + remainder, false);
  const from = value + (shift - reach);
  const upTo = value + (shift + reach);
  const ulp = floatUlp(Math.min(Math.max(-from, upTo), magnitude(to)));
  const least = Math.fround(from - ulps * ulp);
  const most = Math.fround(upTo + ulps * ulp);
  // Only the interval knows the sign of a zero.
  setRange(to, value, least > to.low ? least || -0 : to.low, most < to.high ? most || 0 : to.high);
  to.fuseSite = fuseSite;
  setForm(to, addError(error, remainder + (ulps + 0.5) * ulp));
}

function withoutBound(to: Slot, a: Slot, b: Slot, exact: number): true {
  setUnbounded(to, Math.fround(exact), (isUnbounded(a) ? a : b).cause);
  return true;
}

/** The general code then shares its errors. */
export function cellIn(run: Run, slot: Slot): Cell {
  return slots.cellIn(run, slot, isUnbounded(slot) || isExactIn(slot) ? undefined : exported(formOf(slot)));
}

export function move(to: Slot, from: Slot): void {
  if (!isUnbounded(from)) formOf(from);
  moveInterval(to, from);
}

export function negate(to: Slot, a: Slot): void {
  intervals.negate(to, a);
  if (!isUnbounded(a) && !isExactIn(a)) to.form = combined(-1, formOf(a), 0, NO_ERROR, 0);
}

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
  if (isUnbounded(a) || isUnbounded(b)) return withoutBound(to, a, b, x + y);
  const first = formOf(a);
  const second = formOf(b);
  const fusesA = a.fuseSite > 0 || (a.fuseSite < 0 && fusesAll);
  const fusesB = b.fuseSite > 0 || (b.fuseSite < 0 && fusesAll);
  const middle = (fusesA ? a.fuseLow + a.fuseHigh : 0) / 2 + (fusesB ? sign * (b.fuseLow + b.fuseHigh) : 0) / 2;
  const remainder = (fusesA ? a.fuseHigh - a.fuseLow : 0) / 2 + (fusesB ? b.fuseHigh - b.fuseLow : 0) / 2;
  const flushed = flushError(a) + flushError(b);
  if (!intervalSum(to, a, b, sign, fusesAll, fusing, regrouping)) return false;
  if (isExactIn(to)) return true;
  narrow(
    to,
    combined(1, first, sign, second, x + y - to.value + sumError(x, y, x + y) + middle),
    remainder + regrouping + flushed,
    0,
  );
  return true;
}

export function product(to: Slot, a: Slot, b: Slot, site: number, accuracy: number, ulps: number): boolean {
  const x = a.value;
  const y = b.value;
  if (isUnbounded(a) || isUnbounded(b)) return withoutBound(to, a, b, x * y);
  if (!intervals.product(to, a, b, site, accuracy, ulps)) return false;
  if (isExactIn(to)) return true;
  const remainder = maxError(a) * maxError(b) + flushError(a) * magnitude(b) + flushError(b) * magnitude(a);
  narrow(to, combined(y, formOf(a), x, formOf(b), x * y - to.value), remainder, ulps);
  return true;
}

export function quotient(to: Slot, a: Slot, b: Slot, site: number, accuracy: number, ulps: number): boolean {
  const x = a.value;
  const y = b.value;
  if (isUnbounded(a) || isUnbounded(b)) return withoutBound(to, a, b, x / y);
  if (!intervals.quotient(to, a, b, site, accuracy, ulps)) return false;
  const { value } = to;
  const error = combined(1 / y, formOf(a), -value / y, formOf(b), (x - value * y) / y);
  const linear = (maxError(a) + Math.abs(value) * maxError(b)) / Math.abs(y);
  const leastDivisor = Math.min(Math.abs(b.low), Math.abs(b.high));
  narrow(to, error, linear * (maxError(b) / leastDivisor + 2 ** -23) + flushError(a) / leastDivisor, ulps);
  return true;
}

/** Takes a result of the general code. */
export function setCell(run: Run, to: Slot, cell: Cell): void {
  if (!isBounded(cell)) setUnbounded(to, cell.value as number, codeOf(run, cell.cause));
  else slots.setCell(to, cell);
  if (cell instanceof Inexact) to.form = imported(cell.error);
}

export function operateOnCells(run: Run, operator: Operator, to: Slot, a: Slot, b: Slot): void {
  setCell(run, to, operator(cellIn(run, a), cellIn(run, b), run) as Cell);
}

export function load(run: Run, to: Slot, block: Allocation, at: number): void {
  if (block.shadow?.[at] !== SHADOW.cause) memory.load(to, block, at);
  else setUnbounded(to, block.view.getFloat32(at, true), codeOf(run, block.causeAt(at, 4)));
}

export function store(run: Run, block: Allocation, at: number, from: Slot): void {
  if (isUnbounded(from)) {
    if (Number.isNaN(from.value)) throw BAILOUT;
    block.view.setFloat32(at, from.value, true);
    block.setCause(at, 4, causeIn(run, from) as Cause);
    return;
  }
  if (!block.output) formOf(from);
  from.excess = 0;
  memory.store(run, block, at, from);
}
