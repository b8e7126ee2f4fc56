// Where an expression stands decides what may take its place.
import type { Expression, Node } from "../../ir/tree.js";
import { isFloat, sameType, type Type } from "../../ir/types.js";
import { isExpression } from "../../ir/walk.js";
import type { PassContext } from "./pass-context.js";

/** The expressions that are evaluated for their value at run time. */
export function valuesIn(context: PassContext, root: Node = context.analysis.program): Expression[] {
  return context.within(root).filter((node): node is Expression => {
    if (!isExpression(node) || node.kind === "Designated" || node.kind === "InitList") return false;
    const parent = context.parent(node);
    if ("template" in parent && parent.template?.includes(node)) return false;
    return context.isRead(node) && !context.nearest(parent, isCompileTime);
  });
}

function isCompileTime({ kind }: Node): boolean {
  return kind === "Query" || kind === "Attribute";
}

export function isDiscarded(context: PassContext, node: Node): boolean {
  const parent = context.parent(node);
  return parent.kind === "ExpressionStatement" || (parent.kind === "For" && parent.step === node);
}

/** Whether the context converts any scalar to the type that it needs. */
export function isConverted(context: PassContext, node: Node): boolean {
  if (!context.syntax.convertsScalars) return false;
  const parent = context.parent(node);
  const scalar = lanesIn(context.typeOf(node)) === 1;
  switch (parent.kind) {
    case "Variable":
    case "Return":
    case "Assign":
    case "Cast":
      return true;
    case "Call":
      return !context.analysis.overloadOf(parent) || context.syntax.convertsArguments(parent.callee);
    case "Binary":
      return scalar && !isFloat(context.typeOf(node)) && context.typeOf(node).kind === "numeric";
    case "Unary":
      return scalar && (parent.operator === "!" || isConverted(context, parent));
    case "Member":
      return false;
    default:
      return scalar;
  }
}

/** Whether an expression of this type can stand in for `node`. */
export function fits(context: PassContext, node: Node, type: Type): boolean {
  const wanted = context.typeOf(node);
  if (isDiscarded(context, node) || type.kind === "unknown" || wanted.kind === "unknown") return true;
  if (!context.syntax.convertsScalars) return fitsStrictly(context, node, type);
  if (wanted.kind === "pointer" && type.kind === "array") return sameType(wanted.to, type.of);
  if (wanted.kind !== "numeric" || type.kind !== "numeric") return sameType(wanted, type);
  if (sameType(wanted, type)) return true;
  if (type.lanes > 1 || (isFloat(type) && needsInteger(context, node))) return false;
  const parent = context.parent(node);
  if (parent.kind === "Binary") {
    const other = context.typeOf(parent.left === node ? parent.right : parent.left);
    if (other.kind !== "numeric" || (isFloat(other) && !isFloat(type) && other.lanes >= wanted.lanes)) return true;
    if (other.lanes > 1) return other.element === type.element;
    if (wanted.lanes === 1 && YIELDS_TRUTH.test(parent.operator)) return true;
  }
  // An operator passes the new type on, perhaps to an overloaded built-in.
  const passesOn =
    parent.kind === "Conditional" ? parent.condition !== node : ["Binary", "Unary"].includes(parent.kind);
  return passesOn ? fits(context, parent, type) : isConverted(context, node);
}

function fitsStrictly(context: PassContext, node: Node, type: Type): boolean {
  const [wanted, parent] = [context.typeOf(node), context.parent(node)];
  if (sameType(wanted, type) || (parent.kind === "Cast" && type.kind !== "void")) return true;
  if (wanted.kind !== "numeric" || type.kind !== "numeric" || type.atomic) return false;
  if (type.abstract)
    return type.lanes === wanted.lanes && wanted.element !== "bool" && (isFloat(wanted) || !isFloat(type));
  // A conversion takes any type of its width, and a splat any scalar of its element.
  if (parent.kind !== "Call" || parent.args.length !== 1 || !isConstructor(context, parent)) return false;
  const result = context.typeOf(parent);
  return (
    result.kind === "numeric" && (type.lanes === result.lanes || (type.lanes === 1 && type.element === result.element))
  );
}

export function isConstructor(context: PassContext, node: Node): boolean {
  return node.kind === "Call" && context.analysis.overloadOf(node)?.name === "construct";
}

const YIELDS_TRUTH = /^([<>]=?|[=!]=|&&|\|\|)$/;

function needsInteger(context: PassContext, node: Node): boolean {
  const parent = context.parent(node);
  if (parent.kind === "Index" || parent.kind === "Switch" || parent.kind === "Conditional")
    return !isFloat(context.typeOf(node));
  return "operator" in parent && ["%", "&", "|", "^", "<<", ">>", "~"].includes(parent.operator ?? "");
}

export function lanesIn(type: Type): number {
  return type.kind === "numeric" ? type.lanes : 0;
}

export function isLiteral(node: Node): boolean {
  if (node.kind === "Cast" || (node.kind === "Unary" && node.operator === "-")) return isLiteral(node.operand);
  if (node.kind === "Name") return node.name === "true" || node.name === "false";
  return node.kind === "Number" || node.kind === "Char" || node.kind === "String";
}
