// A lane together with all that a correct driver may give in its place. Only the bounds run has such cells.
import { type Lane, SCALARS, type ScalarName } from "../../ir/types.js";
import { roundTo, ulpOf, underflowErrorAt } from "../numerics/floats.js";
import type { Site } from "../runtime/faults.js";
import { type Cause, type Cell, laneOf, Tainted } from "../runtime/values.js";
import { type AffineForm, addError, independent, NO_ERROR, newestFactor } from "./affine.js";

/** What a sum gains, from `low` to `high`, if it takes this term before it was rounded. */
export interface Unrounded {
  readonly site: Site;
  readonly low: number;
  readonly high: number;
  /** False under `FP_CONTRACT OFF`. */
  readonly contracts: boolean;
}

/** A sum whose terms may be added in any order. */
export interface PartialSum {
  readonly terms: number;
  /** The sum of their magnitudes. */
  readonly absoluteSum: number;
  /** All are known multiples of a quarter, so that small sums are exact. */
  readonly sumsExactly: boolean;
}

/** Code that does not know this class takes it for a value with no bound, which is never wrong. */
export class Inexact extends Tainted {
  override readonly isExact: boolean;

  constructor(
    value: Lane,
    cause: Cause,
    readonly low: number,
    readonly high: number,
    /** A driver's value minus `value`. */
    readonly error: Readonly<AffineForm>,
    readonly unrounded?: Unrounded,
    readonly sum?: PartialSum,
  ) {
    super(value, cause);
    this.isExact = Object.is(low, high);
  }
}

/** An integer with the bits of an inexact float. */
export class FloatBits extends Tainted {
  constructor(
    value: Lane,
    readonly float: Inexact,
    readonly element: ScalarName,
  ) {
    super(value, float.cause);
  }
}

export type Bounded = Lane | Inexact;

export function isBounded(cell: Cell): cell is Bounded {
  return typeof cell !== "object" || cell instanceof Inexact;
}

export function lowOf(cell: Bounded): number {
  return typeof cell === "object" ? cell.low : Number(cell);
}

export function highOf(cell: Bounded): number {
  return typeof cell === "object" ? cell.high : Number(cell);
}

export function errorOf(cell: Bounded): Readonly<AffineForm> {
  return typeof cell === "object" ? cell.error : NO_ERROR;
}

export function isExact(cell: Cell): boolean {
  return typeof cell !== "object" || cell.isExact;
}

/** How far a driver's value may be from the one of this run. */
export function maxErrorOf(cell: Bounded): number {
  if (typeof cell !== "object" || cell.isExact) return 0;
  const value = Number(cell.value);
  return Math.max(value - cell.low, cell.high - value);
}

export function magnitudeOf(cell: Bounded): number {
  return Math.max(Math.abs(lowOf(cell)), Math.abs(highOf(cell)));
}

/** Floats this close, relatively, are the same to their user. */
export const SMALL_ERROR = 1e-3;

/** Whether every value within the bound is close to that of this run. */
export function isNarrow(cell: Bounded): boolean {
  if (typeof cell !== "object" || cell.low === cell.high) return true;
  return typeof cell.value === "number" && cell.high - cell.low <= SMALL_ERROR * Math.abs(cell.value);
}

/** Any value from `low` to `high`. `error` is used if it says more than they do. */
export function between(value: Lane, cause: Cause, low: number, high: number, error?: AffineForm): Cell {
  const own = Number(value);
  const from = Math.min(low, own);
  const to = Math.max(high, own);
  if (Object.is(from, to) && !Number.isNaN(from)) return value;
  const fits = typeof value === "bigint" ? Math.max(-from, to) < Number.MAX_SAFE_INTEGER : Number.isFinite(to - from);
  if (!fits) return new Tainted(value, cause);
  const isUseful = error !== undefined && newestFactor(error) < to / 2 - from / 2;
  return new Inexact(value, cause, from, to, isUseful ? error : independent(from - own, to - own));
}

export function annotated(cell: Cell, cause: Cause, unrounded?: Unrounded, sum?: PartialSum): Cell {
  if (!isBounded(cell) || (!unrounded && !sum)) return cell;
  const own = isExact(cell) ? cause : (cell as Inexact).cause;
  return new Inexact(laneOf(cell), own, lowOf(cell), highOf(cell), errorOf(cell), unrounded, sum);
}

export function condensed({ value, cause, low, high, unrounded, sum }: Inexact): Inexact {
  return new Inexact(value, cause, low, high, independent(low - Number(value), high - Number(value)), unrounded, sum);
}

/** The result of an operation before it is rounded. */
export interface RealResult {
  readonly low: number;
  readonly high: number;
  /** That result minus the value of this run, but for `remainder`. */
  readonly error: AffineForm;
  readonly remainder: number;
  /** What the operation may be off by, beyond correct rounding. */
  readonly ulps: number;
}

/** How far a real result may be from its value plus its shift. It covers our own rounding, which could decide a tie. */
export function reachOf(value: number, shift: number, radius: number, isDouble: boolean): number {
  return radius * (1 + 2 ** -30) + (Math.abs(shift) + (isDouble ? 0 : Math.abs(value))) * 2 ** -50;
}

export function rounded(value: number, cause: Cause, type: ScalarName, real: RealResult): Cell {
  const { error, ulps } = real;
  const remainder = real.remainder + underflowErrorAt(value, type);
  const radius = reachOf(value, error.shift, error.radius + remainder, type === "double");
  // Only the interval knows the sign of a zero.
  const from = value + (error.shift - radius);
  const to = value + (error.shift + radius);
  const low = from > real.low ? from || -0 : real.low;
  const high = to < real.high ? to || 0 : real.high;
  const ulp = ulpOf(Math.max(Math.abs(low), Math.abs(high)), type);
  const slack = ulps * ulp;
  const least = roundTo(slack > 0 ? low - slack : low, type);
  const most = roundTo(slack > 0 ? high + slack : high, type);
  return between(value, cause, least, most, addError(error, remainder + slack + ulp / 2));
}

/** The cell as another type of the same size reads its bits. `value` is what that gives in this run. */
export function reinterpreted(cell: Cell, from: ScalarName, value: Lane, to: ScalarName): Cell {
  if (from === to || typeof cell !== "object") return from === to ? cell : value;
  if (cell.isExact) return value;
  if (cell instanceof FloatBits)
    return cell.element === to ? cell.float : new FloatBits(value, cell.float, cell.element);
  if (cell instanceof Inexact && SCALARS[from].class === "float") return new FloatBits(value, cell, from);
  const keepsValue = cell instanceof Inexact && cell.low >= 0 && cell.high < 2 ** (8 * SCALARS[to].bytes - 1);
  return keepsValue && SCALARS[to].class !== "float" ? cell : new Tainted(value, cell.cause);
}
