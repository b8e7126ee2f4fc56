// Operators on whole values: lane by lane, and with unknown lanes carried through.
import { COMPARISONS } from "../../ir/operators.js";
import type { ArithmeticOperator, BinaryOperator } from "../../ir/tree.js";
import { isFloat, type Lane, type Numeric, SCALARS } from "../../ir/types.js";
import { boundedResult } from "../bounds/arithmetic.js";
import { type ErrorCauses, widestCause } from "../bounds/causes.js";
import { boundedTest, enumerated } from "../bounds/discrete.js";
import { type Bounded, isBounded, isExact } from "../bounds/inexact.js";
import { flushable } from "../bounds/zeros.js";
import type { Site } from "../runtime/faults.js";
import type { Run } from "../runtime/run.js";
import {
  type Cause,
  type Cell,
  causeOf,
  join,
  laneOf,
  type Numbers,
  TAINT,
  Tainted,
  taint,
  UNSET,
} from "../runtime/values.js";
import { blankVector } from "../vectors.js";
import { fastFloatOperator, floatComparison, floatOperator } from "./floats.js";
import { integerOperator, type LaneOperator } from "./integers.js";

export type Operator = (a: Numbers, b: Numbers, run: Run) => Numbers;

const TESTS: typeof COMPARISONS = {
  ...COMPARISONS,
  "&&": (a, b) => Number(a) !== 0 && Number(b) !== 0,
  "||": (a, b) => Number(a) !== 0 || Number(b) !== 0,
};

function laneOperator(
  operator: BinaryOperator,
  type: Numeric,
  site: Site,
  contracts: boolean,
  givesBools: boolean,
): LaneOperator {
  const compare = TESTS[operator];
  if (!compare) {
    if (isFloat(type)) return floatOperator(operator, type.element, contracts);
    return integerOperator(operator as ArithmeticOperator, type.element, site);
  }
  const wide = type.lanes > 1 && SCALARS[type.element].bytes === 8;
  const [truth, falsity] = wide ? [-1n, 0n] : [type.lanes > 1 && !givesBools ? -1 : 1, 0];
  const test = (a: Lane, b: Lane): Lane => (compare(a, b) ? truth : falsity);
  return isFloat(type) ? floatComparison(test, type.element) : test;
}

/** Both operands have the type given. `contracts` is false under `FP_CONTRACT OFF`. With `givesBools`, true is 1 in a vector too. */
export function operatorOf(
  operator: BinaryOperator,
  type: Numeric,
  site: Site,
  contracts = true,
  givesBools = false,
): Operator {
  const operate = laneOperator(operator, type, site, contracts, givesBools);
  const bounded = boundedOperator(operator, type, site, contracts, operate);
  const isInteger = !isFloat(type);
  const onCells = (a: Cell, b: Cell, run: Run): Cell => {
    const { causes } = run.choices;
    if (typeof a !== "object" && typeof b !== "object" && (isInteger || !causes)) return operate(a, b, run);
    if (causes && isBounded(a) && isBounded(b)) return bounded(a, b, run, causes);
    const cause = causeOfResult(operator, a, b);
    run.muted = cause ?? UNSET;
    const result = operate(laneOf(a), laneOf(b), run);
    run.muted = undefined;
    return taint(result, cause && run.compute(cause, site));
  };
  const general = type.lanes === 1 ? (onCells as Operator) : laneByLane(onCells, type.lanes);
  return (type.element === "float" && fastFloatOperator(operator, type.lanes, general)) || general;
}

/** The operator in a bounds run. */
function boundedOperator(
  operator: BinaryOperator,
  type: Numeric,
  site: Site,
  contracts: boolean,
  operate: LaneOperator,
): (a: Bounded, b: Bounded, run: Run, causes: ErrorCauses) => Cell {
  const isTest = operator in COMPARISONS;
  if (!isFloat(type) || (operator in TESTS && !isTest)) {
    const divides = operator === "/" || operator === "%";
    return (a, b, run) => {
      const cause = widestCause([a, b]);
      if (!cause) return operate(laneOf(a), laneOf(b), run);
      run.muted = cause;
      const result = (x: Lane, y: Lane): Lane => laneOf(operate(x, y, run));
      const value = result(laneOf(a), laneOf(b));
      const cell = isFloat(type)
        ? taint(value, cause)
        : enumerated(value, cause, a, b, (x, y) => (divides && Number(y) === 0 ? undefined : result(x, y)));
      run.muted = undefined;
      return cell;
    };
  }
  return (a, b, run, causes) => {
    const value = operate(laneOf(a), laneOf(b), run);
    if (typeof value === "object")
      return value.cause === TAINT.unbounded ? new Tainted(value.value, causes.at("unbounded", site)) : value;
    const how = { type: type.element, site, contracts, floatMode: run.choices.floatMode, causes };
    if (!isTest) return boundedResult(operator, a, b, value as number, how);
    const x = flushable(a, how) as Bounded;
    const y = flushable(b, how) as Bounded;
    return isExact(x) && isExact(y) ? value : boundedTest(x, y, (p, q) => operate(p, q, run) as Lane, how);
  };
}

function laneByLane(onCells: (a: Cell, b: Cell, run: Run) => Cell, lanes: number): Operator {
  return (a, b, run) => {
    const cells = blankVector<Cell>(lanes);
    for (let i = 0; i < lanes; i++) cells[i] = onCells((a as Cell[])[i], (b as Cell[])[i], run);
    return cells;
  };
}

/** Addresses are unknown, but their differences within an object, and their alignment, are not. */
function causeOfResult(operator: BinaryOperator, a: Cell, b: Cell): Cause | undefined {
  const [first, second] = [causeOf(a), causeOf(b)];
  const block = first?.origin?.block;
  const cause = join(first, second);
  if (!block) return cause;
  if (second) return second.origin?.block === block && (operator === "-" || COMPARISONS[operator]) ? undefined : cause;
  const known = Number(b);
  if (operator === "==" || operator === "!=") return known === 0 ? undefined : cause;
  if (operator === "&") return known >= 0 && known < block.alignment ? undefined : cause;
  return operator === "%" && block.alignment % known === 0 ? undefined : cause;
}
