// Gives the lanes of a pure built-in's result their bounds.
import type { Overload } from "../../ir/analysis.js";
import { isFloat, type Lane, type Numeric, type Type, type Value } from "../../ir/types.js";
import type { FloatOperation } from "../bounds/arithmetic.js";
import { type Bounded, FloatBits, isBounded } from "../bounds/inexact.js";
import { boundedLane } from "../bounds/lanewise.js";
import { withEitherZero } from "../bounds/zeros.js";
import type { ErrorModel } from "../numerics/error-model.js";
import { type Cell, causeOfAll, isVector, laneOf, type Numbers, taint } from "../runtime/values.js";
import { laneAt } from "../vectors.js";
import { bindingOf, type PureBuiltin } from "./lanewise.js";

export type Lookup = (overload: Overload) => PureBuiltin | undefined;

/** For the arguments of one call, what gives a lane of the result its bound. `value` is that lane in this run. */
export type Bounder = (args: readonly Numbers[], how: FloatOperation) => (value: Lane, lane: number) => Cell;

/** The value without its bounds. What has no bound stays as it is. */
export function withoutBounds(value: Numbers): Numbers {
  const strip = (cell: Cell): Cell => (isBounded(cell) || cell instanceof FloatBits ? laneOf(cell) : cell);
  return isVector(value) ? value.map(strip) : strip(value);
}

function scalarOf<T extends Type>(type: T): T {
  return type.kind === "numeric" ? { ...type, lanes: 1 } : type;
}

/** For a built-in that works lane by lane. `name` is the one that `boundedLane` knows it by. */
export function lanewiseBounder(overload: Overload, lookup: Lookup, name: string, stored?: Numeric): Bounder {
  const scalar = { ...overload, params: overload.params.map(scalarOf), result: scalarOf(overload.result) };
  const { call } = lookup(scalar) as PureBuiltin;
  const { params, result } = bindingOf(overload);
  // True is -1 in a vector.
  const negates = result.lanes > 1 && /^(is|signbit$)/.test(name);
  let second: Value = 0;
  const keep = (value: Value): void => {
    second = value;
  };
  const compute = (args: readonly Lane[], model: ErrorModel): Value => {
    const value = call(args, model, keep) as Lane;
    return stored ? second : negates && value ? -value : value;
  };
  const builtin = { name, params, result: stored ?? result, compute };
  return (args, how) => (value, lane) => {
    const cells = args.map((arg) => laneAt(arg, lane));
    if (!cells.every(isBounded)) return taint(value, causeOfAll(cells));
    const cell = boundedLane(builtin, cells as Bounded[], value, how);
    return isFloat(builtin.result) ? withEitherZero(cell, how) : cell;
  };
}
