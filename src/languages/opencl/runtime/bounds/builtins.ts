// Finds what bounds the result of each pure built-in.

import type { Overload } from "../../../../ir/analysis.js";
import type { Numeric } from "../../../../ir/types.js";
import { type ExtremeResults, extremesOf, rangeOfLane } from "../../../../reference/bounds/extremes.js";
import { type Bounded, FloatBits, isBounded, reinterpreted } from "../../../../reference/bounds/inexact.js";
import { withEitherZero } from "../../../../reference/bounds/zeros.js";
import { type Bounder, lanewiseBounder } from "../../../../reference/builtins/bounders.js";
import { bindingOf, type PureBuiltin } from "../../../../reference/builtins/lanewise.js";
import { type Cell, causeOfAll, cellsOf, laneOf, taint, untainted } from "../../../../reference/runtime/values.js";
import { laneAt } from "../../../../reference/vectors.js";
import { pureBuiltin } from "../pure/lookup.js";
import { boundedGeometric, GEOMETRIC } from "./geometric.js";

export function bounderOf(overload: Overload, builtin: PureBuiltin, stored?: Numeric): Bounder {
  const { params, result } = bindingOf(overload);
  const name = overload.name.replace(/^(half|native|fast)_/, "");
  if (name.startsWith("as_") && builtin.lanewise) {
    return ([arg]) =>
      (value, lane) =>
        reinterpreted(laneAt(arg, lane), params[0].element, value, result.element);
  }
  if (GEOMETRIC[name]) return geometric(name, builtin);
  if (builtin.lanewise && !builtin.sources) return lanewiseBounder(overload, pureBuiltin, name, stored);
  const moves = /^(select|shuffle)/.test(name);
  return (args) => (value, lane) => {
    const places = builtin.sources?.(args.map(untainted), lane);
    const sources = places?.flatMap(([arg, from]) => laneAt(args[arg], from) ?? []) ?? args;
    const cause = causeOfAll(moves ? sources.slice(1) : sources);
    return taint(moves ? (sources[0] as Cell) : value, cause);
  };
}

function isBits(cell: Cell): cell is FloatBits {
  return cell instanceof FloatBits;
}

function boundedLanes(cells: readonly Cell[]): readonly Bounded[] {
  return cells.every(isBounded) ? cells : cells.map((cell) => (isBounded(cell) ? cell : laneOf(cell)));
}

function geometric(name: string, builtin: PureBuiltin): Bounder {
  return (args, how) => {
    const a = cellsOf(args[0]);
    const b = cellsOf(args[1] ?? a);
    // The lanes of the result that are known do not depend on these.
    const first = boundedLanes(a);
    const second = boundedLanes(b);
    const values = args.map(untainted);
    const extremes: ExtremeResults = extremesOf(how.floatMode, (model) => builtin.call(values, model, () => {}));
    const bits = a.find(isBits) ?? b.find(isBits);
    const operands = first.concat(second);
    return (value, lane) => {
      if (bits) return taint(value, bits.cause);
      if (Number.isNaN(value) || (name === "cross" && lane === 3)) return value;
      const linear = GEOMETRIC[name](first, second, lane);
      const range = rangeOfLane(extremes, lane);
      return withEitherZero(boundedGeometric(linear, operands, value as number, range, how), how);
    };
  };
}
