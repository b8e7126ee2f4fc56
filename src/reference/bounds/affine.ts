// Affine forms: an error as a sum of unknowns that values share, so that `x - x` has none.

import { blankDoubles } from "../vectors.js";

/** `shift` plus each factor times its symbol, an unknown from -1 to 1. */
export interface AffineForm {
  shift: number;
  /** How far the form may be from its `shift`. */
  radius: number;
  /** Up to `end`, each symbol and then its factor. Symbols are in rising order. */
  readonly terms: number[];
  end: number;
}

/** Beyond this, the smaller terms become one. More terms give tighter bounds in loops, at a higher cost. */
export const MOST_TERMS = 24;
let lastSymbol = 0;

export const NO_ERROR: Readonly<AffineForm> = { shift: 0, radius: 0, terms: blankDoubles(2), end: 0 };

/** A new form: `x * a + y * b`. It has room for the term that `addError` adds. */
export function combined(x: number, a: Readonly<AffineForm>, y = 0, b = NO_ERROR): AffineForm {
  const { terms: first, end: firstEnd } = a;
  const { terms: second, end: secondEnd } = b;
  const terms = blankDoubles(firstEnd + secondEnd + 2);
  let end = 0;
  let radius = 0;
  for (let i = 0, j = 0; i < firstEnd || j < secondEnd; ) {
    const left = i < firstEnd ? first[i] : Infinity;
    const right = j < secondEnd ? second[j] : Infinity;
    let factor: number;
    if (left < right) {
      terms[end] = left;
      factor = x * first[i + 1];
      i += 2;
    } else {
      terms[end] = right;
      factor = y * second[j + 1];
      j += 2;
      if (left === right) {
        factor += x * first[i + 1];
        i += 2;
      }
    }
    terms[end + 1] = factor;
    radius += Math.abs(factor);
    if (factor !== 0) end += 2;
  }
  return { shift: x * a.shift + y * b.shift, radius, terms, end };
}

/** A new form: the sum of each of `forms` times its weight. */
export function weightedSum(weights: ArrayLike<number>, forms: readonly Readonly<AffineForm>[]): AffineForm {
  let sum: AffineForm | undefined;
  for (let index = 0; index < forms.length; index++)
    if (forms[index] !== NO_ERROR && weights[index] !== 0) sum = combined(weights[index], forms[index], 1, sum);
  return sum ?? combined(0, NO_ERROR);
}

/** Adds an independent error of this size to the form, which it changes. */
export function addError(form: AffineForm, size: number): AffineForm {
  const total = size + (form.end >= 2 * MOST_TERMS ? removeSmallTerms(form) : 0);
  if (total > 0) {
    form.terms[form.end++] = ++lastSymbol;
    form.terms[form.end++] = total;
    form.radius += total;
  }
  return form;
}

/** The part of the error that no other value shares. */
export function newestFactor({ terms, end }: Readonly<AffineForm>): number {
  return end > 0 ? terms[end - 1] : 0;
}

/** Gives their radius. */
function removeSmallTerms(form: AffineForm): number {
  const { terms, end } = form;
  const mean = form.radius / (end / 2);
  let kept = 0;
  let radius = 0;
  let removed = 0;
  for (let i = 0; i < end; i += 2) {
    // It has no branch, which a processor would guess wrong half of the time.
    const factor = terms[i + 1];
    const stays = Number(Math.abs(factor) > mean);
    terms[kept] = terms[i];
    terms[kept + 1] = factor;
    kept += 2 * stays;
    radius += stays * Math.abs(factor);
    removed += (1 - stays) * Math.abs(factor);
  }
  form.end = kept;
  form.radius = radius;
  return removed;
}

/** The form of an error that lies from `low` to `high`, and is shared with no other value. */
export function independent(low: number, high: number): AffineForm {
  return addError({ shift: low / 2 + high / 2, radius: 0, terms: blankDoubles(2), end: 0 }, high / 2 - low / 2);
}
