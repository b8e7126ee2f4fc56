// The code for the common built-ins that touch no memory. Each has a fast path for ordinary arguments.
import { isFloat, type Numeric, numeric, SCALARS, type ScalarName } from "../../../../ir/types.js";
import { causeCode, type Slot } from "../../../../reference/bounds/intervals.js";
import { generalCall } from "../../../../reference/codegen/calls.js";
import { fromInteger, toInteger } from "../../../../reference/codegen/conversions.js";
import { type Emitter, isWide, type Parts } from "../../../../reference/codegen/emitter.js";
import { selected } from "../../../../reference/codegen/expressions.js";
import { eitherZeroSlot, isSettled, requireFinite, rounded, wrapped } from "../../../../reference/codegen/operators.js";
import { absolute, clamp, extreme, ROUNDINGS, stepwise } from "../../../../reference/codegen/slot-builtins.js";
import type { CallSite } from "../../../../reference/language-runtime.js";
import { INTEGERS } from "../../../../reference/numerics/convert.js";
import { fusedMultiplyAdd } from "../../../../reference/numerics/floats.js";
import type { Site } from "../../../../reference/runtime/faults.js";
import { pureBuiltin } from "../pure/lookup.js";
import { specifiedFunction } from "../pure/transcendental.js";
import { geometric } from "./geometric.js";
import * as bounded from "./intervals.js";

/** One lane of a call. */
interface LaneCall {
  readonly name: string;
  /** Of the first argument. */
  readonly element: ScalarName;
  readonly result: Numeric;
  readonly args: Parts;
  readonly hasOnlyFloats: boolean;
  readonly site: Site;
  general(): Parts;
}

/** Undefined, with no code written, for a built-in that has no fast path. */
type LaneGenerator = (e: Emitter, call: LaneCall) => string | undefined;

export function pureCall(e: Emitter, call: CallSite, args: readonly Parts[]): Parts | undefined {
  const { name, params, result } = call.overload;
  if (result.kind !== "numeric" || params.some(({ kind }) => kind !== "numeric")) return undefined;
  const builtin = pureBuiltin(call.overload);
  const types = params as readonly Numeric[];
  if (!builtin?.lanewise) return builtin && geometric(e, call, args);
  const { element } = types[0];
  if (name === "select" && !(isFloat(result) && e.module.floatMode.finiteOnly))
    return selected(e, result, types[2], args[2], args[1], args[0]);
  // These differ between a scalar and a lane of a vector.
  if (/^(is|signbit$|select$)/.test(name)) return generalCall(e, call, args, true);
  // A sample draws the signs of zeros after all lanes, and must draw in the same order in both tiers.
  if (e.module.style === "general" && e.module.floatMode.unsignedZeros && isFloat(result))
    return generalCall(e, call, args, true);
  const site = call.site({ scalar: result.lanes === 1 });
  const overload = { name, params: types.map((type) => numeric(type.element)), result: numeric(result.element) };
  const onLane = { ...call, overload, used: true, site: () => site };
  const hasOnlyFloats = types.every(isFloat);
  const onFloats = e.inSlots(types[0]) ? inSlots : inLocals;
  const generate = /^(convert|as)_/.test(name) ? conversion : isFloat(types[0]) ? onFloats : onIntegers;
  return Array.from({ length: result.lanes }, (_, lane) => {
    const own = args.map((arg) => [arg[lane] ?? arg[0]]);
    const general = (): Parts => generalCall(e, onLane, own);
    const value = generate(e, {
      name,
      element,
      result: overload.result,
      args: own.flat(),
      hasOnlyFloats,
      site,
      general,
    });
    return value && e.inSlots(result) ? eitherZeroSlot(e, value, site) : (value ?? general()[0]);
  });
}

const WHOLE = { rte: "rint", rtp: "ceil", rtn: "floor", rtz: "trunc" } as const;

const conversion: LaneGenerator = (e, { name, element: from, result, args: [x], general }) => {
  const to = result.element;
  const [fromFloat, toFloat] = [SCALARS[from].class === "float", isFloat(result)];
  if (name.startsWith("as_")) return fromFloat || toFloat ? undefined : fromInteger(e, from, to, x, general);
  const rounding = /rt[ezpn]$/.exec(name)?.[0] as keyof typeof WHOLE | undefined;
  const saturates = name.includes("_sat");
  if (fromFloat) {
    if (toFloat || from === "half") return undefined;
    return toInteger(e, from, to, x, WHOLE[rounding ?? "rtz"], general, saturates);
  }
  if (toFloat) {
    const applies = e.module.floatMode.unsignedZeros && !e.findsBounds ? `${x}!==0||${isSettled(e, to)}` : "true";
    return rounding ? undefined : e.either(result, applies, () => [fromInteger(e, from, to, x, general)], general)[0];
  }
  if (!saturates) return fromInteger(e, from, to, x, general);
  const { min, max } = INTEGERS[to];
  return isWide(from) || isWide(to) ? undefined : e.temp(`${x}<${min}?${min}:${x}>${max}?${max}:${x}`);
};

