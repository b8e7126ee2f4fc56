// Unary and binary operators on values.
import { COMPARISONS } from "../../../ir/operators.js";
import type { ArithmeticOperator, Assign, Binary, BinaryOperator, Expression, Unary } from "../../../ir/tree.js";
import { type Constant, isFloat, type Lane, type Numeric, type ScalarName, type Type } from "../../../ir/types.js";
import { arithmetic, dot, lanesOf, lanewise, partsOf, transpose, wrap } from "../evaluate/scalars.js";
import { typeName } from "../type-names.js";
import {
  BOOL,
  commonElement,
  converts,
  isIntegerElement,
  isMatrix,
  matrixOf,
  vectorOf,
  withElement,
} from "../types.js";
import { type Checker, CONST, type NodeInfo, UNKNOWN_INFO } from "./checker.js";
import { checkValue, expectType, fold, isUnknown, materialise, phaseOf, withoutValue } from "./values.js";

export function checkUnary(c: Checker, node: Unary): NodeInfo {
  const operand = checkValue(c, node.operand);
  const { type } = operand;
  if (type.kind === "unknown") return UNKNOWN_INFO;
  const operation = type.kind === "numeric" && unaryOperation(node.operator, type);
  if (!operation) return c.error(node, "operator", `there is no operator ${node.operator} for ${typeName(type)}`);
  return fold(c, node, type, [operand], (values) => lanewise(values, operation));
}

function unaryOperation(operator: Unary["operator"], type: Numeric): ((x: Lane) => Lane) | undefined {
  const { element } = type;
  if (element === "bool") return operator === "!" ? (x) => (x ? 0 : 1) : undefined;
  if (isFloat(type)) return operator === "-" ? (x) => -x : undefined;
  if (operator === "~") return (x) => wrap(~BigInt(x), element);
  return operator === "-" && element !== "uint" ? (x) => wrap(-BigInt(x), element) : undefined;
}

export function checkBinary(c: Checker, node: Binary): NodeInfo {
  const { operator } = node;
  if (operator === ",") return c.foreign(node);
  if (operator === "&&" || operator === "||") return checkShortCircuit(c, node);
  return applyOperator(c, node, operator, checkValue(c, node.left), checkValue(c, node.right));
}

function checkShortCircuit(c: Checker, node: Binary): NodeInfo {
  const checkOperand = (operand: Expression) =>
    expectType(c, operand, checkValue(c, operand), BOOL, `an operand of ${node.operator}`);
  const left = checkOperand(node.left);
  const decides = left.value === (node.operator === "&&" ? 0 : 1);
  const right = c.skipping(decides && left.phase < c.skipped ? left.phase : c.skipped, () => checkOperand(node.right));
  if (isUnknown(left) || isUnknown(right)) return UNKNOWN_INFO;
  c.operandTypes.set(node, BOOL);
  return fold(c, node, BOOL, [left, right], ([first, second]) => (decides ? first : second));
}

/** The types that the operands convert to, and that of the result. */
interface Typing {
  readonly left: Type;
  readonly right: Type;
  readonly operand: Numeric;
  readonly result: Type;
}

/** For a binary expression or a compound assignment, whose operands have been checked. */
export function applyOperator(
  c: Checker,
  node: Binary | Assign,
  operator: BinaryOperator,
  first: NodeInfo,
  second: NodeInfo,
): NodeInfo {
  if (isUnknown(first) || isUnknown(second)) return UNKNOWN_INFO;
  const typing = typingOf(operator, first.type, second.type, second.phase === CONST);
  if (!typing) {
    const operands = `${typeName(first.type)} and ${typeName(second.type)}`;
    return c.error(node, "operator", `there is no operator ${operator} for ${operands}`);
  }
  const left = node.kind === "Binary" ? materialise(c, node.left, first, typing.left) : first;
  const right = materialise(c, node.kind === "Binary" ? node.right : node.value, second, typing.right);
  if (isUnknown(left) || isUnknown(right)) return UNKNOWN_INFO;
  c.operandTypes.set(node, typing.operand);
  const fault = right.value !== undefined && faultOfRightOperand(operator, typing.operand.element, right.value);
  if (!fault) return fold(c, node, typing.result, [left, right], ([a, b]) => evaluate(operator, typing, a, b));
  c.badValue(node, right.phase, fault);
  return withoutValue(c, typing.result, phaseOf([left, right]));
}

