import type { Expression, For, Node, Statement } from "../../../ir/tree.js";
import type { Edit, Pass } from "../../../reduce/edits/edit.js";
import { block, evaluate } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { phony } from "./node-builders.js";

/** Writes a loop in a shorter form. */
export const shortenLoops: Pass = {
  title: "loop forms",
  *propose(context) {
    for (const loop of context.all("For")) {
      const shorter = loop.keyword ? shorterLoop(loop) : shorterFor(loop);
      if (shorter) yield { on: loop, changes: [[loop, shorter]], gain: 2, risk: 0.1 };
    }
  },
};

function shorterFor({ init, condition, step, body }: For): Node {
  const whole = block([...body.body, ...(step ? [evaluate(step)] : [])]);
  const loop: Statement = condition
    ? { kind: "While", condition, body: whole }
    : { kind: "For", keyword: "loop", init: [], body: whole };
  return init.length > 0 ? block([...init, loop]) : loop;
}

function shorterLoop(loop: For): Node | undefined {
  const [first, last] = [loop.body.body.at(0), loop.body.body.at(-1)];
  if (last?.kind === "Continuing") {
    const exit: Statement[] = last.breakIf
      ? [{ kind: "If", condition: last.breakIf, consequent: block([{ kind: "Break" }]) }]
      : [];
    return { ...loop, body: block([...loop.body.body.slice(0, -1), ...last.body.body, ...exit]) };
  }
  if (first?.kind !== "If" || first.alternate || first.consequent.body.at(0)?.kind !== "Break") return undefined;
  return { kind: "While", condition: negated(first.condition), body: block(loop.body.body.slice(1)) };
}

const OPPOSITES = { "<": ">=", ">": "<=", "<=": ">", ">=": "<", "==": "!=", "!=": "==" } as const;

function negated(condition: Expression): Expression {
  if (condition.kind === "Unary" && condition.operator === "!") return condition.operand;
  if (condition.kind === "Binary" && condition.operator in OPPOSITES)
    return { ...condition, operator: OPPOSITES[condition.operator as keyof typeof OPPOSITES] };
  return { kind: "Unary", operator: "!", operand: condition };
}

/** A compiler that crashes on an expression, or refuses it, needs no store of its value. */
export const discardValues: Pass = {
  title: "discard values",
  *propose(context) {
    if (context.candidate.wrong) return;
    for (const statement of context.nodes.filter((node) => context.parent(node).kind === "Block")) {
      for (const value of valuesOf(context, statement)) {
        const gain = context.weight(statement) - context.weight(value);
        const edit: Edit = {
          on: statement,
          variant: value.id,
          changes: [[statement, phony(value)]],
          gain,
          keepsDeadCode: true,
        };
        if (context.size(value) > 1) yield edit;
      }
    }
  },
};

function valuesOf(context: PassContext, statement: Node): Expression[] {
  if (statement.kind === "Variable")
    return statement.init && context.uses(statement).length === 0 ? [statement.init] : [];
  if (statement.kind === "If" || statement.kind === "While") return [statement.condition];
  const store = statement.kind === "ExpressionStatement" ? statement.expression : undefined;
  return store?.kind === "Assign" ? [store.value, store.target] : [];
}
