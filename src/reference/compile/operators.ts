// Operators on whole values: lane by lane, and with unknown lanes carried through.
import { COMPARISONS } from "../../language/operators.js";
import type { ArithmeticOperator, BinaryOperator, Expression } from "../../language/tree.js";
import { isFloat, type Lane, type Numeric, SCALARS, type ScalarName } from "../../language/types.js";
import type { Site } from "../runtime/faults.js";
import type { Frame } from "../runtime/frame.js";
import type { Run } from "../runtime/run.js";
import {
  type Cause,
  type Cell,
  causeOf,
  graver,
  isVector,
  laneOf,
  type Numbers,
  taint,
  UNSET,
} from "../runtime/values.js";
import { blankVector } from "../vectors.js";
import type { Builder } from "./builder.js";
import { contracted, floatComparison, floatOperator, quickFloatOperator } from "./floats.js";
import { integerOperator, type LaneOperator } from "./integers.js";

export type Operator = (a: Numbers, b: Numbers, run: Run) => Numbers;

const TESTS: typeof COMPARISONS = {
  ...COMPARISONS,
  "&&": (a, b) => Number(a) !== 0 && Number(b) !== 0,
  "||": (a, b) => Number(a) !== 0 || Number(b) !== 0,
};

/** A whole number as a lane of this type. */
export function laneFor(value: number, element: ScalarName): Lane {
  return element === "long" || element === "ulong" ? BigInt(value) : value;
}

function laneOperator(operator: BinaryOperator, type: Numeric, site: Site): LaneOperator {
  const compare = TESTS[operator];
  if (!compare) {
    if (isFloat(type)) return floatOperator(operator, type.element);
    return integerOperator(operator as ArithmeticOperator, type.element, site);
  }
  const wide = type.lanes > 1 && SCALARS[type.element].bytes === 8;
  const [truth, falsity] = wide ? [-1n, 0n] : [type.lanes > 1 ? -1 : 1, 0];
  if (isFloat(type)) return floatComparison(compare, type.element, truth, falsity);
  return (a, b) => (compare(a, b) ? truth : falsity);
}

/** Both operands have the type given. */
export function operatorOf(operator: BinaryOperator, type: Numeric, site: Site): Operator {
  const operate = laneOperator(operator, type, site);
  const onCells = (a: Cell, b: Cell, run: Run): Cell => {
    if (typeof a !== "object" && typeof b !== "object") return operate(a, b, run);
    const cause = causeOfResult(operator, a, b);
    run.muted = cause ?? UNSET;
    const result = operate(laneOf(a), laneOf(b), run);
    run.muted = undefined;
    return taint(result, cause && run.compute(cause, site));
  };
  const general = type.lanes === 1 ? (onCells as Operator) : laneByLane(onCells, type.lanes);
  return (type.element === "float" && quickFloatOperator(operator, type.lanes, general)) || general;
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
  const cause = graver(first, second);
  if (!block) return cause;
  if (second) return second.origin?.block === block && (operator === "-" || COMPARISONS[operator]) ? undefined : cause;
  const known = Number(b);
  if (operator === "==" || operator === "!=") return known === 0 ? undefined : cause;
  if (operator === "&") return known >= 0 && known < block.alignment ? undefined : cause;
  return operator === "%" && block.alignment % known === 0 ? undefined : cause;
}

type Contraction = (frame: Frame, usual: Numbers, a: Numbers, b: Numbers) => Numbers;

/**
 * For a sum of which a term is a product, what makes its fused result. Call it before compiling the terms, so that
 * the product keeps its factors.
 */
export function contractionOf(
  b: Builder,
  operator: BinaryOperator,
  type: Numeric,
  terms: readonly [Expression, Expression],
): Contraction | undefined {
  if ((operator !== "+" && operator !== "-") || !isFloat(type)) return undefined;
  const signs = [1, operator === "-" ? -1 : 1];
  // A compiler prefers the left product, so that choice comes last.
  const products = [1, 0].flatMap((side) => {
    let [term, sign] = [terms[side], signs[side]];
    for (; term.kind === "Unary" && (term.operator === "-" || term.operator === "+"); term = term.operand) {
      if (term.operator === "-") sign = -sign;
    }
    if (term.kind !== "Binary" || term.operator !== "*") return [];
    if ((b.typeOf(term) as Numeric).element !== type.element) return [];
    b.factors.set(term, b.registers);
    b.registers += 2;
    return [{ side, register: b.registers - 2, signs: { product: sign, addend: signs[1 - side] } }];
  });
  if (products.length === 0) return undefined;
  const { contracts } = b;
  return ({ run: { choices }, registers }, usual, left, right) => {
    if (!choices.wantsOther || !(contracts || choices.licence.mad)) return usual;
    const cells = isVector(usual) ? usual.slice() : [usual];
    for (const { side, register, signs } of products) {
      const x = registers[register] as Numbers;
      const y = registers[register + 1] as Numbers;
      const addend = side === 0 ? right : left;
      for (let i = 0; i < cells.length; i++) {
        cells[i] = contracted(choices, cells[i], cellAt(x, i), cellAt(y, i), cellAt(addend, i), signs, type.element);
      }
    }
    return isVector(usual) ? cells : cells[0];
  };
}

function cellAt(value: Numbers, lane: number): Cell {
  return isVector(value) ? value[lane] : value;
}
