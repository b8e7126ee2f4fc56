import type { Pass } from "../../../reduce/edits/edit.js";
import { zero } from "./literals.js";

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