function typingOf(operator: BinaryOperator, left: Type, right: Type, isRightConst: boolean): Typing | undefined {
  if (left.kind !== "numeric" || right.kind !== "numeric") return matrixTyping(operator, left, right);
  if (operator === "<<" || operator === ">>") {
    const count = vectorOf("uint", left.lanes);
    if (!isIntegerElement(left.element) || !converts(right, count)) return undefined;
    const shifted = left.abstract && !isRightConst ? vectorOf("int", left.lanes) : left;
    return { left: shifted, right: count, operand: shifted, result: shifted };
  }
  const element = commonElement(left.element, right.element);
  if (!element || !accepts(operator, element)) return undefined;
  const splats = "+-*/%".includes(operator) && (left.lanes === 1 || right.lanes === 1);
  if (left.lanes !== right.lanes && !splats) return undefined;
  const operand = vectorOf(element, Math.max(left.lanes, right.lanes));
  const result = operator in COMPARISONS ? vectorOf("bool", operand.lanes) : operand;
  return { left: vectorOf(element, left.lanes), right: vectorOf(element, right.lanes), operand, result };
}

function accepts(operator: BinaryOperator, element: ScalarName): boolean {
  if (operator === "==" || operator === "!=") return true;
  if (operator === "&" || operator === "|") return element === "bool" || isIntegerElement(element);
  return operator === "^" ? isIntegerElement(element) : element !== "bool";
}

function matrixTyping(operator: BinaryOperator, a: Type, b: Type): Typing | undefined {
  const [first, second] = [a, b].map((type) => (isMatrix(type) ? type.of : type));
  if (first.kind !== "numeric" || second.kind !== "numeric") return undefined;
  const element = commonElement(first.element, second.element);
  if (!element) return undefined;
  const [left, right] = [withElement(a, element), withElement(b, element)];
  const isSum = (operator === "+" || operator === "-") && converts(left, right);
  const result = isSum ? left : operator === "*" ? productType(left, right) : undefined;
  return result && { left, right, operand: vectorOf(element), result };
}

function productType(left: Type, right: Type): Type | undefined {
  if (isMatrix(left) && isMatrix(right))
    return left.length === right.of.lanes ? matrixOf(right.length, left.of.lanes, left.of.element) : undefined;
  if (isMatrix(left) && right.kind === "numeric")
    return right.lanes === 1 ? left : right.lanes === left.length ? left.of : undefined;
  if (left.kind !== "numeric" || !isMatrix(right)) return undefined;
  return left.lanes === 1 ? right : left.lanes === right.of.lanes ? vectorOf(left.element, right.length) : undefined;
}

/** What is an error whatever the left operand is. */
function faultOfRightOperand(operator: BinaryOperator, element: ScalarName, value: Constant): string | undefined {
  if (!isIntegerElement(element)) return undefined;
  if (operator === "/" || operator === "%") return lanesOf(value).every(Boolean) ? undefined : "division by zero";
  if ((operator !== "<<" && operator !== ">>") || element === "long") return undefined;
  return lanesOf(value).some((count) => count >= 32) ? "a shift must be by less than 32 bits" : undefined;
}

function evaluate(operator: BinaryOperator, { left, right, operand }: Typing, a: Constant, b: Constant): Constant {
  const compare = COMPARISONS[operator];
  if (compare) return lanewise([a, b], (x, y) => (compare(x, y) ? 1 : 0));
  const { element } = operand;
  if (operator === "*" && typeof a === "object" && typeof b === "object" && (isMatrix(left) || isMatrix(right))) {
    const dots = (vectors: Constant, other: Constant) => partsOf(vectors).map((one) => dot(element, one, other));
    if (!isMatrix(left)) return dots(b, a);
    return isMatrix(right) ? b.map((column) => dots(transpose(a), column)) : dots(transpose(a), b);
  }
  return lanewise([a, b], (x, y) => arithmetic(operator as ArithmeticOperator, element, x, y));
}
