// The code for the geometric built-ins on `float`s of a moderate size.
import type { Numeric } from "../../../../ir/types.js";
import { type AffineForm, NO_ERROR } from "../../../../reference/bounds/affine.js";
import { causeCode, type Slot } from "../../../../reference/bounds/intervals.js";
import { formOf, setForm, setUnbounded } from "../../../../reference/codegen/affine-slots.js";
import { generalCall } from "../../../../reference/codegen/calls.js";
import type { Emitter, Parts } from "../../../../reference/codegen/emitter.js";
import { isSettled } from "../../../../reference/codegen/operators.js";
import { makeFusable, maxError } from "../../../../reference/codegen/slot-arithmetic.js";
import { inheritHistory, isExactIn, isUnbounded, setExact, setInexact } from "../../../../reference/codegen/slots.js";
import type { CallSite } from "../../../../reference/language-runtime.js";
import type { FloatMode } from "../../../../reference/numerics/error-model.js";
import { floatUlp } from "../../../../reference/numerics/floats.js";
import { allowanceScale, LINEARISERS, type Linearise, laneBound, type Operand } from "../bounds/linearised.js";
import { GEOMETRY, type Geometry, isModerate } from "../pure/geometric.js";
import { furthest } from "./intervals.js";

/** Undefined, with no code written, for a call that has no fast path. */
export function geometric(e: Emitter, call: CallSite, args: readonly Parts[]): Parts | undefined {
  const { name, params } = call.overload;
  const { relaxed, embedded } = e.module.floatMode;
  if (!Object.hasOwn(GEOMETRY, name) || (params[0] as Numeric).element !== "float" || relaxed || embedded)
    return undefined;
  return e.findsBounds ? inSlots(e, call, args) : inLocals(e, call, args);
}

function inLocals(e: Emitter, call: CallSite, args: readonly Parts[]): Parts | undefined {
  const { name, result } = call.overload;
  const [a, b = a] = args;
  const dot = a.map((lane, index) => `${lane}*${b[index]}`).join("+");
  const cross = (j: number, k: number): string => `${a[j]}*${b[k]}-${a[k]}*${b[j]}`;
  const lanes = new Map([
    ["dot", [dot]],
    ["length", [`${e.constant(Math.sqrt)}(${dot})`]],
    ["cross", [cross(1, 2), cross(2, 0), cross(0, 1), "0"].slice(0, a.length)],
  ]).get(name);
  const applies = isSettled(e, "float", "error");
  if (!lanes || applies === "false") return undefined;
  const isModerate = `${args
    .flat()
    .map((lane) => `abs(${lane})`)
    .join("+")}<1e15`;
  const fast = (): Parts => lanes.map((code) => e.normal("float", `fround(${code})`));
  return e.either(result, `${applies}&&${isModerate}`, fast, () => generalCall(e, call, args));
}

function inSlots(e: Emitter, call: CallSite, args: readonly Parts[]): Parts {
  const { name, params, result } = call.overload;
  const site = call.site({ scalar: (result as Numeric).lanes === 1 });
  const lanes = e.variable(result);
  const builtin = new SlotBuiltin(
    name,
    (params[0] as Numeric).lanes,
    e.module.floatMode,
    e.isAffine,
    site.id,
    causeCode("accuracy", site),
  );
  e.nested(`if(!${e.constant(builtin)}.call([${lanes}],[${args.flat()}]))`, () =>
    e.assign(result, lanes, generalCall(e, { ...call, used: true }, args)),
  );
  return lanes;
}

class SlotOperand implements Operand {
  readonly values: number[];
  readonly errors: number[];
  readonly forms: Readonly<AffineForm>[];

  constructor(lanes: number) {
    [this.values, this.errors] = [0, 1].map(() => Array.from({ length: lanes }, () => 0.5));
    this.forms = this.values.map(() => NO_ERROR);
  }
}

/** One call, as `bounds/geometric.ts` bounds it. */
class SlotBuiltin {
  private readonly geometry: Geometry;
  private readonly linearise: Linearise;
  private readonly a: SlotOperand;
  private readonly b: SlotOperand;

  constructor(
    private readonly name: string,
    private readonly lanes: number,
    readonly floatMode: FloatMode,
    private readonly isAffine: boolean,
    private readonly site: number,
    private readonly accuracy: number,
  ) {
    this.geometry = GEOMETRY[name];
    this.linearise = LINEARISERS[name.replace("fast_", "")] as Linearise;
    this.a = new SlotOperand(lanes);
    this.b = /length|normalize/.test(name) ? this.a : new SlotOperand(lanes);
  }

  /** `args` has the lanes of all arguments. False leaves the call to the general code. */
  call(result: readonly Slot[], args: readonly Slot[]): boolean {
    const { a, b, lanes } = this;
    let widest: Slot | undefined;
    for (let index = 0; index < args.length; index++) {
      const slot = args[index];
      if (!isModerate(slot.value)) return false;
      const { values, errors, forms } = index < lanes ? a : b;
      const lane = index < lanes ? index : index - lanes;
      values[lane] = slot.value;
      errors[lane] = maxError(slot);
      if (this.isAffine && !isUnbounded(slot)) forms[lane] = formOf(slot);
      if (!isExactIn(slot) && (!widest || errors[lane] > maxError(widest))) widest = slot;
    }
    const { exact, allowance } = this.geometry(a.values, b.values, "float", this);
    if (!allowance) return false;
    const { ulps = 0, absolute = 0 } = allowance;
    const scale = allowanceScale(a, b);
    for (let lane = 0; lane < result.length; lane++) {
      const to = result[lane];
      const value = Math.fround(exact[lane]);
      const error = exact[lane] === 0 ? absolute : Math.max(absolute, ulps * floatUlp(Math.abs(exact[lane])));
      const least = error === 0 ? value : furthest(exact[lane], error, -1);
      const most = error === 0 ? value : furthest(exact[lane], error, 1);
      if ((lane === 3 && this.name === "cross") || (!widest && error === 0)) setExact(to, value);
      else if (widest && isUnbounded(widest)) setUnbounded(to, value, widest.cause);
      else {
        if (widest) this.inherit(to, lane, value, scale * Math.max(value - least, most - value), widest);
        else setInexact(to, value, least, most, this.accuracy);
        if (!this.isAffine) inheritHistory(to, args);
        makeFusable(to, this.site, 0);
      }
    }
    return true;
  }

  private inherit(to: Slot, lane: number, value: number, allowance: number, widest: Slot): void {
    const linear = this.linearise(this.a, this.b, lane);
    const { low, high, form, isInherited } = laneBound(linear, value, allowance, "float", this.isAffine);
    setInexact(to, value, low, high, isInherited ? widest.cause : this.accuracy);
    if (isInherited) to.product = widest.product;
    if (form) setForm(to, form);
  }
}
