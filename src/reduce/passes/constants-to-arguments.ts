import { numericName, sizeOf } from "../../ir/types.js";
import type { NodeChange, Pass } from "../edits/edit.js";
import { isDiscarded, valuesIn } from "../edits/expression-context.js";
import { pack } from "../edits/lay-out-data.js";
import { freshName, name, namedType, variable } from "../edits/node-builders.js";

/** Passes a value in as an argument, where a constant would let the compiler fold the bug away. */
export const constantsToArguments: Pass = {
  title: "hide constants",
  *propose(context) {
    const { kernel } = context;
    if (!kernel?.body) return;
    const taken = context.namesIn(kernel);
    for (const node of valuesIn(context, kernel.body)) {
      const [type, observed] = [context.typeOf(node), context.observed(node)];
      if (type.kind !== "numeric" || !observed || isDiscarded(context, node)) continue;
      if (type.element === "bool" || type.element === "half" || context.weight(node) < 5) continue;
      const field = node.kind === "Member" && !context.analysis.swizzleOf(node);
      const param = variable(freshName(field ? node.name : "value", new Set(taken)), namedType(numericName(type)));
      const data = pack([observed.first].flat(), type.element, sizeOf(type));
      const changes: NodeChange[] = [
        [node, name(param.name)],
        [kernel, { ...kernel, params: [...kernel.params, param] }],
      ];
      const newArguments = [[param.name, { kind: "scalar", type: numericName(type), data }]] as const;
      yield {
        on: node,
        changes,
        newArguments,
        gain: context.weight(node) - 3,
        riskFactor: observed.invariant ? 0.7 : 3,
      };
    }
  },
};
