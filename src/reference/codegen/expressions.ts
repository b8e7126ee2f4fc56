// The code for expressions, in the order in which the closures evaluate them.

import { COMPARISONS } from "../../ir/operators.js";
import type { Assign, Binary, BinaryOperator, Conditional, Expression, Name, Unary, Update } from "../../ir/tree.js";
import { isFloat, type Numeric, numeric, sizeOf, type Type } from "../../ir/types.js";
import { isPointerLike, strideOf } from "../compile/pointers.js";
import { registerOf, storedSize, variableOf } from "../compile/variables.js";
import type { Combine } from "../language-runtime.js";
import { INTEGERS, wrapperOf } from "../numerics/convert.js";
import { requireRelated } from "./accesses.js";
import { call, fixedBefore, operands, requireNoFloatAggregates } from "./calls.js";
import { convert, converted, nullPointer } from "./conversions.js";
import { type Emitter, NotGenerated, type Parts } from "./emitter.js";
import { addressOf, advanced, limited, locationOf, offsetBy } from "./lvalues.js";
import { addProducts, eitherZeroSlot, type Factors, operate, requireFinite, SYMBOLS } from "./operators.js";

export function expression(e: Emitter, node: Expression, used: boolean): Parts {
  const type = e.b.typeOf(node);
  if (type.kind === "unknown") throw new NotGenerated();
  const own = e.b.language.generateExpression?.(e, node);
  if (own) return own;
  switch (node.kind) {
    case "Number":
    case "Char":
    case "Query":
      return constant(e, node, type);
    case "Name":
      return name(e, node, type, used);
    case "Index":
    case "Member":
      return load(e, node, type);
    case "Unary":
      return unary(e, node, type);
    case "Update":
      return update(e, node, used);
    case "Binary":
      return binary(e, node, type, used);
    case "Assign":
      return assign(e, node, used);
    case "Conditional":
      return conditional(e, node, type, used);
    case "Call":
      return call(e, node, used);
    case "Cast":
      return type.kind === "void" ? e.expression(node.operand, false) : converted(e, node.operand, type);
    case "VectorLiteral":
      if (node.args.length === 1) return converted(e, node.args[0], type);
      return node.args.flatMap((arg) =>
        converted(e, arg, numeric((type as Numeric).element, (e.b.typeOf(arg) as Numeric).lanes)),
      );
    default:
      throw new NotGenerated();
  }
}

/** The code for whether a scalar is true. */
export function truthOf(e: Emitter, node: Expression): string {
  const type = e.b.typeOf(node);
  const [value] = type.kind === "numeric" && !isFloat(type) ? e.expression(node) : converted(e, node, numeric("bool"));
  return `${value}!==0`;
}

function constant(e: Emitter, node: Expression, type: Type): Parts {
  if (type.kind === "pointer") return nullPointer(e);
  const value = e.b.analysis.constantOf(node);
  if (value === undefined || type.kind !== "numeric") throw new NotGenerated();
  return [e.literal(type.element, value)];
}

function name(e: Emitter, node: Name, type: Type, used: boolean): Parts {
  const variable = variableOf(e.b, node);
  if (!variable) return constant(e, node, type);
  if (!used) return [];
  if (type.kind === "handle" && variable.init && e.b.unit.isStatic(variable)) return converted(e, variable.init, type);
  if (type.kind === "handle" && e.b.unit.isStatic(variable))
    return [e.temp(`run.handles.get(${e.constant(variable)})`)];
  return load(e, node, type);
}

function load(e: Emitter, node: Expression, type: Type): Parts {
  if (type.kind !== "array" || e.b.isAggregate(type)) return locationOf(e, node).read();
  return node.kind === "Name" ? addressOf(e, node) : limited(e, addressOf(e, node), storedSize(type));
}

function splat(e: Emitter, { element, lanes }: Numeric, value: number): Parts {
  return new Array(lanes).fill(e.literal(element, isFloat(numeric(element)) ? value : wrapperOf(element)(value)));
}

