import type { Expression, Node } from "../../ir/tree.js";
import type { Numeric, Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import type { Edit, Pass } from "../edits/edit.js";
import { isConverted, isDiscarded, isLiteral, valuesIn } from "../edits/expression-context.js";
import { number } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";

/** Replaces an expression by the value that it had, and with it all that computed that value. */
export const replaceWithObserved: Pass = {
  title: "observed values",
  *propose(context) {
    for (const node of valuesIn(context)) {
      const type = context.typeOf(node);
      if (type.kind !== "numeric" || isLiteral(node) || isDiscarded(context, node)) continue;
      if ((node.kind === "Name" && context.weight(node) < 3) || context.syntax.isDriverDefined(node)) continue;
      const value = observedLiteral(context, node, type);
      const gain = context.weight(node) - nodesOf(value).length;
      const invariant = context.observed(node)?.invariant ?? true;
      if (gain > 0 && !hasOtherReads(context, node))
        yield { on: node, changes: [[node, value]], gain, riskFactor: invariant ? 0.5 : 1.5 };
    }
  },
};

/** Replaces an expression by a digit, and an initialiser by a shorter one. */
export const simplifyValues: Pass = {
  title: "simplify values",
  *propose(context) {
    for (const node of valuesIn(context)) {
      const type = context.typeOf(node);
      if (context.size(node) === 1 || isDiscarded(context, node)) continue;
      const initialises = ["Variable", "InitList"].includes(context.parent(node).kind);
      if (type.kind === "numeric" && (type.lanes > 1 || isLiteral(node) || !context.trace)) {
        const digit = context.syntax.literal(digitFor(context, node), type, !isConverted(context, node));
        yield { on: node, changes: [[node, digit]], gain: context.weight(node) - 1 };
      } else if (type.kind !== "numeric" && (context.language.arraysAreValues ? isAggregate(type) : initialises)) {
        yield { on: node, changes: [[node, context.syntax.zero(type)]], gain: context.weight(node) - 1 };
      }
    }
    for (const list of context.all("InitList")) yield* shorter(context, list);
  },
};

function isAggregate({ kind }: Type): boolean {
  return kind === "array" || kind === "record";
}

/** The value that an expression had, as source. Code that never ran takes 0. */
export function observedLiteral(context: PassContext, node: Node, type: Numeric): Expression {
  const value = context.analysis.constantOf(node) ?? context.observed(node)?.first ?? 0;
  return context.syntax.literal(value, type, !isConverted(context, node));
}

/** A wrong value only shows if it differs from the right one, so places get different digits. */
function digitFor(context: PassContext, node: Node): number {
  return 1 + (context.position(node) % 7);
}

/** A name is as short as its value, so only its last read is worth replacing. */
function hasOtherReads(context: PassContext, node: Expression): boolean {
  const variable = node.kind === "Name" ? context.variableOf(node) : undefined;
  return variable !== undefined && context.uses(variable).filter((use) => !context.storeTo(use)).length > 1;
}

function* shorter(context: PassContext, list: Extract<Expression, { kind: "InitList" }>): Generator<Edit> {
  const { items } = list;
  if (context.size(list) > 2) {
    const changes = [[list, { ...list, items: [number(0)] }]] as const;
    yield { on: list, variant: "zero", changes, gain: context.weight(list) - 2 };
  }
  for (const kept of new Set([1, Math.ceil(items.length / 2), items.length - 1])) {
    const rest = items.slice(kept);
    if (kept < 1 || rest.length === 0) continue;
    const gain = rest.reduce((sum, item) => sum + context.weight(item), 0);
    yield { on: list, variant: kept, changes: rest.map((item) => [item, []]), gain };
  }
  const [only] = items;
  const parent = context.parent(list);
  const scalar = parent.kind === "Variable" && ["numeric", "pointer"].includes(context.typeOf(parent).kind);
  const last = parent.kind === "InitList" && parent.items.at(-1) === list;
  if (items.length === 1 && only.kind !== "Designated" && (scalar || last)) {
    yield { on: list, variant: "braces", changes: [[list, only]], gain: 1, riskFactor: scalar ? 0.01 : 1 };
  }
}
