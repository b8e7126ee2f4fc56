// The operators that C lacks: those on matrices, and the remainder of floats.

import type { Assign, Binary } from "../../../ir/tree.js";
import { isFloat, type Type } from "../../../ir/types.js";
import type { Builder } from "../../../reference/compile/builder.js";
import type { Combine } from "../../../reference/language-runtime.js";
import type { Run } from "../../../reference/runtime/run.js";
import { cellsOf, type Numbers, type RuntimeValue } from "../../../reference/runtime/values.js";
import { isMatrix } from "../types.js";
import { Arithmetic, fromCells } from "./arithmetic.js";
import { assemblerOf, type Columns, columnReaderOf, transposed } from "./composites.js";
import { remainder } from "./formulas.js";
import { laneByLane } from "./numeric-calls.js";

/** A scalar or a vector is one column. */
type OnColumns = (m: Arithmetic, left: Columns, right: Columns) => Columns;

export function operatorFor(b: Builder, node: Binary | Assign): Combine | undefined {
  const operands = node.kind === "Binary" ? [node.left, node.right] : [node.target, node.value];
  const [left, right] = operands.map((operand) => b.typeOf(operand));
  const type = b.analysis.operandTypeOf(node);
  const hasMatrix = isMatrix(left) || isMatrix(right);
  if (type.kind !== "numeric" || !(hasMatrix || (node.operator === "%" && isFloat(type)))) return undefined;
  const math = new Arithmetic(b.site.bind(b, node), type.element);
  if (!hasMatrix) return ({ run }, x, y) => laneByLane(math.in(run), remainder, [x, y], type.lanes);
  const readerOf = (operand: Type): ((run: Run, value: RuntimeValue) => Columns) =>
    isMatrix(operand) ? columnReaderOf(b, node, operand) : (_, value) => [cellsOf(value as Numbers)];
  const [readLeft, readRight] = [readerOf(left), readerOf(right)];
  const operate = node.operator === "*" ? productOf(left, right) : sumOf(node.operator === "+" ? "add" : "subtract");
  const result = node.kind === "Binary" ? b.typeOf(node) : left;
  const assemble = isMatrix(result) ? assemblerOf(b, node, result) : undefined;
  return (frame, x, y) => {
    const { run } = frame;
    const columns = operate(math.in(run), readLeft(run, x), readRight(run, y));
    return assemble ? assemble(frame, columns) : fromCells(columns[0]);
  };
}

function sumOf(operation: "add" | "subtract"): OnColumns {
  return (m, left, right) => left.map((column, index) => column.map((x, row) => m[operation](x, right[index][row])));
}

function productOf(left: Type, right: Type): OnColumns {
  const scaled: OnColumns = (m, matrix, [[factor]]) => matrix.map((column) => column.map((x) => m.multiply(x, factor)));
  if (right.kind === "numeric" && right.lanes === 1) return scaled;
  if (left.kind === "numeric" && left.lanes === 1) return (m, factor, matrix) => scaled(m, matrix, factor);
  if (left.kind === "numeric") return (m, [row], matrix) => [matrix.map((column) => m.dot(row, column))];
  return (m, matrix, columns) => {
    const rows = transposed(matrix);
    return columns.map((column) => rows.map((row) => m.dot(row, column)));
  };
}
