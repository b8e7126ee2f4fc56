// WGSL's atomics are relaxed, so they order no other access.
import type { Overload } from "../../../ir/analysis.js";
import type { Call } from "../../../ir/tree.js";
import type { Numeric } from "../../../ir/types.js";
import { ATOMICS, type Operation, performer } from "../../../reference/builtins/atomics.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { targetOf } from "../../../reference/compile/pointers.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { SCOPE } from "../../../reference/runtime/memory-order.js";
import type { WorkItem } from "../../../reference/runtime/run.js";
import { type Cell, causeOfAll, type FatPointer, laneOf, taint } from "../../../reference/runtime/values.js";
import { assemblerOf, type CompositeCall } from "./composites.js";

const OPERATIONS = new Map<string, Operation>(Object.entries({ ...ATOMICS, store: ATOMICS.exchange }));

export function atomicFor({ overload: { name, params, result }, site, used }: CallSite): Builtin | undefined {
  const operation = name.startsWith("atomic") && OPERATIONS.get(name.slice("atomic".length).toLowerCase());
  if (!operation) return undefined;
  const perform = performer(
    site({ scalar: true }),
    operation,
    targetOf(params[0]) as Numeric,
    used && result.kind !== "void",
  );
  return ([target, ...operands], run) => perform(run, target as FatPointer, operands as Cell[], SCOPE.device);
}

/** It may fail for no reason, but not for ever. */
export function compareExchange(b: Builder, node: Call, { params, result }: Overload): CompositeCall {
  const perform = performer(b.site(node, { scalar: true }), ATOMICS.cmpxchg, targetOf(params[0]) as Numeric, true);
  const assemble = assemblerOf(b, node, result);
  const justFailed = new WeakSet<WorkItem>();
  return (frame, args) => {
    const { run } = frame;
    const [target, expected, desired] = args as [FatPointer, Cell, Cell];
    const fails = !justFailed.delete(run.item) && run.choices.fails();
    if (fails) justFailed.add(run.item);
    const old = perform(run, target, [expected, fails ? expected : desired], SCOPE.device);
    const exchanged = !fails && laneOf(old) === laneOf(expected);
    return assemble(frame, [old, taint(Number(exchanged), causeOfAll([old, expected]))]);
  };
}
