import { product } from "../../ir/product.js";
import type { Call, Expression, FunctionDeclaration, Node } from "../../ir/tree.js";
import { isLoop } from "../../ir/walk.js";
import { allNames, storable, storedTypeOf, zeros } from "../edits/added-buffers.js";
import { applyEdits } from "../edits/apply-edits.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { assign, freshName } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";
import { isStore } from "../edits/tree-index.js";

const MAX_TOKENS_FOR_CONDITIONS = 150;

/** Stores the first value that goes wrong where it stands, and deletes the code that only carried it to the output. */
export const storeWrongValue: Pass = {
  title: "earliest wrong value",
  needsProbe: true,
  propose: (context, value) => (context.kernel && value ? cuts(context, context.kernel, value) : []),
};

/** The same for the condition of each `if` in a small kernel. It needs no probe. */
export const storeConditions: Pass = {
  title: "store a condition",
  *propose(context) {
    const { kernel, candidate } = context;
    if (!kernel || !candidate.wrong || candidate.tokens > MAX_TOKENS_FOR_CONDITIONS) return;
    for (const { condition } of context.all("If")) yield* cuts(context, kernel, condition);
  },
};

export function* cuts(context: PassContext, kernel: FunctionDeclaration, value: Expression): Generator<Edit> {
  const [type, fn, statement] = [storedTypeOf(context, value), context.functionOf(value), context.statementOf(value)];
  if (!type || !fn || !statement) return;
  const { buffers } = context.syntax;
  const out = { name: freshName("out", allNames(context)), type, items: product(context.launch.global) };
  const declaring = buffers.declare(context, out, fn);
  const calls = callsLeadingTo(context, fn);
  const leadsToValue = (node: Node): boolean => [value, ...calls].some((each) => context.contains(node, each));

  const body = kernel.body?.body ?? [];
  const rest = body.slice(body.findLastIndex(leadsToValue) + 1);
  const outputs = context.all("ExpressionStatement").filter(({ expression }) => {
    const isOutput = isStore(expression) && context.analysis.storageOf(expression.target)?.space === "global";
    return isOutput && !leadsToValue(expression);
  });
  const newArguments = [[out.name, zeros(type, out.items)]] as const;
  const variants = { all: [...rest, ...outputs], rest, outputs };
  for (const [variant, gone] of Object.entries(variants)) {
    const endsHere = variant !== "outputs" && body.includes(statement) && !isLoop(statement);
    const storing: NodeChange[] = endsHere
      ? [[statement, assign(buffers.ownElement(context, out), storable(context, value, type))]]
      : buffers.store(context, value, out);
    const changes = [...[...new Set(gone)].map((node): NodeChange => [node, []]), ...declaring, ...storing];
    const edit = { on: kernel, variant: `${value.id} ${variant}`, changes, newArguments };
    const result = applyEdits(context, [edit]);
    const gain = "why" in result ? 0 : context.nodes.length * (1 - result.tokens / context.candidate.tokens);
    if (gain > 0) yield { ...edit, gain, risk: 0.4 };
  }
}

function callsLeadingTo(context: PassContext, fn: FunctionDeclaration): Call[] {
  const calls = new Set(context.callsOf(fn));
  for (const call of calls) for (const outer of context.callsOf(context.functionOf(call) ?? fn)) calls.add(outer);
  return [...calls];
}
