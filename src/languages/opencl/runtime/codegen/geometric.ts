// The code for the geometric built-ins on `float`s of a moderate size.
import type { Numeric } from "../../../../ir/types.js";
import { causeCode } from "../../../../reference/bounds/intervals.js";
import { generalCall } from "../../../../reference/codegen/calls.js";
import type { Emitter, Parts } from "../../../../reference/codegen/emitter.js";
import { eitherZeroSlot, isSettled } from "../../../../reference/codegen/operators.js";
import type { CallSite } from "../../../../reference/language-runtime.js";
import { isGeometric } from "../bounds/linearised.js";
import { GeometricCall } from "./geometric-slots.js";

/** Undefined, with no code written, for a call that has no fast path. */
export function geometric(e: Emitter, call: CallSite, args: readonly Parts[]): Parts | undefined {
  const { name, params } = call.overload;
  const { relaxed, embedded } = e.module.floatMode;
  if (!isGeometric(name) || (params[0] as Numeric).element !== "float" || relaxed || embedded) return undefined;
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
  const builtin = new GeometricCall(
    name,
    (params[0] as Numeric).lanes,
    params.length,
    e.module.floatMode,
    e.isAffine,
    site.id,
    causeCode("accuracy", site),
  );
  e.nested(`if(${e.constant(builtin)}.call([${lanes}],[${args.flat()}])===false)`, () =>
    e.assign(result, lanes, generalCall(e, { ...call, used: true }, args)),
  );
  return lanes.map((slot, lane) => (name === "cross" && lane === 3 ? slot : eitherZeroSlot(e, slot, site)));
}
