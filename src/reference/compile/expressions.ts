// Expressions become closures. Only one that waits for the work-group, or jumps, needs instructions of its own.
import type { Assign, Binary, BinaryOperator, Expression, Name, Unary, Update, VectorLiteral } from "../../ir/tree.js";
import { isFloat, type Numeric, numeric, sizeOf, type Type } from "../../ir/types.js";
import type { Combine } from "../language-runtime.js";
import { wrapperOf } from "../numerics/convert.js";
import { NOWHERE } from "../runtime/allocation.js";
import type { Evaluate } from "../runtime/frame.js";
import { type Cell, type FatPointer, laneFor, type Numbers, type RuntimeValue, splat } from "../runtime/values.js";
import { comma, conditional, shortCircuit, truthOf } from "./branches.js";
import type { Builder } from "./builder.js";
import { argumentsOf, call, fixedBefore } from "./calls.js";
import { conversionOf, converted } from "./conversions.js";
import { addressOf, loadOf, locationOf, unsetValue } from "./lvalues.js";
import { operatorOf } from "./operators.js";
import { advanced, isPointerLike, pointerOperation, strideOf } from "./pointers.js";
import { statementExpression } from "./statement-expressions.js";
import { joined } from "./swizzles.js";
import { unknownExpression } from "./unknown.js";
import { registerOf, storedSize, variableOf } from "./variables.js";

export function compileExpression(b: Builder, node: Expression, used: boolean): Evaluate {
  const type = b.typeOf(node);
  const evaluate = isUnderstood(b, node, type)
    ? (b.language.expressionFor?.(b, node) ?? compile(b, node, type, used))
    : unknownExpression(b, node, type);
  const position = b.unit.positions?.get(node);
  if (position === undefined || type.kind !== "numeric") return evaluate;
  return (frame) => {
    const value = evaluate(frame);
    if (value !== undefined) frame.run.recorder?.observe(frame.run, position, value as Numbers);
    return value;
  };
}

function isUnderstood(b: Builder, node: Expression, type: Type): boolean {
  const isUnknown = (operand: Expression): boolean => b.typeOf(operand).kind === "unknown";
  if (node.kind === "Call" || node.kind === "StatementExpression") return true;
  return type.kind !== "unknown" && !(node.kind === "VectorLiteral" && node.args.some(isUnknown));
}

function compile(b: Builder, node: Expression, type: Type, used: boolean): Evaluate {
  switch (node.kind) {
    case "Number":
    case "Char":
    case "Query":
      return constant(b, node, type);
    case "Name":
      return name(b, node, type, used);
    case "String":
    case "Index":
    case "Member":
    case "CompoundLiteral":
      return load(b, node, type);
    case "Unary":
      return unary(b, node, type);
    case "Update":
      return update(b, node);
    case "Binary":
      return binary(b, node, type, used);
    case "Assign":
      return assign(b, node);
    case "Conditional":
      return conditional(b, node, used);
    case "Call":
      return call(b, node, used);
    case "Cast":
      return type.kind === "void" ? b.expression(node.operand, false) : converted(b, node.operand, type);
    case "VectorLiteral":
      return vectorLiteral(b, node, type as Numeric);
    case "StatementExpression":
      return statementExpression(b, node, used);
    default:
      return b.unsupported(node);
  }
}

function constant(b: Builder, node: Expression, type: Type): Evaluate {
  const value = type.kind === "pointer" ? NOWHERE.pointer : b.analysis.constantOf(node);
  return value === undefined ? b.unsupported(node) : () => value;
}

function name(b: Builder, node: Name, type: Type, used: boolean): Evaluate {
  const variable = variableOf(b, node);
  if (!variable) return constant(b, node, type);
  if (!used) return () => undefined;
  if (type.kind === "handle" && variable.init && b.unit.isStatic(variable)) return converted(b, variable.init, type);
  const register = registerOf(b, node);
  if (type.kind === "handle" && register === undefined && b.analysis.resourcesOf)
    return ({ run }) => run.handles.get(variable);
  if (register === undefined || b.sequencing) return load(b, node, type);
  const site = b.site(node);
  return (frame) => frame.registers[register] ?? unsetValue(frame, type, site);
}

function load(b: Builder, node: Expression, type: Type): Evaluate {
  if (type.kind === "array" && !b.isAggregate(type)) {
    const address = addressOf(b, node);
    const size = storedSize(type) || Infinity;
    return node.kind === "Name" || node.kind === "Member" ? address : (frame) => address(frame).part(0, size);
  }
  return loadOf(b, node);
}

function unary(b: Builder, node: Unary, type: Type): Evaluate {
  const { operator, operand } = node;
  if (operator === "&") return addressOf(b, operand);
  if (operator === "*") return type.kind === "void" ? b.expression(operand) : load(b, node, type);
  if (operator === "+") return converted(b, operand, type);
  const result = type as Numeric;
  const isTruth = operator === "!" && result.lanes === 1;
  const on = operator === "!" && !isTruth ? (b.typeOf(operand) as Numeric) : result;
  const value = (isTruth ? truthOf(b, operand) : converted(b, operand, on)) as Evaluate<Numbers>;
  const operate = operatorOf(
    ({ "!": "==", "~": "^", "-": "-" } as const)[operator],
    on,
    b.operation(node, on),
    true,
    b.language.rules.testsGiveBools,
  );
  // Subtracting from -0 negates every float, zeros too.
  const zero = operator === "-" && isFloat(on) ? -0 : laneFor(0, on.element);
  const other = splat(operator === "~" ? wrapperOf(on.element)(-1) : zero, on.lanes);
  if (operator === "-") return (frame) => operate(other, value(frame), frame.run);
  return (frame) => operate(value(frame), other, frame.run);
}

