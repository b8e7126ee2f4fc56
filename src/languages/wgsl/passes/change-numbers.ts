// Edits that put in other numbers, for the sake of an edit that the present ones rule out.
import type { NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { valuesIn } from "../../../reduce/edits/expression-context.js";
import { unwrap } from "../../../reduce/passes/simplify-control-flow.js";
import { literal, zero } from "./literals.js";

const MAX_TOKENS = 150;

/** With no wrong value to show, a variable may as well start at 0, which keeps it in range as an index. */
export const zeroInitialisers: Pass = {
  title: "zero initialisers",
  *propose(context) {
    for (const { init } of context.candidate.wrong ? [] : context.all("Variable")) {
      if (init?.kind === "Number" && Number(context.analysis.constantOf(init)) !== 0)
        yield { on: init, changes: [[init, zero(context.typeOf(init))]], keepsDeadCode: true, gain: 0.5, risk: 0.1 };
    }
  },
};

/** Runs a loop's body once, with ones for all zeros: a loop may be there only to make a value differ from 0. */
export const unwrapWithOnes: Pass = {
  title: "unwrap with ones",
  async propose(context) {
    if (!context.candidate.wrong || context.candidate.tokens > MAX_TOKENS) return [];
    const ones = valuesIn(context).flatMap((node): NodeChange[] => {
      const type = context.typeOf(node);
      const isZero = node.kind === "Number" && Number(context.analysis.constantOf(node)) === 0;
      return isZero && type.kind === "numeric" && context.parent(node).kind !== "Index"
        ? [[node, literal(1, type)]]
        : [];
    });
    const once =
      ones.length > 0 ? [...(await unwrap.propose(context))].filter(({ variant }) => variant === "once") : [];
    return once.map((edit) => ({ ...edit, changes: [...(edit.changes ?? []), ...ones], alone: true }));
  },
};
