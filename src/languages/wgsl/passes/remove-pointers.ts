import type { Statement, Variable } from "../../../ir/tree.js";
import type { NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { addressOf, assign, name } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { withoutParameter } from "../../../reduce/passes/simplify-signatures.js";
import { typeSyntaxOf } from "../type-names.js";
import { privateVariable } from "./node-builders.js";

/** A function that always gets the address of one variable names it instead. A local one becomes private for that. */
export const removePointers: Pass = {
  title: "pointers",
  *propose(context) {
    for (const fn of context.all("Function")) {
      for (const [index, param] of fn.params.entries()) {
        const targets = context.callsOf(fn).map(({ args: { [index]: given } }) => {
          const isAddress = given?.kind === "Unary" && given.operator === "&" && given.operand.kind === "Name";
          return isAddress ? context.variableOf(given.operand) : undefined;
        });
        const [target] = targets;
        if (!target || targets.some((other) => other !== target)) continue;
        const uses = context.uses(param).map((use): NodeChange => [use, addressOf(name(target.name))]);
        const changes = [...withoutParameter(context, param), ...uses, ...atModuleScope(context, target)];
        yield { on: param, changes, gain: context.size(param), risk: 0.3 };
      }
    }
  },
};

function atModuleScope(context: PassContext, variable: Variable): NodeChange[] {
  const user = context.functionOf(variable);
  if (!user) return [];
  const first: Statement[] = variable.init ? [assign(name(variable.name), variable.init)] : [];
  return [
    [variable, first],
    [user, [privateVariable(variable.name, typeSyntaxOf(context.typeOf(variable))), user]],
  ];
}
