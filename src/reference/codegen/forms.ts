// The affine forms of generated code. They are those of `bounds/affine.ts`, but lie in a ring buffer, where a sum takes a
// third of the time. A form is its position: there it has a shift, a radius, its terms, and then `END`.
import { type AffineForm, MOST_TERMS } from "../bounds/affine.js";
import { BAILOUT } from "../runtime/journal.js";
import { blankDoubles } from "../vectors.js";

export type Form = number;
/** It lies before `FIRST`, where the ring starts. */
export const NO_ERROR: Form = 0;

const SIZE = 1 << 20;
const HEAD = 2;
const FIRST = HEAD + 1;
/** Above every symbol. */
const END = 2 ** 30;
/** After its terms a form has room for the one that `addError` adds, and for `END`. */
const TAIL = 2;
const LONGEST = 1024;
/** The first entry of a form has the number of its terms in place of a symbol. */
const symbols = new Int32Array(SIZE).fill(END, HEAD, FIRST);
const factors = new Float64Array(SIZE);
/** `next` is the position of the next form, and grows beyond `SIZE`. */
const counters = { next: FIRST, lastSymbol: 0 };

/** No form lives from one attempt to the next. */
export function resetForms(): void {
  counters.next = FIRST;
  counters.lastSymbol = 0;
}

/** Whether it is overwritten, or may be within the next operation. */
export function isStale(form: Form): boolean {
  return counters.next - form > SIZE - 16 * LONGEST;
}

/** The position after the form stays within the ring too, even once `addError` has moved it on. */
function allocate(terms: number): Form {
  const { next } = counters;
  if (terms > LONGEST || next > END) throw BAILOUT;
  return (next & (SIZE - 1)) + HEAD + terms + 1 + TAIL < SIZE ? next : (next | (SIZE - 1)) + 1 + FIRST;
}

function finish(form: Form, end: number, shift: number, radius: number): Form {
  const start = form & (SIZE - 1);
  symbols[start] = end - start - HEAD;
  symbols[end] = END;
  factors[start] = shift;
  factors[start + 1] = radius;
  counters.next = form + end - start + TAIL;
  return form;
}

export function shiftOf(form: Form): number {
  return factors[form & (SIZE - 1)];
}

export function radiusOf(form: Form): number {
  return factors[(form & (SIZE - 1)) + 1];
}

export function newestFactor(form: Form): number {
  const start = form & (SIZE - 1);
  return symbols[start] > 0 ? factors[start + HEAD + symbols[start] - 1] : 0;
}

/** A new form: `x * a + y * b + shift`. */
export function combined(x: number, a: Form, y: number, b: Form, shift: number): Form {
  const first = a & (SIZE - 1);
  const second = b & (SIZE - 1);
  const form = allocate(symbols[first] + symbols[second]);
  let end = (form & (SIZE - 1)) + HEAD;
  let radius = 0;
  for (let i = first + HEAD, j = second + HEAD, left = symbols[i], right = symbols[j]; ; ) {
    let factor: number;
    if (left < right) {
      symbols[end] = left;
      factor = x * factors[i];
      left = symbols[++i];
    } else if (left > right) {
      symbols[end] = right;
      factor = y * factors[j];
      right = symbols[++j];
    } else if (left === END) break;
    else {
      symbols[end] = left;
      factor = x * factors[i] + y * factors[j];
      left = symbols[++i];
      right = symbols[++j];
    }
    factors[end] = factor;
    radius += Math.abs(factor);
    if (factor !== 0) end++;
  }
  return finish(form, end, x * factors[first] + y * factors[second] + shift, radius);
}

/** Adds an independent error of this size to the newest form, which it changes. */
export function addError(form: Form, size: number): Form {
  const start = form & (SIZE - 1);
  const count = symbols[start];
  let end = start + HEAD + count;
  let radius = factors[start + 1];
  let total = size;
  if (count >= MOST_TERMS) {
    const mean = radius / count;
    const last = end;
    radius = 0;
    end = start + HEAD;
    for (let at = end; at < last; at++) {
      // It has no branch, which a processor would guess wrong half of the time.
      const factor = factors[at];
      const stays = Number(Math.abs(factor) > mean);
      symbols[end] = symbols[at];
      factors[end] = factor;
      end += stays;
      radius += stays * Math.abs(factor);
      total += (1 - stays) * Math.abs(factor);
    }
  }
  if (total > 0) {
    symbols[end] = ++counters.lastSymbol;
    factors[end++] = total;
  }
  return finish(form, end, factors[start], radius + total);
}

/** The form of an error that lies from `low` to `high`, and is shared with no other value. */
export function independent(low: number, high: number): Form {
  return addError(combined(0, NO_ERROR, 0, NO_ERROR, low / 2 + high / 2), high / 2 - low / 2);
}

/** Its symbols are negative, so that they come before those that the closures add. */
export function exported(form: Form): AffineForm {
  const start = (form & (SIZE - 1)) + HEAD;
  const end = 2 * symbols[start - HEAD];
  const terms = blankDoubles(end);
  for (let at = 0; at < end; at += 2) {
    terms[at] = symbols[start + at / 2] - END;
    terms[at + 1] = factors[start + at / 2];
  }
  return { shift: shiftOf(form), radius: radiusOf(form), terms, end };
}

/** The symbols that the closures have added become one. */
export function imported({ shift, terms, end }: Readonly<AffineForm>): Form {
  const form = allocate(end / 2);
  let [to, radius, added] = [(form & (SIZE - 1)) + HEAD, 0, 0];
  for (let at = 0; at < end; at += 2) {
    if (terms[at] > 0) added += Math.abs(terms[at + 1]);
    else {
      symbols[to] = terms[at] + END;
      factors[to++] = terms[at + 1];
      radius += Math.abs(terms[at + 1]);
    }
  }
  return addError(finish(form, to, shift, radius), added);
}
