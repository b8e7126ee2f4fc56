import type { Block, CaseClause, Loop, Node, Switch } from "../../ir/tree.js";
import { isLoop } from "../../ir/walk.js";
import { conditionOf } from "../edits/dependences.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { fits } from "../edits/expression-context.js";
import { assign, block, evaluate } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";
import { renumbered } from "../edits/rewrite-tree.js";
import { withoutJumpsInto } from "./delete-statements.js";

/** Replaces a condition, loop, switch or block by what it holds. */
export const unwrap: Pass = {
  title: "unwrap",
  *propose(context) {
    for (const node of context.nodes) {
      if (node.kind === "CaseClause") yield replaceByClause(context, node);
      else if (isLoop(node) || (node.kind === "Switch" && node.body.body[0]?.kind !== "CaseClause"))
        yield replaceByBody(context, node);
      if (node.kind === "Block" && context.parent(node).kind === "Block") yield* flattenBlock(context, node);
      if (node.kind !== "If") continue;
      for (const [arm, other] of [
        [node.consequent, node.alternate],
        [node.alternate, node.consequent],
      ]) {
        if (!arm?.body.length) continue;
        const changes: NodeChange[] = [[node, arm], ...(other ? withoutJumpsInto(context, other) : [])];
        const gain = context.weight(node) - context.weight(arm);
        yield { on: other ? node : node.condition, variant: arm.id, changes, gain };
      }
    }
  },
};

/** `if (c) x = y;` becomes `x = c;`, which shows a wrong condition as a wrong value. `while (f()) ...` becomes `f();`. */
export const keepConditions: Pass = {
  title: "conditions",
  *propose(context) {
    for (const node of context.nodes) {
      const condition = conditionOf(node);
      if (!condition || context.isPure(condition)) continue;
      const alone = block([...(node.kind === "For" ? node.init : []), evaluate(condition)]);
      const gain = context.size(node) - context.size(condition);
      yield { on: node, variant: "alone", changes: [[node, alone], ...withoutJumpsInto(context, node)], gain };
    }
    for (const node of context.all("If")) {
      const [only, ...others] = node.consequent.body;
      const store = only?.kind === "ExpressionStatement" && others.length === 0 ? only.expression : undefined;
      if (store?.kind !== "Assign" || !fits(context, store.value, context.typeOf(node.condition))) continue;
      const gain = context.weight(node) - context.weight(node.condition) - context.weight(store.target);
      yield { on: node, changes: [[node, assign(store.target, node.condition)]], gain, riskFactor: 2 };
    }
  },
};

/** Turns a loop into an `if`, or into its body written twice. */
export const simplifyLoops: Pass = {
  title: "loops",
  *propose(context) {
    for (const loop of context.nodes.filter(isLoop)) {
      const { condition, body } = loop;
      const exits = withoutExits(context, loop);
      const init = loop.kind === "For" ? loop.init : [];
      if (condition && loop.kind !== "DoWhile") {
        const changes: NodeChange[] = [[loop, block([...init, { kind: "If", condition, consequent: body }])], ...exits];
        yield { on: loop, variant: "if", changes, gain: 3, riskFactor: 2 };
      }
      const gain = context.size(loop) - 2 * context.size(body);
      const twice = gain > 0 && unrolled(context, loop);
      if (twice) yield { ...twice, variant: "twice", gain };
    }
  },
};

/** The loop's body, twice over. */
export function unrolled(context: PassContext, loop: Loop): Edit | undefined {
  if (context.within(loop.body).some(({ kind }) => kind === "Label")) return undefined;
  const exits = withoutExits(context, loop);
  const [init, step] = loop.kind === "For" ? [loop.init, loop.step ? [evaluate(loop.step)] : []] : [[], []];
  const twice = block([...init, loop.body, ...step, renumbered(loop.body, new Map(exits))]);
  return { on: loop, changes: [[loop, twice], ...exits] };
}

function replaceByBody(context: PassContext, node: Loop | Switch): Edit {
  const body = node.kind === "For" ? block([...node.init, node.body]) : node.body;
  const head = (node.kind === "Switch" ? node.value : node.condition) ?? node;
  const gain = context.weight(node) - context.weight(node.body);
  const ranOnce = context.trace && (context.count(node.body) ?? 0) <= (context.count(node) ?? 0);
  const changes: NodeChange[] = [[node, body], ...withoutExits(context, node)];
  return { on: head, variant: "once", changes, gain, riskFactor: ranOnce ? 0.4 : 1.5 };
}

function replaceByClause(context: PassContext, clause: CaseClause): Edit {
  const owner = context.parent(context.parent(clause));
  const exits = withoutExits(context, owner).filter(([exit]) => exit !== clause);
  const gain = context.weight(owner) - context.weight(clause.body);
  const riskFactor = context.trace && !context.count(clause.body) ? 3 : 1;
  return { on: owner, variant: clause.id, changes: [[owner, clause.body], ...exits], gain, riskFactor };
}

function withoutExits(context: PassContext, owner: Node): NodeChange[] {
  return context.partsOf(owner).map((part) => [part, part.kind === "Continuing" ? part.body : []]);
}

function* flattenBlock(context: PassContext, inner: Block): Generator<Edit> {
  const declared = new Set(inner.body.flatMap((statement) => ("name" in statement ? [statement.name] : [])));
  const outer = context.parent(inner);
  const scope = context.parent(outer).kind === "Function" ? context.parent(outer) : outer;
  const clashes = (node: Node): boolean =>
    (node.kind === "Name" || node.kind === "Variable") && declared.has(node.name) && !context.contains(inner, node);
  if (!context.within(scope).some(clashes)) yield { on: inner, changes: [[inner, inner.body]], gain: 2, risk: 0.002 };
}
