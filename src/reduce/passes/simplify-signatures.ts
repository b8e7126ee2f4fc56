import type { FunctionDeclaration, Variable } from "../../ir/tree.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { isDiscarded } from "../edits/expression-context.js";
import { evaluate } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";

/** Drops parameters, kernel arguments and results that nothing uses. */
export const simplifySignatures: Pass = {
  title: "signatures",
  exhaustive: true,
  *propose(context) {
    for (const fn of context.all("Function").filter(({ body }) => body)) {
      const calls = context.callsOf(fn);
      for (const [index, param] of fn.params.entries()) {
        if (context.uses(param).length > 0) continue;
        const passed = calls.reduce((sum, { args }) => sum + context.weight(args[index] ?? param), 0);
        const gain = passed + context.size(param) + 1;
        yield { on: param, changes: withoutParameter(context, param), gain, riskFactor: 0.1 };
      }
      const discarded = calls.length > 0 && calls.every((call) => isDiscarded(context, call));
      if (discarded && context.typeOf(fn).kind !== "void") yield withoutResult(context, fn);
    }
  },
};

/** Deletes a parameter from the definition, the prototypes and the calls. For a variable, deletes just that. */
export function withoutParameter(context: PassContext, param: Variable): NodeChange[] {
  const fn = context.parent(param);
  if (fn.kind !== "Function") return [[param, []]];
  const index = fn.params.indexOf(param);
  const params = context.declarationsOf(fn).flatMap((each) => each.params[index] ?? []);
  const args = context.callsOf(fn).flatMap((call) => call.args[index] ?? []);
  return [...params, ...args].map((node) => [node, []]);
}

function withoutResult(context: PassContext, fn: FunctionDeclaration): Edit {
  const changes = context.declarationsOf(fn).map(({ result }): NodeChange => [result, context.syntax.noResult()]);
  let gain = 1;
  for (const node of context.within(fn)) {
    if (node.kind !== "Return" || !node.value) continue;
    const pure = context.isPure(node.value);
    const ending = node === fn.body?.body.at(-1) ? [] : [{ ...node, value: undefined }];
    changes.push([node, pure ? ending : [evaluate(node.value), ...ending]]);
    gain += pure ? context.size(node) : 1;
  }
  // The function may be left with no effect, and still be what the compiler gets wrong.
  return { on: fn.result, changes, gain, riskFactor: 0.3, keepsDeadCode: true };
}
