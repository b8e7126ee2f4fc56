// A float with its bound as plain numbers, which generated code uses in place of an Inexact.
import type { Site } from "../runtime/faults.js";
import type { Cause } from "../runtime/values.js";
import { type AffineForm, independent } from "./affine.js";
import type { ErrorCauses, SiteSource } from "./causes.js";
import { Inexact, type PartialSum } from "./inexact.js";

/** The fields after `fuseSite`, but for `terms`, are set only if they apply. Those that start as NaN are doubles to V8, and the others stay integers. */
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
  /** The fields of a PartialSum. A value that is none has zero `terms`. */
  terms = 0;
  absoluteSum = NaN;
  sumsExactly = false;
  /** Only in the `affine` style: its place in `codegen/forms.ts`. With zero, the error is shared with no other value yet. */
  form = 0;
}

export function move(to: Slot, from: Slot): void {
  const { low, high, fuseSite, terms } = from;
  to.value = from.value;
  to.low = low;
  to.high = high;
  to.fuseSite = fuseSite;
  if (fuseSite !== 0) {
    to.fuseLow = from.fuseLow;
    to.fuseHigh = from.fuseHigh;
  }
  to.terms = terms;
  if (terms !== 0) setPartialSum(to, from);
  if (low === high && low !== 0 && terms === 0) return;
  to.cause = from.cause;
  to.product = from.product;
  to.excess = from.excess;
  to.oldest = from.oldest;
  to.newest = from.newest;
  to.form = from.form;
}

export function setPartialSum(to: Slot, { terms, absoluteSum, sumsExactly }: PartialSum): void {
  to.terms = terms;
  to.absoluteSum = absoluteSum;
  to.sumsExactly = sumsExactly;
}

const KINDS: readonly SiteSource["kind"][] = ["fusing", "accuracy", "unbounded", "relaxed", "denormal", "order"];

export function causeCode(kind: SiteSource["kind"], site: Site): number {
  return site.id * KINDS.length + KINDS.indexOf(kind);
}

/** The code for what relaxed math allows at the site of another code. */
export function relaxedCode(code: number): number {
  return code - (code % KINDS.length) + KINDS.indexOf("relaxed");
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

export function inexactOf(run: BoundsRun, slot: Slot, form?: AffineForm): Inexact {
  const { value, low, high, fuseSite, terms, absoluteSum, sumsExactly } = slot;
  const sum = terms ? { terms, absoluteSum, sumsExactly } : undefined;
  const unrounded = fuseSite
    ? { site: run.siteOf(fuseSite), contracts: fuseSite > 0, low: slot.fuseLow, high: slot.fuseHigh }
    : undefined;
  const cause =
    unrounded && Object.is(low, high)
      ? causeOfCode(run, causeCode("fusing", unrounded.site), 0)
      : causeOfCode(run, slot.cause, slot.product);
  return new Inexact(value, cause, low, high, form ?? independent(low - value, high - value), unrounded, sum);
}
