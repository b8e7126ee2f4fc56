// Affine forms: an error as a sum of unknowns that values share, so that `x - x` has none.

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
const MOST_TERMS = 24;
let lastSymbol = 0;

/** Its fractions make V8 keep all terms as doubles. */
const roomForTerm = (): number[] => [0.5, 0.5];

export const NO_ERROR: Readonly<AffineForm> = { shift: 0, radius: 0, terms: roomForTerm(), end: 0 };

/** Sums are made in these, so that a new form takes one array, of the right size. */
const SCRATCH: readonly AffineForm[] = [0, 1].map(() => ({ shift: 0, radius: 0, terms: roomForTerm(), end: 0 }));

function combineInto(sum: AffineForm, x: number, a: Readonly<AffineForm>, y: number, b: Readonly<AffineForm>): void {
  const { terms } = sum;
  const { terms: first, end: firstEnd } = a;
  const { terms: second, end: secondEnd } = b;
  while (terms.length < firstEnd + secondEnd + 2) terms.push(0);
  let end = 0;
  let radius = 0;
  for (let i = 0, j = 0; i < firstEnd || j < secondEnd; ) {
    const left = i < firstEnd ? first[i] : Infinity;
    const right = j < secondEnd ? second[j] : Infinity;
    let factor = 0;
    if (left <= right) {
      factor = x * first[i + 1];
      i += 2;
    }
    if (right <= left) {
      factor += y * second[j + 1];
      j += 2;
    }
    if (factor === 0) continue;
    terms[end++] = Math.min(left, right);
    terms[end++] = factor;
    radius += Math.abs(factor);
  }
  sum.shift = x * a.shift + y * b.shift;
  sum.radius = radius;
  sum.end = end;
}

/** It has room for the term that `addError` adds. */
function copyOf({ shift, radius, terms, end }: Readonly<AffineForm>): AffineForm {
  return { shift, radius, terms: end === 0 ? roomForTerm() : terms.slice(0, end + 2), end };
}

/** A new form: `x * a + y * b`. */
export function combined(x: number, a: Readonly<AffineForm>, y = 0, b = NO_ERROR): AffineForm {
  combineInto(SCRATCH[0], x, a, y, b);
  return copyOf(SCRATCH[0]);
}

export function shifted(form: Readonly<AffineForm>, by: number): Readonly<AffineForm> {
  return { shift: form.shift + by, radius: form.radius, terms: form.terms, end: form.end };
}

/** A new form: the sum of each of `forms` times its weight. */
export function weightedSum(weights: readonly number[], forms: readonly Readonly<AffineForm>[]): AffineForm {
  let sum = NO_ERROR;
  for (let index = 0; index < forms.length; index++) {
    if (forms[index] === NO_ERROR) continue;
    const next = SCRATCH[sum === SCRATCH[0] ? 1 : 0];
    combineInto(next, 1, sum, weights[index], forms[index]);
    sum = next;
  }
  return copyOf(sum);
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
    const size = Math.abs(terms[i + 1]);
    if (size <= mean) {
      removed += size;
    } else {
      terms[kept++] = terms[i];
      terms[kept++] = terms[i + 1];
      radius += size;
    }
  }
  form.end = kept;
  form.radius = radius;
  return removed;
}

/** The form of an error that lies from `low` to `high`, and is shared with no other value. */
export function independent(low: number, high: number): AffineForm {
  return addError({ shift: low / 2 + high / 2, radius: 0, terms: roomForTerm(), end: 0 }, high / 2 - low / 2);
}
