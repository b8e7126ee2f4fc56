// WGSL converts nothing by itself, so an operand of another type can take an expression's place only with help.
import type { Expression, Node } from "../../../ir/tree.js";
import { type Numeric, sameType } from "../../../ir/types.js";
import { childrenOf, isExpression } from "../../../ir/walk.js";
import type { Pass } from "../../../reduce/edits/edit.js";
import { isDiscarded, isLiteral, valuesIn } from "../../../reduce/edits/expression-context.js";
import { member } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { cuts } from "../../../reduce/passes/store-wrong-value.js";
import { construct } from "./literals.js";

const MAX_TOKENS_TO_STORE = 200;

/** Replaces an expression by one inside it, converted. */
export const convertOperands: Pass = {
  title: "converted operands",
  *propose(context) {
    for (const node of valuesIn(context)) {
      const type = context.typeOf(node);
      if (type.kind !== "numeric" || type.abstract || isDiscarded(context, node)) continue;
      for (const part of numbersIn(context, node)) {
        const converted = convertedTo(type, part, context.typeOf(part) as Numeric);
        const gain = context.weight(node) - context.weight(part) - 2;
        if (converted && gain > 0)
          yield { on: node, variant: part.id, changes: [[node, converted]], gain, riskFactor: 1.5 };
      }
    }
  },
};

/** Gives an operand of the wrong store an output of its own type. */
export const storeOperands: Pass = {
  title: "store an operand",
  *propose(context) {
    const { kernel, trace, candidate, nodes } = context;
    const writer = trace?.writer && nodes[trace.writer.statement];
    if (!kernel || writer?.kind !== "ExpressionStatement" || candidate.tokens > MAX_TOKENS_TO_STORE) return;
    const values = valuesIn(context, writer).filter((node) => !isDiscarded(context, node) && isComputed(context, node));
    for (const value of values) yield* cuts(context, kernel, value);
  },
};

function isComputed(context: PassContext, node: Expression): boolean {
  return context.typeOf(node).kind === "numeric" && !isLiteral(node) && context.analysis.foldedOf?.(node) === undefined;
}

/** The outermost scalars and vectors below a node. */
function numbersIn(context: PassContext, node: Node): Expression[] {
  const parts = childrenOf(node).filter(isExpression);
  return parts.flatMap((part) =>
    isComputed(context, part) && context.isRead(part) ? [part] : numbersIn(context, part),
  );
}

/** Undefined where it has that type already. */
function convertedTo(to: Numeric, value: Expression, from: Numeric): Expression | undefined {
  if (sameType(from, to) || from.atomic) return undefined;
  if (from.lanes === to.lanes) return construct(to, [value]);
  const element: Numeric = { kind: "numeric", element: to.element, lanes: 1 };
  const lane = from.lanes > 1 ? member(value, "x") : value;
  const scalar = from.element === to.element ? lane : construct(element, [lane]);
  return to.lanes > 1 ? construct(to, [scalar]) : scalar;
}
