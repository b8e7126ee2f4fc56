import type { Block, If, Statement } from "../../ir/tree.js";
import { isLoop } from "../../ir/walk.js";
import type { Edit, Pass } from "../edits/edit.js";
import { evaluate } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";
import { removal, withoutJumpsInto } from "./delete-statements.js";

const RISK_FACTOR = 0.15;
const DECLARATIONS: readonly Statement["kind"][] = ["Variable", "Typedef", "TypeDeclaration", "Label", "CaseLabel"];

/** Deletes what never ran, and the conditions that always went one way. */
export const deleteUnexecuted: Pass = {
  title: "unexecuted",
  *propose(context) {
    for (const fn of context.all("Function")) if (fn.body && context.count(fn.body)) yield* inBlock(context, fn.body);
  },
};

function* inBlock(context: PassContext, block: Block): Generator<Edit> {
  for (const statement of block.body) {
    if (statement.kind === "CaseClause" || statement.kind === "Continuing") {
      yield* inBlock(context, statement.body);
      continue;
    }
    if (DECLARATIONS.includes(statement.kind)) continue;
    const neverEntered = isLoop(statement) && !context.count(statement.body) && !hasEffectInHeader(context, statement);
    if (!context.count(statement) || neverEntered)
      yield { on: statement, changes: removal(context, statement), riskFactor: RISK_FACTOR };
    else if (statement.kind === "If") yield* inIf(context, statement);
    else if (statement.kind === "Block") yield* inBlock(context, statement);
    else if (isLoop(statement) || statement.kind === "Switch") yield* inBlock(context, statement.body);
  }
}

function hasEffectInHeader(context: PassContext, loop: Statement): boolean {
  return loop.kind === "For"
    ? loop.init.some(({ kind }) => kind !== "Variable")
    : loop.kind === "While" && !context.isPure(loop.condition);
}

function* inIf(context: PassContext, node: If): Generator<Edit> {
  const { condition, consequent, alternate } = node;
  const taken = context.count(consequent);
  if (taken === 0 || taken === context.count(node)) {
    const [stays, goes] = taken ? [consequent, alternate] : [alternate, consequent];
    const rest = [...(context.isPure(condition) ? [] : [evaluate(condition)]), ...(stays ? [stays] : [])];
    const gain = context.weight(node) - (stays ? context.weight(stays) : 0);
    const jumps = goes ? withoutJumpsInto(context, goes) : [];
    yield { on: goes && !stays ? node : condition, changes: [[node, rest], ...jumps], gain, riskFactor: RISK_FACTOR };
  }
  for (const arm of [consequent, alternate]) if (arm && context.count(arm)) yield* inBlock(context, arm);
}