function unary(e: Emitter, node: Unary, type: Type): Parts {
  const { b } = e;
  const { operator, operand } = node;
  if (operator === "&") {
    const address = addressOf(e, operand);
    return operand.kind === "Member" && !b.language.rules.arraysAreValues
      ? limited(e, address, sizeOf(b.typeOf(operand)))
      : address;
  }
  if (operator === "*") return type.kind === "void" ? e.expression(operand) : load(e, node, type);
  if (operator === "+") return converted(e, operand, type);
  if (operator === "!" && (type as Numeric).lanes === 1) return [e.temp(`${truthOf(e, operand)}?0:1`)];
  const on = (operator === "!" ? b.typeOf(operand) : type) as Numeric;
  const value = converted(e, operand, on);
  const site = b.operation(node, on);
  if (operator === "!") return operate(e, "==", on, site, value, splat(e, on, 0));
  if (operator === "~") return operate(e, "^", on, site, value, splat(e, on, -1));
  if (!e.inSlots(on) || on.element === "half") return operate(e, "-", on, site, splat(e, on, -0), value);
  requireFinite(e, ...value);
  return value.map((lane) => {
    const slot = e.slot();
    e.line(e.call(e.onSlots.negate, slot, lane));
    return eitherZeroSlot(e, slot, site);
  });
}

function binary(e: Emitter, node: Binary, result: Type, used: boolean): Parts {
  const { b } = e;
  const { operator, left, right } = node;
  if (operator === ",") {
    e.expression(left, false);
    return e.expression(right, used);
  }
  if ((operator === "&&" || operator === "||") && (result as Numeric).lanes === 1) {
    const second = (): Parts => [e.temp(`${truthOf(e, right)}?1:0`)];
    const [yes, no] = operator === "&&" ? [second, () => ["0"]] : [() => ["1"], second];
    return e.either(result, truthOf(e, left), yes, no);
  }
  const own = b.language.operatorFor?.(b, node);
  if (own)
    return ownOperation(e, own, result, [left, right], operands(e, [left, right], [b.typeOf(left), b.typeOf(right)]));
  if (isPointerLike(b.typeOf(left)) || isPointerLike(b.typeOf(right))) return pointerOperation(e, node);
  const type = b.analysis.operandTypeOf(node);
  if (type.kind !== "numeric") throw new NotGenerated();
  const site = b.operation(node, type);
  if (isAddedProduct(e, operator, right, type))
    return addProducts(e, operator, site, converted(e, left, type), factorsOf(e, right, type));
  if (operator === "+" && isAddedProduct(e, operator, left, type)) {
    const factors = factorsOf(e, left, type);
    return addProducts(e, operator, site, converted(e, right, type), factors);
  }
  return operate(e, operator, type, site, converted(e, left, type), converted(e, right, type));
}

function isAddedProduct(
  { b, module }: Emitter,
  operator: BinaryOperator,
  term: Expression,
  type: Numeric,
): term is Binary & { operator: "*" } {
  const applies = module.style === "intervals" && b.contracts && !module.floatMode.finiteOnly;
  if (!applies || (operator !== "+" && operator !== "-")) return false;
  const own = b.typeOf(term);
  const isProduct = term.kind === "Binary" && term.operator === "*" && own.kind === "numeric";
  return isProduct && own.element === "float" && type.element === "float" && own.lanes === type.lanes;
}

function factorsOf(e: Emitter, node: Binary, type: Numeric): Factors {
  return {
    site: e.b.operation(node, type),
    left: converted(e, node.left, type),
    right: converted(e, node.right, type),
  };
}

function ownOperation(
  e: Emitter,
  combine: Combine,
  result: Type,
  nodes: readonly Expression[],
  values: readonly Parts[],
): Parts {
  const types = nodes.map((node) => e.b.typeOf(node));
  requireNoFloatAggregates(e, types);
  const boxed = values.map((value, index) => e.boxed(types[index], value));
  return e.unboxed(result, e.call(combine, e.frame(), ...boxed));
}

function pointerOperation(e: Emitter, node: Binary): Parts {
  const { b } = e;
  const { operator, left, right } = node;
  if (isPointerLike(b.typeOf(node))) {
    const [base, index] = isPointerLike(b.typeOf(left)) ? [left, right] : [right, left];
    return offsetBy(e, base, index, operator === "-" ? -1 : 1);
  }
  const [[first, x], [second, y]] = [left, right].map((operand) => {
    if (isPointerLike(b.typeOf(operand))) return e.expression(operand);
    if (Number(b.analysis.constantOf(operand)) !== 0) throw new NotGenerated();
    return nullPointer(e);
  });
  const isEquality = operator === "==" || operator === "!=";
  e.line(e.call(requireRelated, first, x, second, y, isEquality));
  if (isEquality) return [e.temp(`(${first}.block===${second}.block&&${x}===${y})${SYMBOLS[operator]}true?1:0`)];
  if (operator in COMPARISONS) return [e.temp(`${x}${SYMBOLS[operator]}${y}?1:0`)];
  return [e.temp(`trunc((${x}-${y})/${strideOf(b.typeOf(left))})+0`)];
}

