import type { Expression, Name, NumberLiteral } from "../../../ir/tree.js";
import { literalValue, NoValue } from "../evaluate/scalars.js";
import { BOOL, vectorOf } from "../types.js";
import { checkAddressOf, checkIndex, checkIndirection, checkMember } from "./access.js";
import { checkCall } from "./calls.js";
import { type Checker, CONST, type NodeInfo, valueInfo } from "./checker.js";
import { checkBinary, checkUnary } from "./operators.js";
import { misusedName } from "./predeclared.js";

const TRUE = valueInfo(BOOL, CONST, 1);
const FALSE = valueInfo(BOOL, CONST, 0);

/** Assignments are statements in WGSL, so they do not come here. */
export function deriveExpression(c: Checker, node: Expression): NodeInfo {
  switch (node.kind) {
    case "Name":
      return checkName(c, node);
    case "Number":
      return c.numbers.get(node.text) ?? checkNumber(c, node);
    case "Binary":
      return checkBinary(c, node);
    case "Member":
      return checkMember(c, node);
    case "Index":
      return checkIndex(c, node);
    case "Call":
      return checkCall(c, node);
    case "Unary":
      if (node.operator === "&") return checkAddressOf(c, node);
      return node.operator === "*" ? checkIndirection(c, node) : checkUnary(c, node);
    case "OpaqueExpression":
      return c.opaque(node);
    default:
      return c.foreign(node);
  }
}

function checkName(c: Checker, node: Name): NodeInfo {
  const { name } = node;
  if (name === "true" || name === "false") return name === "true" ? TRUE : FALSE;
  const declaration = c.resolve(node, name);
  if (!declaration) return misusedName(c, node, name, "a value");
  return declaration.kind === "Variable" ? c.infoOf(declaration) : c.error(node, "name", `${name} is not a value`);
}

function checkNumber(c: Checker, node: NumberLiteral): NodeInfo {
  try {
    const { element, value } = literalValue(node.text);
    if (element === "half") c.needs(node, "f16", node.text);
    const info = valueInfo(vectorOf(element), CONST, value);
    c.numbers.set(node.text, info);
    return info;
  } catch (error) {
    if (!(error instanceof NoValue)) throw error;
    return c.error(node, "literal", error.message);
  }
}
