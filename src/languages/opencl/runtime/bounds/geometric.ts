// The bounds of the geometric built-ins.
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
import { withEitherZero } from "../../../../reference/bounds/zeros.js";
import type { Bounder } from "../../../../reference/builtins/bounders.js";
import type { PureBuiltin } from "../../../../reference/builtins/lanewise.js";
import { type Cell, cellsOf, laneOf, Tainted, taint, untainted } from "../../../../reference/runtime/values.js";
import { allowanceScale, LINEARISERS, laneBound, type Operand } from "./linearised.js";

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

function operandOf(cells: readonly Bounded[]): Operand {
  return { values: cells.map(laneOf) as number[], errors: cells.map(maxErrorOf), forms: cells.map(errorOf) };
}

function ignore(): void {}

/** Undefined for a built-in that is not geometric. `name` is without `fast_`. */
export function geometricBounder(name: string, builtin: PureBuiltin): Bounder | undefined {
  const linearise = LINEARISERS[name];
  if (!linearise) return undefined;
  return (args, how) => {
    const given = args.map(cellsOf);
    const bits = given[0].find(isBits) ?? given[1]?.find(isBits);
    if (bits) return (value) => taint(value, bits.cause);
    const [first, second = first] = given.map(boundedLanes);
    const values = args.map(untainted);
    const extremes = extremesOf(how.floatMode, (model) => builtin.call(values, model, ignore));
    const inherited = widestCause([...first, ...second]);
    const [a, b] = [operandOf(first), operandOf(second)];
    const boundOf = (value: number, lane: number): Cell => {
      const { 0: least, 1: most } = rangeOfLane(extremes, lane);
      if (!inherited) return withOwnError(value, least, most, how);
      const allowance = allowanceScale(a, b) * Math.max(value - least, most - value);
      const { low, high, form, isInherited } = laneBound(linearise(a, b, lane), value, allowance, how.type, true);
      if (!Number.isFinite(high - low)) return new Tainted(value, inherited);
      const cause = isInherited ? inherited : how.causes.at("accuracy", how.site);
      return fusable(between(value, cause, low, high, form), cause, how);
    };
    return (value, lane) =>
      Number.isNaN(value) || (name === "cross" && lane === 3)
        ? value
        : withEitherZero(boundOf(value as number, lane), how);
  };
}
