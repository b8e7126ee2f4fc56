// Alias analysis: a function may not reach the same memory by two names, if it writes through either.
import type { Call, FunctionDeclaration, Variable } from "../../../ir/tree.js";
import type { Checker, NodeInfo } from "./checker.js";

/** Checks a call, and counts what the callee reads and writes as the caller's. */
export function checkAliasing(c: Checker, node: Call, callee: FunctionDeclaration, args: readonly NodeInfo[]): void {
  const { reads, writes } = c.checkGlobal(callee);
  const passed = { reads: new Set<Variable>(), writes: new Set<Variable>() };
  for (const [i, { type, view }] of args.entries()) {
    if (type.kind !== "pointer" || !view) continue;
    const { root } = view;
    const [isRead, isWritten] = [reads.has(callee.params[i]), writes.has(callee.params[i])];
    const isAlsoWritten = writes.has(root) || passed.writes.has(root);
    const isAlsoRead = reads.has(root) || passed.reads.has(root);
    if ((isWritten && (isAlsoRead || isAlsoWritten)) || (isRead && isAlsoWritten))
      c.error(node, "alias", `${callee.name} reaches ${root.name} by two names, and writes to it`);
    if (isRead) passed.reads.add(root);
    if (isWritten) passed.writes.add(root);
  }
  for (const root of reads) if (c.summaries.has(root)) c.summary.reads.add(root);
  for (const root of writes) if (c.summaries.has(root)) c.summary.writes.add(root);
  for (const root of passed.reads) c.summary.reads.add(root);
  for (const root of passed.writes) c.summary.writes.add(root);
}
