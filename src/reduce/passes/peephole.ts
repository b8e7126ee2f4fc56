import type { Expression, Node } from "../../ir/tree.js";
import { isFloat } from "../../ir/types.js";
import type { Pass } from "../edits/edit.js";
import { isDiscarded } from "../edits/expression-context.js";
import { dereference } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";

/** Rewrites an expression or an `if` into a shorter form, such as `x += 1` into `x++`. */
export const shortenExpressions: Pass = {
  title: "peephole",
  *propose(context) {
    for (const node of context.nodes) {
      const shorter = shorterForm(context, node);
      if (shorter) yield { on: node, changes: [[node, shorter]], gain: 1, risk: 0.01 };
      if (node.kind === "Assign" && node.operator) {
        yield { on: node, variant: "=", changes: [[node, { ...node, operator: undefined }]], gain: 0.5, risk: 0.4 };
      }
    }
  },
};

function shorterForm(context: PassContext, node: Node): Node | undefined {
  const is = (operand: Node, value: number): boolean => Number(context.analysis.constantOf(operand)) === value;
  if (node.kind === "Index") {
    const isFirst = is(node.index, 0) && !context.language.arraysAreValues;
    return isFirst && context.typeOf(node.base).kind === "pointer" ? dereference(node.base) : undefined;
  }
  if (node.kind === "If" && node.consequent.body.length === 0 && node.alternate) {
    const condition: Expression = { kind: "Unary", operator: "!", operand: node.condition };
    return { ...node, condition, consequent: node.alternate, alternate: undefined };
  }
  if (node.kind === "Binary" && (node.operator === "==" || node.operator === "!=") && is(node.right, 0)) {
    if (!context.syntax.convertsScalars) return undefined;
    const parent = context.parent(node);
    const tested = "condition" in parent && parent.condition === node;
    if (node.operator === "==") return { kind: "Unary", operator: "!", operand: node.left };
    return tested ? node.left : undefined;
  }
  if (node.kind !== "Assign") return undefined;
  const { target, value, operator } = node;
  if ((operator === "+" || operator === "-") && is(value, 1) && !isFloat(context.typeOf(target))) {
    return { kind: "Update", operator: operator === "+" ? "++" : "--", prefix: !isDiscarded(context, node), target };
  }
  if (operator || value.kind !== "Binary" || context.print(value.left) !== context.print(target)) return undefined;
  const compound = (["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"] as const).find(
    (each) => each === value.operator,
  );
  return compound && { ...node, operator: compound, value: value.right };
}
