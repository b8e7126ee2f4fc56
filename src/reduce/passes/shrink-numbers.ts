import { product } from "../../ir/product.js";
import type { Expression } from "../../ir/tree.js";
import { isFloat } from "../../ir/types.js";
import type { Pass } from "../edits/edit.js";
import { isConverted } from "../edits/expression-context.js";
import { number } from "../edits/node-builders.js";

/** Makes numbers small, which also shortens loops and arrays. */
export const shrinkNumbers: Pass = {
  title: "numbers",
  *propose(context) {
    for (const node of context.all("Number")) {
      const [type, value] = [context.typeOf(node), Number(context.analysis.constantOf(node))];
      const parent = context.parent(node);
      if (type.kind !== "numeric" || parent.kind === "Attribute" || parent.kind === "CaseLabel") continue;
      const exact =
        !isConverted(context, node) && (isFloat(type) || parent.kind === "Call" || !context.syntax.convertsScalars);
      const targets =
        parent.kind === "ArrayType" ? [product(context.launch.local ?? [])] : value > 9 || isFloat(type) ? [1, 2] : [];
      const dimension = parent.kind === "Call" && context.syntax.isLaunchQuery(parent.callee) ? [0] : [];
      for (const target of new Set([value, ...targets, ...dimension])) {
        const smaller: Expression =
          parent.kind === "ArrayType" ? number(target) : context.syntax.literal(target, type, exact);
        const text = context.print(smaller);
        if (text.length > node.text.length || (text.length === node.text.length && target >= value)) continue;
        const risk = target === value ? 0.03 : 0.3;
        yield { on: node, variant: target, changes: [[node, smaller]], gain: target === value ? 0.1 : 0.6, risk };
      }
    }
  },
};
