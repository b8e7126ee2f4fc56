// What relaxed math, finite math and `-cl-no-signed-zeros` add to the operations on slots.
import { addedRegroupingError, REGROUPED_PRODUCT_ULPS, roundingUnit, sumsExactly } from "../bounds/arithmetic.js";
import { relaxedCode, Slot, setPartialSum } from "../bounds/intervals.js";
import { isModerateFactor, leastSafeTerm } from "../bounds/regrouping.js";
import { hasBound } from "../compile/floats.js";
import type { FloatMode } from "../numerics/error-model.js";
import { formatOf } from "../numerics/floats.js";
import { BAILOUT } from "../runtime/journal.js";
import { magnitude, type product as Product, type quotient as Quotient } from "./slot-arithmetic.js";
import type { sum as Sum } from "./slot-sums.js";
import { isExactIn, isPlainIn, isUnbounded, setInexact } from "./slots.js";

interface Arithmetic {
  readonly sum: typeof Sum;
  readonly product: typeof Product;
  readonly quotient: typeof Quotient;
}

const { max: MOST, normal: NORMAL } = formatOf("float");
const SAFE_TERM = leastSafeTerm("float");
const [FIRST, SECOND, BOTH] = [new Slot(), new Slot(), new Slot()];

/** `cause` is any cause code of the operation's site. */
export function allowEitherZero(slot: Slot, cause: number): void {
  if (slot.value !== 0 || !isExactIn(slot)) return;
  const { terms } = slot;
  setInexact(slot, slot.value, -0, 0, relaxedCode(cause));
  slot.terms = terms;
}

/** The slot itself, or `spare` as a sum of that one term. */
function partialSumIn(slot: Slot, spare: Slot): Slot {
  if (slot.terms !== 0) return slot;
  spare.terms = 1;
  spare.absoluteSum = Math.abs(magnitude(slot));
  spare.sumsExactly = Number.isInteger(4 * slot.value) && isPlainIn(slot);
  return spare;
}

/** Leaves the partial sum of the two in `BOTH`. */
function addedRegrouping(a: Slot, b: Slot, unit: number): number {
  const p = partialSumIn(a, FIRST);
  const q = partialSumIn(b, SECOND);
  BOTH.terms = p.terms + q.terms;
  BOTH.absoluteSum = p.absoluteSum + q.absoluteSum;
  BOTH.sumsExactly = p.sumsExactly && q.sumsExactly;
  return addedRegroupingError(BOTH, p, q, unit, NORMAL);
}

/** Gives a result the partial sum in `BOTH`. An Inexact is made of that, so it needs a cause even if it is exact. */
function makePartialSum(slot: Slot, cause: number): void {
  setPartialSum(slot, BOTH);
  if (!isExactIn(slot)) return;
  slot.cause = relaxedCode(cause);
  slot.product = 0;
}

function multipliesExactly(a: Slot, b: Slot): boolean {
  return sumsExactly(a.value) && sumsExactly(b.value) && isExactIn(a) && isExactIn(b);
}

/** The new `sum` and `product` find their own last argument, which callers give as zero. */
export function inFloatMode({ sum, product, quotient }: Arithmetic, floatMode: FloatMode): Arithmetic {
  const { relaxed, finiteOnly, unsignedZeros } = floatMode;
  const unit = roundingUnit("float", floatMode);
  // The general code follows what may overflow or underflow in another order.
  const isExtreme = (size: number): boolean =>
    relaxed && (!isModerateFactor(size, "float", floatMode) || (size < SAFE_TERM && size > 0));
  const hasExtremeFactor = (a: Slot, b: Slot): boolean => isExtreme(magnitude(a)) || isExtreme(magnitude(b));
  const finish = (to: Slot, cause: number): true => {
    if (finiteOnly && !Number.isFinite(to.value)) throw BAILOUT;
    if (unsignedZeros) allowEitherZero(to, cause);
    return true;
  };
  return {
    sum(to, a, b, sign, fusesAll, fusing) {
      const regroups = relaxed && !isUnbounded(a) && !isUnbounded(b);
      const regrouping = regroups ? addedRegrouping(a, b, unit) : 0;
      if ((regroups && BOTH.absoluteSum > MOST) || !sum(to, a, b, sign, fusesAll, fusing, regrouping)) return false;
      if (regroups) makePartialSum(to, fusing);
      return finish(to, fusing);
    },
    product(to, a, b, site, accuracy) {
      if (hasExtremeFactor(a, b)) return false;
      const ulps = relaxed && !multipliesExactly(a, b) ? REGROUPED_PRODUCT_ULPS : 0;
      return product(to, a, b, site, ulps > 0 ? relaxedCode(accuracy) : accuracy, ulps) && finish(to, accuracy);
    },
    quotient(to, a, b, site, accuracy, ulps) {
      if (hasExtremeFactor(a, b)) return false;
      const isOrdinary = relaxed ? hasBound(a.value, b.value, "float", floatMode) : Number.isFinite(b.value);
      return isOrdinary && quotient(to, a, b, site, accuracy, ulps) && finish(to, accuracy);
    },
  };
}
