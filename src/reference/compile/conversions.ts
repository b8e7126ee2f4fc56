// Casts and implicit conversions.
import type { Expression } from "../../ir/tree.js";
import { isFloat, type Lane, type Numeric, numeric, sameType, type Type } from "../../ir/types.js";
import { boundedConversion } from "../bounds/conversions.js";
import { isBounded } from "../bounds/inexact.js";
import { clampedTo, converterOf, fitsInteger } from "../numerics/convert.js";
import type { FloatMode } from "../numerics/error-model.js";
import { NOWHERE } from "../runtime/allocation.js";
import { quoteSite, type Site } from "../runtime/faults.js";
import type { Evaluate } from "../runtime/frame.js";
import { addressCause, noteInvalid, pointerFromInteger } from "../runtime/memory.js";
import type { Run } from "../runtime/run.js";
import {
  type Cell,
  causeOf,
  type FatPointer,
  laneOf,
  type RuntimeValue,
  splat,
  TAINT,
  Tainted,
  taint,
} from "../runtime/values.js";
import type { Builder } from "./builder.js";
import { applyFloatMode, isNonFinite } from "./floats.js";
import { unknownAfter } from "./unknown-values.js";

type Conversion = (value: RuntimeValue, run: Run) => RuntimeValue;

export function converted(b: Builder, node: Expression, to: Type): Evaluate {
  const from = b.typeOf(node);
  const evaluate = b.expression(node);
  if (from.kind === "unknown") return unknownAfter(b, node, to, [evaluate]);
  if (node.kind === "Number" && !isFloat(from) && to.kind === "numeric" && to.lanes === 1 && !b.unit.positions) {
    const constant = converterOf((from as Numeric).element, to.element)(b.analysis.constantOf(node) ?? 0);
    return () => constant;
  }
  const convert = conversionOf(b, node, from, to);
  return convert ? (frame) => convert(evaluate(frame), frame.run) : evaluate;
}

/** Undefined where the value stays as it is. */
export function conversionOf(b: Builder, node: Expression, from: Type, to: Type): Conversion | undefined {
  if (from.kind === "numeric" && to.kind === "numeric") return numericConversion(b, node, from, to);
  if (from.kind === "numeric") {
    if (to.kind === "pointer") return (value) => pointerFromInteger(value as Cell);
    const isSampler = to.kind === "handle" && to.name === "sampler_t";
    return isSampler ? (value) => b.language.samplerFromBits?.(Number(laneOf(value as Cell))) : undefined;
  }
  if (from.kind !== "pointer" && from.kind !== "array") return undefined;
  if (to.kind === "numeric") return addressConversion(b.site(node), to);
  return to.kind === "pointer" ? pointerConversion(from.kind === "array" ? from.of : from.to, to.to) : undefined;
}

function addressConversion(site: Site, to: Numeric): Conversion {
  const convert = converterOf("long", to.element);
  return (value, run) => {
    const pointer = value as FatPointer;
    if (to.element === "bool") noteInvalid(run, pointer, site);
    const cause = to.element === "bool" ? pointer.history?.cause : addressCause(run, pointer, site);
    return taint(convert(BigInt(pointer.address)), cause);
  };
}

function pointerConversion(from: Type, to: Type): Conversion | undefined {
  if (sameType(from, to) || to.kind === "void") return undefined;
  // A pointer to a member leads back to its struct, and one to bytes may visit the whole object.
  const widens = to.kind !== "numeric" || to.element === "char" || to.element === "uchar";
  return (value) => {
    const pointer = value as FatPointer;
    if (pointer.block === NOWHERE) return pointer;
    return (widens ? pointer.widened() : pointer).with({ punned: true });
  };
}

function numericConversion(b: Builder, node: Expression, from: Numeric, to: Numeric): Conversion | undefined {
  if (from.lanes === 1 && to.lanes > 1) {
    const isBool = from.element === "bool";
    const convert = numericConversion(b, node, isBool ? numeric("int") : from, numeric(to.element));
    if (!convert && !isBool) return (value) => splat(value as Cell, to.lanes);
    return (value, run) => {
      // True is -1 in a vector.
      const scalar = isBool && laneOf(value as Cell) ? taint(-1, causeOf(value as Cell)) : value;
      return splat((convert ? convert(scalar, run) : scalar) as Cell, to.lanes);
    };
  }
  if (from.element === to.element) return undefined;
  const site = b.operation(node, from);
  const { contracts } = b;
  const convert = laneConversion(from, to, site, contracts);
  const hasFloats = isFloat(from) || isFloat(to);
  const onCell = (cell: Cell, run: Run): Cell => {
    const { causes, floatMode } = run.choices;
    if (typeof cell !== "object" && !(causes && hasFloats)) return convert(cell, run);
    run.muted = causeOf(cell);
    const result = convert(laneOf(cell), run);
    run.muted = undefined;
    if (!causes || !isBounded(cell) || typeof result === "object") return taint(result, causeOf(cell));
    return boundedConversion(cell, from.element, result, { type: to.element, site, contracts, floatMode, causes });
  };
  if (from.lanes === 1) return onCell as Conversion;
  return (value, run) => (value as Cell[]).map((cell) => onCell(cell, run));
}

function laneConversion(from: Numeric, to: Numeric, site: Site, contracts: boolean): (lane: Lane, run: Run) => Cell {
  const convert = converterOf(from.element, to.element);
  if (isFloat(to)) {
    const [truncate, down, up] = (["rtz", "rtn", "rtp"] as const).map((rounding) =>
      converterOf(from.element, to.element, { rounding }),
    );
    const otherThan = (nearest: number, source: Lane, { anyRounding }: FloatMode): number =>
      (anyRounding ? (nearest > source ? down : up) : truncate)(source) as number;
    return (lane, { choices }) => {
      const source = isFloat(from) ? choices.flushed(lane as number, from.element) : lane;
      const nearest = convert(source) as number;
      const { floatMode } = choices;
      const hasChoice = floatMode.embedded || (floatMode.anyRounding && nearest !== source);
      const result = hasChoice ? choices.either(nearest, otherThan(nearest, source, floatMode)) : nearest;
      // A compiler may do in floats what was written in doubles, and then fuse it.
      if (from.element === "double") choices.noteProduct(source as number, 1, result, to.element, contracts);
      return isFloat(from) || floatMode.anyRounding ? applyFloatMode(choices, result, to.element, [lane]) : result;
    };
  }
  if (!isFloat(from)) return convert;
  return (lane, run) => {
    const value = run.choices.flushed(lane as number, from.element);
    if (to.element === "bool" && run.choices.floatMode.finiteOnly && isNonFinite(value)) {
      return new Tainted(1, TAINT.nonFinite);
    }
    if (fitsInteger(value, to.element)) return convert(value);
    if (run.choices.floatMode.clampsConversions) {
      return taint(
        convert(clampedTo(to.element, value || 0, from.element)),
        isNonFinite(value) ? TAINT.nonFinite : undefined,
      );
    }
    const message = `${quoteSite(site)} is ${value}, which does not fit ${to.element}`;
    return taint(convert(value), run.unspecified("conversion-range", site, message));
  };
}
