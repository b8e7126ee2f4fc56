import type { Call, Expression, Node, Statement } from "../../ir/tree.js";
import { sameType } from "../../ir/types.js";
import { wellTyped } from "../edits/apply-edits.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { fits } from "../edits/expression-context.js";
import { assign, evaluate, member } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";
import { renumbered } from "../edits/rewrite-tree.js";
import { isUsed, withoutJumpsInto } from "./delete-statements.js";

const MAX_FIELDS = 4;

/** Keeps a call of one of the program's functions, and drops the use of its result: the bug may be in the call. */
export const discardResults: Pass = {
  title: "discard results",
  *propose(context) {
    for (const [call, statement] of ownCalls(context)) {
      const gain = context.size(statement) - context.size(call) - 1;
      if (gain > 0 && statement.kind !== "Return" && !isUsed(context, statement)) {
        const changes: NodeChange[] = [[statement, evaluate(call)], ...withoutJumpsInto(context, statement)];
        yield { on: statement, variant: call.id, changes, keepsDeadCode: true, gain };
      }
      // `x = f(a) + b;` becomes `f(a); x = b;`.
      const on = context.nearest(call, (node) => node.kind === "Binary" || node === statement);
      if (on?.kind !== "Binary") continue;
      const other = context.contains(on.left, call) ? on.right : on.left;
      if (fits(context, on, context.typeOf(other))) yield calledFirst(call, statement, on, other);
    }
  },
};

/** `while (f(s)) n++; *out = n;` becomes `f(s); *out = s.a;`, for a bug in how a struct is passed. */
export const storeArguments: Pass = {
  title: "store arguments",
  *propose(context) {
    const writer = context.trace?.writer && context.nodes[context.trace.writer.statement];
    const store = writer?.kind === "ExpressionStatement" ? writer.expression : undefined;
    if (!writer || store?.kind !== "Assign") return;
    for (const [call, statement] of ownCalls(context)) {
      if (context.functionOf(call) !== context.functionOf(writer) || context.parent(call) === statement) continue;
      for (const value of call.args.flatMap((argument) => fieldsOf(context, argument))) {
        const stored = assign(store.target, value);
        const changes: NodeChange[] = context.contains(statement, writer)
          ? [[statement, [evaluate(call), stored]]]
          : [
              [statement, evaluate(call)],
              [writer, stored],
            ];
        const gain = context.size(statement) - context.size(call);
        const variant = `${call.id} ${context.print(value)}`;
        yield* wellTyped(context, [{ on: statement, variant, changes, keepsDeadCode: true, gain, riskFactor: 2 }]);
      }
    }
  },
};

function fieldsOf(context: PassContext, argument: Expression): Expression[] {
  const type = context.typeOf(argument);
  const fields = type.kind === "record" && argument.kind === "Name" ? type.fields.slice(0, MAX_FIELDS) : [];
  return fields.filter((field) => field.type.kind === "numeric").map(({ name }) => member(renumbered(argument), name));
}

/** `x = f(a);` becomes `f(a); x = a;`. That is larger, so it is only tried at a fixed point. */
export function* resultsAsArguments(context: PassContext): Generator<Edit> {
  for (const [call, statement] of ownCalls(context)) {
    const argument = call.args.find((each) => sameType(context.typeOf(each), context.typeOf(call)));
    if (argument) yield calledFirst(call, statement, call, argument);
  }
}

function* ownCalls(context: PassContext): Generator<[Call, Statement]> {
  for (const call of context.all("Call")) {
    const statement = context.statementOf(call);
    if (statement && context.analysis.declarationOf(call)?.kind === "Function") yield [call, statement];
  }
}

function calledFirst(call: Call, statement: Statement, on: Node, value: Expression): Edit {
  const before = [statement, [evaluate(renumbered(call))]] as const;
  return { on, variant: `${call.id} first`, changes: [[on, value]], before, keepsDeadCode: true, gain: 2 };
}
