import type { Pass } from "../../../reduce/edits/edit.js";

const MAX_TOKENS = 100;

/**
 * The pass, whose edits in a small shader with no wrong value delete nothing that they leave unused. What a compiler
 * crashes on or refuses needs no effect, and would go with the last store.
 */
export function keepingDeadCode(pass: Pass): Pass {
  return {
    ...pass,
    async propose(context) {
      const edits = [...(await pass.propose(context))];
      const { wrong, tokens } = context.candidate;
      if (wrong || tokens > MAX_TOKENS) return edits;
      return edits.map((edit) => ({ ...edit, variant: `${edit.variant} keeping`, keepsDeadCode: true }));
    },
  };
}
