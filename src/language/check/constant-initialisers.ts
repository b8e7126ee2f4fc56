// What may initialise an object before the kernel runs: whatever clang can fold.
import { reinterpretedAs } from "../builtins/signatures.js";
import type { Expression, Variable } from "../tree.js";
import { isFloat } from "../types.js";
import { childrenOf, isExpression } from "../walk.js";
import type { Context } from "./context.js";
import { isVector } from "./type-rules.js";

export function isConstantInitialiser(c: Context, node: Expression): boolean {
  const { type, value } = c.factsOf(node);
  if (value !== undefined) return true;
  if (type.kind === "unknown" && node.kind !== "InitList" && node.kind !== "Designated") return true;
  if (type.kind === "array" && node.kind !== "InitList" && node.kind !== "Designated") return hasFixedAddress(c, node);
  switch (node.kind) {
    case "Name":
      return isConstantVariable(c, node);
    case "Assign":
    case "Update":
      return false;
    case "Call":
      return (
        (node.callee === "ATOMIC_VAR_INIT" || Boolean(reinterpretedAs(node.callee))) && hasConstantOperands(c, node)
      );
    case "Unary":
      if (node.operator === "&") return hasFixedAddress(c, node.operand);
      return node.operator === "*" ? false : hasConstantOperands(c, node);
    case "Binary": {
      const divides = (node.operator === "/" || node.operator === "%") && !isFloat(type) && !isVector(type);
      return !(divides && Number(c.factsOf(node.right).value) === 0) && hasConstantOperands(c, node);
    }
    case "Index":
      return c.factsOf(node).storage?.space === "constant" && hasConstantOperands(c, node);
    default:
      return hasConstantOperands(c, node);
  }
}

function hasConstantOperands(c: Context, node: Expression): boolean {
  return childrenOf(node).every((child) => !isExpression(child) || isConstantInitialiser(c, child));
}

function isConstantVariable(c: Context, name: Expression): boolean {
  const variable = c.declarationOf(name);
  const { storage } = c.factsOf(name);
  if (variable?.kind !== "Variable" || !variable.init || !storage || storage.volatile) return false;
  return (storage.const || storage.space === "constant") && c.constantVariables.has(variable);
}

function hasFixedAddress(c: Context, node: Expression): boolean {
  switch (node.kind) {
    case "String":
      return true;
    case "CompoundLiteral":
      return isConstantInitialiser(c, node.init);
    case "Name": {
      const variable = c.declarationOf(node);
      return variable?.kind !== "Variable" || isStatic(c, variable);
    }
    case "Member":
      return node.arrow ? isConstantInitialiser(c, node.base) : hasFixedAddress(c, node.base);
    case "Index":
    case "Unary":
      return hasConstantOperands(c, node);
    default:
      return false;
  }
}

/** Whether the variable outlives the call of its function. */
export function isStatic(c: Context, variable: Variable): boolean {
  const space = c.factsOf(variable).storage?.space;
  return space === "global" || space === "constant";
}
