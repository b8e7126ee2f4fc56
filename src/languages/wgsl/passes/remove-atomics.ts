import { product } from "../../../ir/product.js";
import type { ArithmeticOperator, Call, Expression } from "../../../ir/tree.js";
import type { NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { isDiscarded } from "../../../reduce/edits/expression-context.js";
import { dereference } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";

const OPERATORS: Readonly<Record<string, ArithmeticOperator>> = {
  atomicAdd: "+",
  atomicSub: "-",
  atomicAnd: "&",
  atomicOr: "|",
  atomicXor: "^",
};

/** With one invocation, all atomics become plain integers. */
export const removeAtomics: Pass = {
  title: "atomics",
  *propose(context) {
    const types = context.all("NamedType").filter(({ name, template }) => name === "atomic" && template);
    if (types.length === 0 || product(context.launch.global) > 1) return;
    const calls = context
      .all("Call")
      .filter((call) => call.callee.startsWith("atomic") && context.analysis.overloadOf(call));
    const changes = [
      ...types.map((type): NodeChange => [type, type.template ?? []]),
      ...calls.map((call): NodeChange => [call, plainAccess(context, call)]),
    ];
    yield { on: types[0], changes, gain: 2 * changes.length, risk: 0.2 };
  },
};

function plainAccess(context: PassContext, call: Call): Expression {
  const [target, value] = [dereference(call.args[0]), call.args.at(-1)];
  if (!value || call.args.length === 1 || !isDiscarded(context, call)) return target;
  return { kind: "Assign", operator: OPERATORS[call.callee], target, value };
}