function binary(b: Builder, node: Binary, result: Type, used: boolean): Evaluate {
  const { operator } = node;
  if (operator === ",") return comma(b, node, used);
  if ((operator === "&&" || operator === "||") && (result as Numeric).lanes === 1) return shortCircuit(b, node);
  const own = b.language.operatorFor?.(b, node);
  if (own) {
    const [left, right] = argumentsOf(b, [node.left, node.right], []);
    return (frame) => own(frame, left(frame), right(frame));
  }
  if (isPointerLike(b.typeOf(node.left)) || isPointerLike(b.typeOf(node.right))) return pointerOperation(b, node);
  const type = b.analysis.operandTypeOf(node);
  if (type.kind !== "numeric") return b.unsupported(node);
  const left = b.before([node.right], converted(b, node.left, type) as Evaluate<Numbers>);
  const right = converted(b, node.right, type) as Evaluate<Numbers>;
  const operate = operatorOf(operator, type, b.operation(node, type), b.contracts, b.language.rules.testsGiveBools);
  return (frame) => operate(left(frame), right(frame), frame.run);
}

/** What `target op= operand` stores, where the operation is done in `type`. */
function combination(b: Builder, node: Assign | Update, operator: BinaryOperator, type: Numeric): Combine {
  const target = b.typeOf(node.target);
  const [widen, narrow] = [conversionOf(b, node.target, target, type), conversionOf(b, node, type, target)];
  const operate = operatorOf(operator, type, b.operation(node, type), b.contracts);
  return ({ run }, old, operand) => {
    const result = operate((widen ? widen(old, run) : old) as Numbers, operand as Numbers, run);
    return narrow ? narrow(result, run) : result;
  };
}

function pointerStep(type: Type, operator: string): Combine {
  const stride = strideOf(type) * (operator === "-" ? -1 : 1);
  return (_, old, count) => advanced(old as FatPointer, count as Cell, stride);
}

function assign(b: Builder, node: Assign): Evaluate {
  const target = b.typeOf(node.target);
  if (!node.operator || b.typeOf(node.value).kind === "unknown") return simpleAssignment(b, node);
  const own = b.language.operatorFor?.(b, node);
  if (own) return targetFirst(b, node, b.typeOf(node.value), own);
  const type = target.kind === "pointer" ? b.typeOf(node.value) : b.analysis.operandTypeOf(node);
  if (type.kind !== "numeric") return b.unsupported(node);
  const combine =
    target.kind === "pointer" ? pointerStep(target, node.operator) : combination(b, node, node.operator, type);
  if (b.language.rules.evaluatesLeftToRight) return targetFirst(b, node, type, combine);
  const value = converted(b, node.value, type);
  const { locate, read, write } = locationOf(b, node.target, node);
  return (frame) => {
    const operand = value(frame);
    const spot = locate(frame);
    const result = combine(frame, read(frame, spot), operand);
    write(frame, spot, result);
    return result;
  };
}

function simpleAssignment(b: Builder, node: Assign): Evaluate {
  const register = b.sequencing ? undefined : registerOf(b, node.target);
  const target = b.typeOf(node.target);
  if (register === undefined && b.language.rules.evaluatesLeftToRight) return targetFirst(b, node, target);
  const value = converted(b, node.value, target);
  if (register !== undefined) {
    return (frame) => {
      const result = value(frame);
      frame.registers[register] = result;
      return result;
    };
  }
  const { locate, write } = locationOf(b, node.target, node);
  return (frame) => {
    const result = value(frame);
    write(frame, locate(frame), result);
    return result;
  };
}

/** Locates the target, and reads it for `combine`, before the value is evaluated and converted to `type`. */
function targetFirst(b: Builder, node: Assign, type: Type, combine?: Combine): Evaluate {
  const { locate, read, write } = locationOf(b, node.target, node);
  // The value may wait for the group, so a register keeps the place.
  const register = b.registers++;
  const start: Evaluate = (frame) => {
    const spot = locate(frame);
    frame.registers[register] = spot as RuntimeValue;
    return combine && read(frame, spot);
  };
  const old = combine ? fixedBefore(b, node.target, start, [node.value]) : b.before([node.value], start);
  const value = converted(b, node.value, type);
  return (frame) => {
    const before = old(frame);
    const result = combine ? combine(frame, before, value(frame)) : value(frame);
    write(frame, frame.registers[register], result);
    frame.registers[register] = undefined;
    return result;
  };
}

function update(b: Builder, node: Update): Evaluate {
  const target = b.typeOf(node.target);
  const operator = node.operator === "++" ? "+" : "-";
  const isPromoted = target.kind !== "numeric" || (target.lanes === 1 && !isFloat(target) && sizeOf(target) < 4);
  const type = isPromoted ? numeric("int") : target;
  const combine = target.kind === "pointer" ? pointerStep(target, operator) : combination(b, node, operator, type);
  const one = splat(laneFor(1, type.element), type.lanes);
  const { locate, read, write } = locationOf(b, node.target, node);
  return (frame) => {
    const spot = locate(frame);
    const old = read(frame, spot);
    const result = combine(frame, old, one);
    write(frame, spot, result);
    return node.prefix ? result : old;
  };
}

function vectorLiteral(b: Builder, { args }: VectorLiteral, type: Numeric): Evaluate {
  if (args.length === 1) return converted(b, args[0], type);
  const parts = args.map((arg) => {
    const own = b.typeOf(arg);
    return converted(b, arg, numeric(type.element, own.kind === "numeric" ? own.lanes : 1)) as Evaluate<Numbers>;
  });
  return joined(parts, type.lanes);
}
