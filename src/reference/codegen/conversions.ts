// The code for casts and implicit conversions.
import type { Expression } from "../../ir/tree.js";
import { isFloat, type Numeric, numeric, type ScalarName, sameType, type Type } from "../../ir/types.js";
import { Slot } from "../bounds/intervals.js";
import { conversionOf } from "../compile/conversions.js";
import { converterOf, INTEGERS } from "../numerics/convert.js";
import { NOWHERE } from "../runtime/allocation.js";
import { requireRelated } from "./accesses.js";
import { type Emitter, isWide, NotGenerated, type Parts, partCount } from "./emitter.js";
import { lowWord } from "./longs.js";
import { isSettled, requireFinite, rounded, wrapped } from "./operators.js";
import { isExactIn } from "./slots.js";

export function converted(e: Emitter, node: Expression, to: Type): Parts {
  const { analysis, language } = e.b;
  const from = e.b.typeOf(node);
  const constant = from.kind === "numeric" && !isFloat(from) ? analysis.constantOf(node) : undefined;
  if (constant !== undefined) {
    if (to.kind === "pointer" && Number(constant) === 0) return nullPointer(e);
    if (to.kind === "handle" && to.name === "sampler_t")
      return [e.constant(language.samplerFromBits?.(Number(constant)))];
    if (node.kind === "Number" && to.kind === "numeric" && to.lanes === 1)
      return [e.literal(to.element, converterOf((from as Numeric).element, to.element)(constant))];
  }
  const value = (): Parts => convert(e, node, from, to, e.expression(node));
  return node.kind === "Number" && e.inSlots(from) && e.inSlots(to) && !sameType(from, to)
    ? once(e, to, value)
    : value();
}

/** For floats that are the same each time. The history of an error does not outlive an attempt, so only exact ones stay. */
function once(e: Emitter, type: Type, value: () => Parts): Parts {
  const isSet = e.module.runVariable();
  const slots = Array.from({ length: partCount(type) }, () => e.constant(new Slot()));
  e.line(`if(${isSet}===undefined){`);
  e.assign(type, slots, value());
  e.line(`if(${slots.map((slot) => e.call(isExactIn, slot)).join("&&")})${isSet}=true}`);
  return slots;
}

export function nullPointer(e: Emitter): Parts {
  return [e.constant(NOWHERE.pointer), "0"];
}

export function convert(e: Emitter, node: Expression, from: Type, to: Type, value: Parts): Parts {
  if (from.kind === "numeric" && to.kind === "numeric") {
    if (from.lanes > 1 || to.lanes === 1) return value.map((lane) => convertLane(e, node, from, to, lane));
    // True is -1 in a vector.
    const [type, scalar] = from.element === "bool" ? [numeric("int"), e.temp(`0-${value[0]}`)] : [from, value[0]];
    return new Array(to.lanes).fill(convertLane(e, node, type, to, scalar));
  }
  const conversion = conversionOf(e.b, node, from, to);
  if (!conversion) return value;
  if (from.kind === "numeric") throw new NotGenerated();
  const [region, offset] = e.escaped(value);
  if (to.kind === "pointer") {
    // Most casts meet the same region again and again.
    const [last, result] = [e.module.runVariable(), e.module.runVariable()];
    e.line(`if(${region}!==${last})${result}=${e.call(conversion, `${last}=${region}`)}`);
    return [e.temp(result), offset];
  }
  if (to.kind !== "numeric" || to.element !== "bool") throw new NotGenerated();
  e.line(e.call(requireRelated, region, offset, ...nullPointer(e), true));
  return [e.temp(`${region}.block===${e.constant(NOWHERE)}?0:1`)];
}

function convertLane(e: Emitter, node: Expression, source: Numeric, target: Numeric, lane: string): string {
  if (source.element === target.element) return lane;
  const [from, to] = [numeric(source.element), numeric(target.element)];
  const general = (): Parts => {
    const conversion = conversionOf(e.b, node, from, to) as () => unknown;
    return e.unboxed(to, e.call(conversion, e.boxed(from, [lane]), "run"), () => (isFloat(from) ? [lane] : []));
  };
  if (!isFloat(from)) return fromInteger(e, from.element, to.element, lane, general);
  if (from.element === "half" || to.element === "half" || to.element === "bool") return general()[0];
  if (!isFloat(to)) return toInteger(e, from.element, to.element, lane, "trunc", general);
  if (e.inSlots(from)) {
    requireFinite(e, lane);
    // The general code adds a flush to the form of a range around zero.
    const staysSame = e.isAffine ? `${lane}.low>0||${lane}.high<0||${lane}.low===${lane}.high` : "true";
    return (to.element === "double" ? e.either(to, staysSame, () => [lane], general) : general())[0];
  }
  const applies = to.element === "double" ? isSettled(e, "double") : isSettled(e, "float", "either");
  const fast = (): Parts => {
    const result = e.normal(to.element, rounded(to.element, lane));
    requireFinite(e, result);
    return [result];
  };
  return e.either(to, applies, fast, general)[0];
}

/** Wraps, or rounds to nearest. */
export function fromInteger(e: Emitter, from: ScalarName, to: ScalarName, lane: string, general: () => Parts): string {
  if (to === "bool") return e.temp(`${lane}===0?0:1`);
  const type = numeric(to);
  const isNumber = isWide(from) ? `typeof ${lane}==="number"` : "true";
  if (isFloat(type)) {
    const { embedded, anyRounding } = e.module.floatMode;
    const isNearest = anyRounding ? `${isSettled(e, to, "either")}||${rounded(to, lane)}===${lane}` : isNumber;
    const applies = to === "half" || embedded ? "false" : isNearest;
    return e.either(type, applies, () => [e.exact(to, rounded(to, lane))], general)[0];
  }
  const [source, target] = [INTEGERS[from], INTEGERS[to]];
  if (source.from >= target.from && source.below <= target.below) return lane;
  if (isWide(to)) return e.either(type, to === "ulong" ? `${lane}>=0` : isNumber, () => [lane], general)[0];
  return e.temp(wrapped(to, isWide(from) ? `${isNumber}?${lane}:${e.call(lowWord, lane)}` : lane));
}

/** `whole` names the function of generated code that rounds. `general` takes what does not fit, or may step. */
export function toInteger(
  e: Emitter,
  from: ScalarName,
  to: ScalarName,
  lane: string,
  whole: "trunc" | "floor" | "ceil" | "rint",
  general: () => Parts,
  saturates = false,
): string {
  const [least, most] = [Math.max(INTEGERS[to].from, -(2 ** 52)), Math.min(INTEGERS[to].below - 1, 2 ** 52)];
  const isClamped = saturates && !isWide(to);
  const step = (code: string): string =>
    e.temp(isClamped ? `min(max(${whole}(${code}),${least}),${most})` : `${whole}(${code})`);
  const inSlot = e.inSlots(numeric(from));
  requireFinite(e, lane);
  const value = step(inSlot ? `${lane}.low` : lane);
  const isDecided = inSlot ? `&&${value}===${step(`${lane}.high`)}` : "";
  const fast = (): Parts => [e.temp(isWide(to) ? `${value}+0` : wrapped(to, value))];
  return e.either(numeric(to), `${value}>=${least}&&${value}<=${most}${isDecided}`, fast, general)[0];
}
