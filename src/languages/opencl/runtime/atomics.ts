// Atomics of OpenCL 1.x and of C11.
import type { Numeric } from "../../../ir/types.js";
import { ATOMICS, type Operation, performer } from "../../../reference/builtins/atomics.js";
import type { AtomicSum } from "../../../reference/compile/atomic-sums.js";
import { checkScalar } from "../../../reference/compile/load-store.js";
import { targetOf } from "../../../reference/compile/pointers.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { access, LaneAccess } from "../../../reference/runtime/memory.js";
import { noteOrder, ORDER, SCOPE } from "../../../reference/runtime/memory-order.js";
import type { Run, WorkItem } from "../../../reference/runtime/run.js";
import {
  type Cell,
  causeOf,
  causeOfAll,
  type FatPointer,
  laneFor,
  laneOf,
  type RuntimeValue,
  taint,
} from "../../../reference/runtime/values.js";

const { add: ADD, sub: SUBTRACT, exchange: EXCHANGE, cmpxchg: COMPARE } = ATOMICS;
const OPERATIONS = new Map<string, Operation>([
  ...Object.entries(ATOMICS),
  ["inc", { ...ADD, implied: 1 }],
  ["dec", { ...SUBTRACT, implied: 1 }],
  ["xchg", EXCHANGE],
  ["store", EXCHANGE],
  ["init", EXCHANGE],
  ["flag_test_and_set", { ...EXCHANGE, implied: 1 }],
  ["flag_clear", { ...EXCHANGE, implied: 0 }],
  ["compare_exchange_strong", COMPARE],
  ["compare_exchange_weak", COMPARE],
]);

const FENCES = new Map<string, number>([
  ["mem_fence", ORDER.acquireRelease],
  ["read_mem_fence", ORDER.acquire],
  ["write_mem_fence", ORDER.release],
]);

/** For a retry loop, which has the effect of one such call. */
export const adderOf: AtomicSum["adderOf"] = (site, type, negated) => {
  const perform = performer(site, negated ? SUBTRACT : ADD, type, false);
  return (run, target, term) => perform(run, target, [term], SCOPE.device);
};

/** Notes a call's memory order, and gives its scope. The atomics of OpenCL 1.x are relaxed. */
function orderingOf(
  { overload: { name } }: CallSite,
  operands: number,
  orders = 1,
): (run: Run, args: readonly RuntimeValue[]) => number {
  const isOld = /^atom(ic)?_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor|init)$/.test(name);
  const sides = { reads: !/store|clear/.test(name), writes: !name.includes("load") };
  return (run, args) => {
    if (!isOld) noteOrder(run, Number(laneOf((args[operands] ?? ORDER.sequential) as Cell)), sides);
    return Number(laneOf((args[operands + orders] ?? SCOPE.device) as Cell));
  };
}

function fence(order: number | undefined): Builtin {
  return (args, run) => {
    noteOrder(run, order ?? Number(laneOf(args[1] as Cell)));
    return undefined;
  };
}

/** The C11 form, which keeps the expected value in memory. The weak one may fail for no reason, but not for ever. */
function compareExchange(call: CallSite, type: Numeric, isWeak: boolean): Builtin {
  const ordering = orderingOf(call, 3, 2);
  const perform = performer(call.site({ scalar: true }), COMPARE, type, true);
  const lanes = new LaneAccess(type.element);
  // The other trait makes it a site of its own, which is not contended when the atomic is.
  const site = call.site({ scalar: true, volatile: false });
  const justFailed = new WeakSet<WorkItem>();
  return (args, run) => {
    const [target, expectation, desired] = args as [FatPointer, FatPointer, Cell];
    if (isWeak && !justFailed.delete(run.item) && run.choices.fails()) {
      justFailed.add(run.item);
      return 0;
    }
    access(run, expectation, lanes.bytes, lanes.bytes, "read", site);
    const expected = checkScalar(run, lanes.read(run, expectation, 0, site), lanes, site);
    const old = perform(run, target, [expected, desired], ordering(run, args));
    const succeeded = laneOf(old) === laneOf(expected);
    if (!succeeded || causeOf(old)) {
      access(run, expectation, lanes.bytes, lanes.bytes, "write", site);
      lanes.write(run, expectation, 0, old, site);
    }
    return taint(Number(succeeded), causeOfAll([old, expected]));
  };
}

export function atomicFor(call: CallSite): Builtin | undefined {
  const { name, params, result } = call.overload;
  if (name === "ATOMIC_VAR_INIT") return ([value]) => value;
  if (FENCES.has(name) || name === "atomic_work_item_fence") return fence(FENCES.get(name));
  const [, verb = ""] = /^atom(?:ic)?_(?:fetch_)?(.*?)(?:_explicit)?$/.exec(name) ?? [];
  const operation = OPERATIONS.get(verb);
  if (!operation) return undefined;
  const type = targetOf(params[0]) as Numeric;
  if (verb.startsWith("compare_exchange")) return compareExchange(call, type, verb.endsWith("weak"));
  const perform = performer(call.site({ scalar: true }), operation, type, call.used && result.kind !== "void");
  const implied = operation.implied === undefined ? undefined : [laneFor(operation.implied, type.element)];
  const end = operation === COMPARE ? 3 : implied || !operation.apply ? 1 : 2;
  const ordering = orderingOf(call, end);
  return (args, run) =>
    perform(run, args[0] as FatPointer, implied ?? (args.slice(1, end) as Cell[]), ordering(run, args));
}
