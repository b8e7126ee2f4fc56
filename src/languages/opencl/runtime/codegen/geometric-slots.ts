// The geometric built-ins on `float`s in slots. They give the ranges of `bounds/geometric.ts`.
import type { Slot } from "../../../../reference/bounds/intervals.js";
import { flushError, formOf, setForm, setUnbounded } from "../../../../reference/codegen/affine-slots.js";
import { addError, combined, type Form, NO_ERROR, radiusOf, shiftOf } from "../../../../reference/codegen/forms.js";
import { greater, makeFusable } from "../../../../reference/codegen/slot-arithmetic.js";
import { inheritHistory, isExactIn, isUnbounded, setExact, setInexact } from "../../../../reference/codegen/slots.js";
import type { FloatMode } from "../../../../reference/numerics/error-model.js";
import { floatUlp } from "../../../../reference/numerics/floats.js";
import { blankDoubles } from "../../../../reference/vectors.js";
import { Operands } from "../bounds/linearised.js";
import { GEOMETRY, type Geometry, isModerate } from "../pure/geometric.js";
import { furthest } from "./intervals.js";

/** The first factor with no bound in this lane of a cross product, which does not depend on the arguments' own lane. */
function unboundedFactor(args: readonly Slot[], lane: number): Slot | undefined {
  for (let other = 0; other < 3; other++)
    for (let at = other; other !== lane && at < args.length; at += args.length >> 1)
      if (isUnbounded(args[at])) return args[at];
  return undefined;
}

/** One call in the source. `site` is its id, and `accuracy` is its cause code. */
export class GeometricCall {
  private readonly geometry: Geometry;
  private readonly operands: Operands;
  private readonly first: number[];
  private readonly second: number[];
  private readonly forms: Int32Array;

  constructor(
    private readonly name: string,
    private readonly lanes: number,
    count: number,
    readonly floatMode: FloatMode,
    private readonly isAffine: boolean,
    private readonly site: number,
    private readonly accuracy: number,
  ) {
    this.geometry = GEOMETRY[name];
    this.operands = new Operands(name, lanes, count, floatMode);
    this.first = blankDoubles(lanes);
    this.second = count > 1 ? blankDoubles(lanes) : this.first;
    this.forms = new Int32Array(lanes * count);
  }

  /** `args` has the lanes of all arguments. False leaves the call to the general code. */
  call(result: readonly Slot[], args: readonly Slot[]): boolean {
    for (let at = 0; at < args.length; at++) if (!isModerate(args[at].value)) return false;
    const widest = this.take(args);
    const { exact, allowance } = this.geometry(this.first, this.second, "float", this);
    if (allowance === undefined) return false;
    const { ulps = 0, absolute = 0 } = allowance;
    for (let lane = 0; lane < result.length; lane++) {
      const to = result[lane];
      const real = exact[lane];
      const value = Math.fround(real);
      const error = ulps > 0 && real !== 0 ? ulps * floatUlp(Math.abs(real)) : absolute;
      if ((lane === 3 && this.name === "cross") || (widest === undefined && error === 0)) setExact(to, value);
      else if (widest !== undefined && isUnbounded(widest)) {
        const source = this.name === "cross" ? unboundedFactor(args, lane) : widest;
        if (source === undefined) return false;
        setUnbounded(to, value, source.cause);
      } else {
        const least = furthest(real, error, -1);
        const most = furthest(real, error, 1);
        if (widest === undefined) setInexact(to, value, least, most, this.accuracy);
        else this.inherit(to, lane, value, greater(value - least, most - value), widest);
        if (this.isAffine === false) inheritHistory(to, args);
        makeFusable(to, this.site, 0);
      }
    }
    return true;
  }

  /** Gives the argument with the largest error, or undefined if all are exact. */
  private take(args: readonly Slot[]): Slot | undefined {
    const { values, errors, flushErrors } = this.operands;
    let widest: Slot | undefined;
    let widestError = this.floatMode.unsignedZeros ? 0 : -1;
    for (let at = 0; at < args.length; at++) {
      const slot = args[at];
      const { value, low, high } = slot;
      if (at < this.lanes) this.first[at] = value;
      else this.second[at - this.lanes] = value;
      const isBounded = high - low < Infinity;
      const error = isBounded ? greater(value - low, high - value) : Infinity;
      values[at] = value;
      errors[at] = error;
      flushErrors[at] = flushError(slot);
      if (this.isAffine === true && isBounded) this.forms[at] = formOf(slot);
      if (error > widestError && !isExactIn(slot)) {
        widest = slot;
        widestError = error;
      }
    }
    return widest;
  }

  private inherit(to: Slot, lane: number, value: number, ownAllowance: number, widest: Slot): void {
    const { operands } = this;
    const allowance = operands.allowanceFrom(ownAllowance, "float");
    operands.linearise(lane);
    const form = this.isAffine === true ? this.weightedSum() : undefined;
    const { reach, remainder } = operands;
    const carried = form === undefined ? reach : Math.min(Math.abs(shiftOf(form)) + radiusOf(form), reach);
    const own = operands.ownError(value, carried, allowance, "float");
    const isInherited = carried + remainder > allowance;
    const cause = isInherited ? widest.cause : this.accuracy;
    setInexact(to, value, Math.fround(value - carried - own), Math.fround(value + carried + own), cause);
    if (isInherited) to.product = widest.product;
    if (form !== undefined) setForm(to, addError(form, own));
  }

  /** The first form waits for the second, to save a copy. */
  private weightedSum(): Form {
    const { forms } = this;
    const { slopes } = this.operands;
    let sum = NO_ERROR;
    let weight = 0;
    let terms = 0;
    for (let at = 0; at < forms.length; at++) {
      if (forms[at] === NO_ERROR || slopes[at] === 0) continue;
      sum = terms === 0 ? forms[at] : combined(weight, sum, slopes[at], forms[at], 0);
      weight = terms++ === 0 ? slopes[at] : 1;
    }
    return terms < 2 ? combined(weight, sum, 0, NO_ERROR, 0) : sum;
  }
}
