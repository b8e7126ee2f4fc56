import type { Declaration } from "../../ir/analysis.js";
import type { Node } from "../../ir/tree.js";
import { deadCode, isUnit } from "../edits/dead-code.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import type { PassContext } from "../edits/pass-context.js";
import { isStore } from "../edits/tree-index.js";

/** Deletes statements, declarations that nothing uses, and the optional parts of statements. */
export const deleteStatements: Pass = { title: "statements", propose: deletions };

/** The same, but what becomes dead stays: a bug may need a store that nobody reads. */
export const deleteSingleStatements: Pass = {
  title: "single statements",
  exhaustive: true,
  *propose(context) {
    for (const edit of deletions(context))
      yield { ...edit, keepsDeadCode: true, gain: context.size(edit.on), riskFactor: 2 };
  },
};

/** Deletes at once all that no effect of the kernel depends on. */
export const deleteUnusedCode: Pass = {
  title: "unused code",
  *propose(context) {
    if (!context.kernel) return;
    const dead = deadCode(context, context.kernel.name, new Set());
    const gain = dead.reduce((sum, node) => sum + context.size(node), 0);
    const changes = dead.map((node): NodeChange => [node, []]);
    if (dead.length > 0) yield { on: context.kernel.result, changes, gain, risk: 0.02 };
  },
};

/** Deletes at once the statements that write other buffers than the one that went wrong. */
export const deleteOtherOutputs: Pass = {
  title: "other outputs",
  *propose(context) {
    const { kernel, trace } = context;
    const { wrong } = context.candidate;
    if (!kernel || !trace || !wrong || !context.parameters[wrong.argument]) return;
    const others = context.parameters.filter((_, index) => index !== wrong.argument && trace.touched[index]?.written);
    const isWrite = (use: Node): boolean => {
      const user = context.nearest(use, (node) => context.hasOwnEffect(node));
      return user?.kind === "Call" || (user !== undefined && isStore(user) && context.contains(user.target, use));
    };
    const writes = others.flatMap((param) => context.uses(param).filter(isWrite));
    const around = new Set(writes.map((use) => context.statementOf(use)));
    // A call may write the wrong buffer too.
    for (const use of context.uses(context.parameters[wrong.argument]).filter(isWrite))
      around.delete(context.statementOf(use));
    const gone = [...around].filter((statement) => statement?.kind === "ExpressionStatement");
    const gain = gone.reduce((sum, statement) => sum + context.weight(statement), 0);
    const changes = gone.map((statement): NodeChange => [statement, []]);
    if (gone.length > 1) yield { on: others[0], changes, gain, risk: 0.15 };
  },
};

function* deletions(context: PassContext): Generator<Edit> {
  for (const node of context.nodes) {
    if (isUnit(context, node) && node !== context.kernel && !isUsed(context, node)) {
      const riskFactor = context.parent(node).kind === "Program" ? 0.05 : 1;
      yield { on: node, changes: removal(context, node), riskFactor };
    }
    for (const part of optionalParts(node)) yield { on: part, changes: removal(context, part) };
  }
}

function optionalParts(node: Node): Node[] {
  const parts = [
    node.kind === "For" && node.step,
    node.kind === "If" && node.alternate,
    node.kind === "Continuing" && node.breakIf,
  ];
  return parts.filter((part) => !!part);
}

/** Whether code outside a declaration refers to it, or to a name declared inside it. */
export function isUsed(context: PassContext, unit: Node): boolean {
  if (!["Variable", "Function", "Typedef", "TypeDeclaration"].includes(unit.kind)) return false;
  return context.within(unit).some((node) => {
    const declares = ["Variable", "Function", "Typedef", "RecordType", "EnumType", "Enumerator"].includes(node.kind);
    return declares && context.uses(node as Declaration).some((use) => !context.contains(unit, use));
  });
}

/** Deletes a statement, with the jumps into it and its prototypes. */
export function removal(context: PassContext, node: Node): NodeChange[] {
  const gone = node.kind === "Function" && node.body ? context.declarationsOf(node) : [node];
  return [...gone.map((each): NodeChange => [each, []]), ...withoutJumpsInto(context, node)];
}

export function withoutJumpsInto(context: PassContext, node: Node): NodeChange[] {
  const labels = context.all("Label").filter((label) => context.contains(node, label));
  const jumps = labels.flatMap((label) => context.uses(label)).filter((jump) => !context.contains(node, jump));
  return jumps.map((jump) => [jump, []]);
}