const onIntegers: LaneGenerator = (e, { name, element, args: [x, y, z] }) => {
  if (name === "min") return e.temp(`${y}<${x}?${y}:${x}`);
  if (name === "max") return e.temp(`${x}<${y}?${y}:${x}`);
  if (name === "clamp") {
    e.bailIf(`${y}>${z}`);
    return e.temp(`${x}<${y}?${y}:${x}>${z}?${z}:${x}`);
  }
  if (isWide(element)) return undefined;
  if (name === "abs") return e.temp(`abs(${x})`);
  if (name === "rotate" && SCALARS[element].bytes === 4) return e.temp(wrapped(element, `${x}<<${y}|${x}>>>32-${y}`));
  if (name !== "mul24" && name !== "mad24") return undefined;
  const least = INTEGERS[element].signed ? -(2 ** 23) : 0;
  for (const factor of [x, y]) e.bailIf(`${factor}<${least}||${factor}>=${least + 2 ** 24}`);
  return e.temp(wrapped(element, `imul(${x},${y})+${z ?? 0}`));
};

const inLocals: LaneGenerator = (e, { name, element, result, args, general }) => {
  if (element === "half") return undefined;
  const { floatMode } = e.module;
  const [x, y, z] = args;
  const where = (applies: string, code: () => string): string => {
    const fast = (): Parts => {
      const value = e.normal(element, code());
      requireFinite(e, value, ...args);
      return [value];
    };
    return e.either(result, applies, fast, general)[0];
  };
  const isPlain = floatMode.unsignedZeros ? isSettled(e, element) : "true";
  const exact = name === "fabs" ? Math.abs : ROUNDINGS.get(name);
  if (exact) return where(isPlain, () => e.call(exact, x));
  // Zeros of both signs leave a choice.
  const differ = (a: string, b: string): string => `(${a}!==0||${b}!==0||1/${a}===1/${b})`;
  const areFinite = `${isPlain}&&${args.map((arg) => `${arg}*0`).join("+")}===0`;
  if (/^f?min$/.test(name)) return where(`${areFinite}&&${differ(x, y)}`, () => `min(${x},${y})`);
  if (/^f?max$/.test(name)) return where(`${areFinite}&&${differ(x, y)}`, () => `max(${x},${y})`);
  if (name === "clamp")
    return where(`${areFinite}&&${y}<${z}&&${differ(x, y)}&&${differ(x, z)}`, () => `min(max(${x},${y}),${z})`);
  if (floatMode.embedded) return undefined;
  if (name === "fma") return where(isPlain, () => e.call(fusedMultiplyAdd, x, y, z, e.constant(element)));
  if (name === "mad" && element === "float") {
    const applies = `${isSettled(e, element, "either")}||${isPlain}&&fround(${x}*${y})===${x}*${y}`;
    return where(applies, () => `fround(${e.normal(element, `fround(${x}*${y})`)}+${z})`);
  }
  const specified = specifiedFunction(name, element, floatMode);
  if (!specified) return undefined;
  const code = (): string => rounded(element, e.call(specified.compute, x, y ?? 0, 0, e.constant(element)));
  if (specified.isCorrectlyRounded) return where(isPlain, code);
  const hasBound = floatMode.relaxed ? `&&${e.call(specified.allowanceAt, x, y ?? 0)}!==undefined` : "";
  return where(isSettled(e, element, "error") + hasBound, code);
};

const inSlots: LaneGenerator = (e, { name, element, result, args, hasOnlyFloats, site, general }) => {
  if (element !== "float") return undefined;
  const [x, y, z] = args;
  const by = (fast: (to: Slot, ...rest: never[]) => boolean, ...rest: (string | number | boolean)[]): string => {
    requireFinite(e, ...args);
    return e.slotBy(result, (to) => e.call(fast, to, ...rest), general);
  };
  const [fusing, accuracy] = [causeCode("fusing", site), causeCode("accuracy", site)];
  const exact = ROUNDINGS.get(name);
  if (exact) return by(stepwise, x, e.constant(exact));
  if (name === "fabs") return by(absolute, x, accuracy);
  if (/^f?(min|max)$/.test(name)) return by(extreme, x, y, name.endsWith("max"));
  if (name === "clamp") return by(clamp, x, y, z);
  if (name === "mix") return by(bounded.mix, x, y, z, site.id, accuracy);
  if (name === "mad" || name === "fma") {
    const { product, sum } = e.onSlots;
    const steps = [e.slot(), e.constant(product), e.constant(sum)];
    return by(
      bounded.multiplyAdd,
      x,
      y,
      z,
      ...steps,
      name === "fma",
      e.module.floatMode.relaxed,
      site.id,
      fusing,
      accuracy,
    );
  }
  const specified = specifiedFunction(name, element, e.module.floatMode);
  if (!specified || specified.isCorrectlyRounded || !hasOnlyFloats) return undefined;
  const approximate = e.isAffine ? bounded.approximateAffine : bounded.approximate;
  return by(approximate, x, y ?? e.literal("float", 0), e.constant(specified), site.id, accuracy);
};
