// The bounds of the geometric built-ins.

import { addError, weightedSum } from "../../../../reference/bounds/affine.js";
import { type FloatOperation, fusable } from "../../../../reference/bounds/arithmetic.js";
import { widestCause } from "../../../../reference/bounds/causes.js";
import { extremesOf, rangeOfLane } from "../../../../reference/bounds/extremes.js";
import {
  type Bounded,
  between,
  errorOf,
  FloatBits,
  isBounded,
  maxErrorOf,
} from "../../../../reference/bounds/inexact.js";
import { flushable, flushErrorOf, withEitherZero } from "../../../../reference/bounds/zeros.js";
import type { Bounder } from "../../../../reference/builtins/bounders.js";
import type { PureBuiltin } from "../../../../reference/builtins/lanewise.js";
import { roundTo } from "../../../../reference/numerics/floats.js";
import { type Cell, cellsOf, laneOf, Tainted, taint, untainted } from "../../../../reference/runtime/values.js";
import { isGeometric, Operands } from "./linearised.js";

function withOwnError(value: number, least: number, most: number, how: FloatOperation): Cell {
  if (Object.is(least, most)) return value;
  const own = how.causes.at("accuracy", how.site);
  return fusable(between(value, own, least, most), own, how);
}

function isBits(cell: Cell): cell is FloatBits {
  return cell instanceof FloatBits;
}

/** The lanes of the result that are known do not depend on those with no bound. */
function boundedLanes(cells: readonly Cell[]): readonly Bounded[] {
  return cells.every(isBounded) ? cells : cells.map((cell) => (isBounded(cell) ? cell : laneOf(cell)));
}

function ignore(): void {}

/** Undefined for a built-in that is not geometric. `name` is without `fast_`. */
export function geometricBounder(name: string, builtin: PureBuiltin): Bounder | undefined {
  if (!isGeometric(name)) return undefined;
  let operands: Operands | undefined;
  return (args, how) => {
    const given = args.length > 1 ? [...cellsOf(args[0]), ...cellsOf(args[1])] : cellsOf(args[0]);
    const bits = given.find(isBits);
    if (bits) return (value) => taint(value, bits.cause);
    const cells = boundedLanes(given);
    const values = args.map(untainted);
    const extremes = extremesOf(how.floatMode, (model) => builtin.call(values, model, ignore));
    // Where a zero may have either sign anyway, that of an argument adds nothing.
    const inherited = widestCause(how.floatMode.unsignedZeros ? cells.filter((cell) => maxErrorOf(cell) > 0) : cells);
    operands ??= new Operands(name, cells.length / args.length, args.length, how.floatMode);
    const linear = operands;
    cells.forEach((cell, at) => {
      linear.values[at] = laneOf(cell) as number;
      linear.errors[at] = maxErrorOf(cell);
      linear.flushErrors[at] = flushErrorOf(cell, how);
    });
    const boundOf = (value: number, lane: number): Cell => {
      const { 0: least, 1: most } = rangeOfLane(extremes, lane);
      if (!inherited) return withOwnError(value, least, most, how);
      linear.linearise(lane);
      const error = weightedSum(linear.slopes, cells.map(errorOf));
      const carried = Math.min(Math.abs(error.shift) + error.radius, linear.reach);
      const allowance = linear.allowanceFrom(Math.max(value - least, most - value), how.type);
      const own = linear.ownError(value, carried, allowance, how.type);
      if (!Number.isFinite(carried + own)) return new Tainted(value, inherited);
      const cause = carried + linear.remainder > allowance ? inherited : how.causes.at("accuracy", how.site);
      const [low, high] = [roundTo(value - carried - own, how.type), roundTo(value + carried + own, how.type)];
      return fusable(flushable(between(value, cause, low, high, addError(error, own)), how), cause, how);
    };
    return (value, lane) =>
      Number.isNaN(value) || (name === "cross" && lane === 3)
        ? value
        : withEitherZero(boundOf(value as number, lane), how);
  };
}
