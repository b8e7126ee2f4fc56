// A float with its bound as plain numbers, which generated code uses in place of an Inexact.
import type { Site } from "../runtime/faults.js";
import type { Cause } from "../runtime/values.js";
import { type AffineForm, independent } from "./affine.js";
import type { ErrorCauses, SiteSource } from "./causes.js";
import { Inexact } from "./inexact.js";

/** The fields after `fuseSite` are set only if they apply. Those that start as NaN are doubles to V8, and the others stay integers. */
export class Slot {
  /** In this run. */
  value = NaN;
  low = NaN;
  high = NaN;
  /** The id of the site of an Unrounded, negative under `FP_CONTRACT OFF`, or zero. */
  fuseSite = 0;
  fuseLow = NaN;
  fuseHigh = NaN;
  /** The `causeCode`, and the id of the product's site or zero. */
  cause = 0;
  product = 0;
  /** How much of the width an affine form might save. */
  excess = NaN;
  /** When the first and the last of its errors arose. Values whose periods do not meet share no error. */
  oldest = 0;
  newest = 0;
  /** Only in the `affine` style. Without one, the error is shared with no other value yet. */
  form: Readonly<AffineForm> | undefined = undefined;
}

const KINDS: readonly SiteSource["kind"][] = ["fusing", "accuracy", "unbounded", "relaxed", "denormal", "order"];

export function causeCode(kind: SiteSource["kind"], site: Site): number {
  return site.id * KINDS.length + KINDS.indexOf(kind);
}

/** What gives the numbers in a slot their meaning. */
export interface BoundsRun {
  readonly choices: { readonly causes: ErrorCauses | undefined };
  siteOf(id: number): Site;
}

/** A negative code is the complement of a number from `ErrorCauses`. */
export function causeOfCode(run: BoundsRun, code: number, product: number): Cause {
  const causes = run.choices.causes as ErrorCauses;
  if (code < 0) return causes.numbered[~code];
  const site = run.siteOf(Math.floor(code / KINDS.length));
  return causes.at(KINDS[code % KINDS.length], site, product ? run.siteOf(product) : undefined);
}

export function inexactOf(run: BoundsRun, slot: Slot): Inexact {
  const { value, low, high, fuseSite } = slot;
  const unrounded = fuseSite
    ? { site: run.siteOf(fuseSite), contracts: fuseSite > 0, low: slot.fuseLow, high: slot.fuseHigh }
    : undefined;
  const cause =
    unrounded && Object.is(low, high)
      ? causeOfCode(run, causeCode("fusing", unrounded.site), 0)
      : causeOfCode(run, slot.cause, slot.product);
  const form = (low < high && slot.form) || independent(low - value, high - value);
  return new Inexact(value, cause, low, high, form, unrounded);
}

const PAGE_BITS = 12;
const PAGE_BYTES = 1 << PAGE_BITS;
const ROW_LENGTH = 10;

/** The bounds of the `float`s in a block, each as a row of numbers. Pages are allocated on first use. */
export class StoredIntervals {
  private readonly pages: (Float32Array | undefined)[];
  /** By word. An output keeps none, to save memory. */
  private forms: Slot["form"][] | undefined = undefined;
  private readonly scratch = new Slot();
  /** Neighbours mostly have the same cause. */
  private last: { readonly key: number; readonly cause: Cause } | undefined = undefined;

  constructor(
    readonly run: BoundsRun,
    private readonly size: number,
    private readonly isOutput: boolean,
  ) {
    this.pages = new Array((size >>> PAGE_BITS) + 1).fill(undefined);
  }

  /** Sets all of the slot but its value. */
  read(offset: number, to = this.scratch): Slot {
    const page = this.pages[offset >>> PAGE_BITS] as Float32Array;
    const row = rowOf(offset);
    to.low = page[row];
    to.high = page[row + 1];
    to.fuseSite = page[row + 2] | 0;
    to.fuseLow = page[row + 3];
    to.fuseHigh = page[row + 4];
    to.cause = page[row + 5] | 0;
    to.product = page[row + 6] | 0;
    to.excess = page[row + 7];
    to.oldest = page[row + 8] | 0;
    to.newest = page[row + 9] | 0;
    to.form = this.forms?.[offset >> 2];
    return to;
  }

  write(offset: number, from: Slot): void {
    const page = this.pages[offset >>> PAGE_BITS] ?? this.addPage(offset);
    const row = rowOf(offset);
    page[row] = from.low;
    page[row + 1] = from.high;
    page[row + 2] = from.fuseSite;
    page[row + 3] = from.fuseLow;
    page[row + 4] = from.fuseHigh;
    page[row + 5] = from.cause;
    page[row + 6] = from.product;
    page[row + 7] = from.excess;
    page[row + 8] = from.oldest;
    page[row + 9] = from.newest;
    if (from.form !== undefined && !this.isOutput) this.forms ??= new Array(this.size >> 2).fill(undefined);
    if (this.forms !== undefined) this.forms[offset >> 2] = from.form;
  }

  inexactAt(offset: number, value: number): Inexact {
    this.scratch.value = value;
    return inexactOf(this.run, this.read(offset));
  }

  causeOf({ cause, product }: Slot): Cause {
    const key = cause + 2 ** 24 * product;
    if (key !== this.last?.key) this.last = { key, cause: causeOfCode(this.run, cause, product) };
    return this.last.cause;
  }

  private addPage(offset: number): Float32Array {
    const page = new Float32Array((Math.min(PAGE_BYTES, this.size + 3) >> 2) * ROW_LENGTH);
    this.pages[offset >>> PAGE_BITS] = page;
    return page;
  }
}

function rowOf(offset: number): number {
  return ((offset & (PAGE_BYTES - 1)) >> 2) * ROW_LENGTH;
}
