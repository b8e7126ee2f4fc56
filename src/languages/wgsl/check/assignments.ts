// The statements that the tree holds as expressions: assignments, increments, decrements and calls.
import type { Assign, Expression, Update } from "../../../ir/tree.js";
import { typeName } from "../type-names.js";
import { isConstructible, isInteger, spaceNameOf, VOID } from "../types.js";
import { asSwizzleTarget } from "./access.js";
import { checkResultUnused } from "./calls.js";
import { type Checker, type NodeInfo, UNKNOWN_INFO, valueInfo } from "./checker.js";
import { applyOperator } from "./operators.js";
import { checkValue, expectType, isUnknown, load } from "./values.js";
import { isOmitted } from "./written-types.js";

export function checkExpressionStatement(c: Checker, node: Expression): void {
  if (node.kind === "Assign") c.info.set(node, valueInfo(checkAssign(c, node).type));
  else if (node.kind === "Update") c.info.set(node, valueInfo(checkUpdate(c, node).type));
  else if (node.kind === "Call") {
    c.checkExpression(node);
    checkResultUnused(c, node);
  } else if (node.kind === "Cast" && isOmitted(node.type)) {
    checkValue(c, node.operand);
    c.info.set(node, valueInfo(VOID)).set(node.type, valueInfo(VOID));
  } else checkValue(c, node);
}

function checkTarget(c: Checker, node: Expression): NodeInfo {
  if (isUnknown(c.checkExpression(node))) return UNKNOWN_INFO;
  const target = asSwizzleTarget(c, node);
  const { type, storage, view } = target;
  if (!storage)
    return c.error(node, "reference", `cannot assign to a value of type ${typeName(type)}: it is no reference`);
  if (storage.const) return c.error(node, "read-only", `cannot assign to read-only ${spaceNameOf(storage)} memory`);
  if (!isConstructible(type))
    return c.error(node, "type", `cannot assign to ${typeName(type)}, which is not constructible`);
  if (view) c.summary.writes.add(view.root);
  return target;
}

function checkAssign(c: Checker, node: Assign): NodeInfo {
  const target = checkTarget(c, node.target);
  const value = checkValue(c, node.value);
  if (!node.operator) return expectType(c, node.value, value, target.type, "the assigned value");
  const result = applyOperator(c, node, node.operator, load(c, node.target, target), value);
  return expectType(c, node, result, target.type, `the result of ${node.operator}=`);
}

function checkUpdate(c: Checker, node: Update): NodeInfo {
  const target = load(c, node.target, checkTarget(c, node.target));
  if (isUnknown(target) || isInteger(target.type)) return target;
  return c.error(node, "type", `${node.operator} needs an i32 or a u32, not ${typeName(target.type)}`);
}