function conditional(e: Emitter, node: Conditional, type: Type, used: boolean): Parts {
  const condition = e.b.typeOf(node.condition);
  if (condition.kind === "numeric" && condition.lanes > 1) {
    const picks = e.expression(node.condition);
    return selected(e, type, condition, picks, converted(e, node.consequent, type), converted(e, node.alternate, type));
  }
  const arm = (value: Expression) => (): Parts => (used ? converted(e, value, type) : e.expression(value, false));
  return e.either(
    used ? type : { kind: "void" },
    truthOf(e, node.condition),
    arm(node.consequent),
    arm(node.alternate),
  );
}

/** Lane by lane: by the top bit for a vector. */
export function selected(e: Emitter, type: Type, { element, lanes }: Numeric, picks: Parts, yes: Parts, no: Parts) {
  const { signed, below } = INTEGERS[element];
  const test = lanes === 1 ? "!==0" : signed ? "<0" : `>=${BigInt(below / 2)}`;
  const lane = numeric((type as Numeric).element);
  const laneOf = (value: Parts, index: number) => (): Parts => [value[index]];
  return picks.flatMap((pick, index) => e.either(lane, pick + test, laneOf(yes, index), laneOf(no, index)));
}

/** What `target op= operand` stores, where the operation is done in `type`. */
function combined(e: Emitter, node: Assign | Update, operator: BinaryOperator, type: Numeric, old: Parts, by: Parts) {
  const target = e.b.typeOf(node.target);
  if (target.kind === "pointer") return advanced(e, old, by[0], type, strideOf(target) * (operator === "-" ? -1 : 1));
  const widened = convert(e, node.target, target, type, old);
  const result = operate(e, operator, type, e.b.operation(node, type), widened, by, node.kind === "Assign");
  return convert(e, node, type, target, result);
}

function assign(e: Emitter, node: Assign, used: boolean): Parts {
  const { b } = e;
  if (b.language.rules.evaluatesLeftToRight) return targetFirst(e, node);
  const target = b.typeOf(node.target);
  if (!node.operator) {
    const value = converted(e, node.value, target);
    const kept = used ? e.copy(target, value) : value;
    locationOf(e, node.target, node).write(kept);
    return kept;
  }
  const type = target.kind === "pointer" ? b.typeOf(node.value) : b.analysis.operandTypeOf(node);
  if (type.kind !== "numeric") throw new NotGenerated();
  if (isFloat(target) && sizeOf(target) === sizeOf(type) && isAddedProduct(e, node.operator, node.value, type)) {
    const factors = factorsOf(e, node.value, type);
    const location = locationOf(e, node.target, node);
    const result = addProducts(e, node.operator, b.operation(node, type), location.read(), factors, true);
    location.write(result);
    return result;
  }
  const operand = converted(e, node.value, type);
  const location = locationOf(e, node.target, node);
  const result = combined(e, node, node.operator, type, location.read(), operand);
  location.write(result);
  return result;
}

/** Such an assignment is a statement, and has no value. */
function targetFirst(e: Emitter, node: Assign): Parts {
  const { b } = e;
  const { operator, target, value } = node;
  const location = locationOf(e, target, node);
  if (b.interrupts(value) && (operator || registerOf(b, target) === undefined)) e.count();
  if (!operator) {
    location.write(converted(e, value, b.typeOf(target)));
    return [];
  }
  const old = fixedBefore(e, target, location.read(), [value]);
  const own = b.language.operatorFor?.(b, node);
  const type = b.analysis.operandTypeOf(node) as Numeric;
  location.write(
    own
      ? ownOperation(e, own, b.typeOf(target), [target, value], [old, e.expression(value)])
      : combined(e, node, operator, type, old, converted(e, value, type)),
  );
  return [];
}

function update(e: Emitter, node: Update, used: boolean): Parts {
  const target = e.b.typeOf(node.target);
  const isPromoted = target.kind !== "numeric" || (target.lanes === 1 && !isFloat(target) && sizeOf(target) < 4);
  const type = isPromoted ? numeric("int") : target;
  const location = locationOf(e, node.target, node);
  const old = used ? e.copy(target, location.read()) : location.read();
  const result = combined(e, node, node.operator === "++" ? "+" : "-", type, old, splat(e, type, 1));
  location.write(result);
  return node.prefix ? result : old;
}
