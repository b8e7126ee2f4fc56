// Atomics of OpenCL 1.x and of C11. They have no order, so what could depend on one is free.
import { isFloat, type Lane, type Numeric } from "../../language/types.js";
import { roundTo, wrapperOf } from "../builtins/convert.js";
import { laneFor } from "../compile/operators.js";
import { single } from "../compile/transfers.js";
import type { Block } from "../runtime/block.js";
import type { Site } from "../runtime/faults.js";
import { access, Lanes } from "../runtime/memory.js";
import type { Run, WorkItem } from "../runtime/run.js";
import { type Cell, causeOf, FREE, gravestOf, laneOf, type Pointer, taint } from "../runtime/values.js";
import { type CallSite, type Native, pointee } from "./native.js";

interface Operation {
  /** The new value. Absent for a load. */
  readonly apply?: (old: bigint, operand: bigint, second: bigint) => Lane;
  /** Operations of one family leave the same value in any order. An exchange does if it stores the same value. */
  readonly family?: string;
  /** The operand that the name implies. */
  readonly implied?: number;
}

/** Math.min takes no bigint. */
function ordered(a: Lane, b: Lane): readonly Lane[] {
  return b < a ? [b, a] : [a, b];
}

const ADD: Operation = { apply: (old, x) => old + x, family: "sum" };
const SUBTRACT: Operation = { apply: (old, x) => old - x, family: "sum" };
const EXCHANGE: Operation = { apply: (_, x) => x, family: "exchange" };
const COMPARE: Operation = { apply: (old, expected, desired) => (old === expected ? desired : old) };
const OPERATIONS = new Map<string, Operation>([
  ["add", ADD],
  ["inc", { ...ADD, implied: 1 }],
  ["sub", SUBTRACT],
  ["dec", { ...SUBTRACT, implied: 1 }],
  ["min", { apply: (old, x) => ordered(old, x)[0], family: "min" }],
  ["max", { apply: (old, x) => ordered(old, x)[1], family: "max" }],
  ["and", { apply: (old, x) => old & x, family: "and" }],
  ["or", { apply: (old, x) => old | x, family: "or" }],
  ["xor", { apply: (old, x) => old ^ x, family: "xor" }],
  ["xchg", EXCHANGE],
  ["exchange", EXCHANGE],
  ["store", EXCHANGE],
  ["init", EXCHANGE],
  ["flag_test_and_set", { ...EXCHANGE, implied: 1 }],
  ["flag_clear", { ...EXCHANGE, implied: 0 }],
  ["cmpxchg", COMPARE],
  ["compare_exchange_strong", COMPARE],
  ["compare_exchange_weak", COMPARE],
  ["load", {}],
]);

/** One site's accesses to one location. */
interface Visit {
  readonly site: Site;
  readonly used: boolean;
  readonly changes: boolean;
  family: string | undefined;
  stamp: number;
  several: boolean;
}

const VISITS = new WeakMap<Block, Map<number, Visit[]>>();

/** Finds the sites whose results or effects would differ if this access changed places with an earlier one. */
function noteContention(run: Run, { block, offset }: Pointer, access: Omit<Visit, "stamp" | "several">): void {
  if (block.space === "private") return;
  const { groupStart, epochStart } = block.space === "local" ? run.clocks.local : run.clocks.global;
  const mine = epochStart + run.item.index;
  const locations = VISITS.get(block) ?? new Map<number, Visit[]>();
  VISITS.set(block, locations);
  const isOpen = ({ stamp }: Visit): boolean => stamp >= epochStart || (stamp < groupStart && block.space !== "local");
  const visits = locations.get(offset)?.filter(isOpen) ?? [];
  for (const visit of visits) {
    if (visit.stamp === mine && !visit.several) continue;
    if (visit.used && access.changes) run.contend([visit.site], "read");
    if (access.used && visit.changes) run.contend([access.site], "read");
    const commute = visit.family !== undefined && visit.family === access.family;
    if (visit.changes && access.changes && !commute) run.contend([visit.site, access.site], "write");
  }
  const own = visits.find((visit) => visit.site === access.site);
  if (own) {
    own.several ||= own.stamp !== mine;
    if (own.family !== access.family) own.family = undefined;
  } else {
    visits.push({ ...access, stamp: mine, several: false });
  }
  locations.set(offset, visits);
}

type Perform = (run: Run, target: Pointer, operands: readonly Cell[]) => Cell;

function performer(call: CallSite, { apply, family }: Operation, type: Numeric, used: boolean): Perform {
  const lanes = new Lanes(type.element);
  const site = call.site({ scalar: true });
  const narrow = isFloat(type) ? (value: Lane) => roundTo(Number(value), type.element) : wrapperOf(type.element);
  const replaces = family === "exchange";
  return (run, target, operands) => {
    access(run, target, lanes.bytes, lanes.bytes, apply ? "atomic-write" : "atomic-read", site);
    const [operand, second] = operands.map(laneOf) as bigint[];
    const ownFamily = replaces ? `${family} ${operand}` : isFloat(type) ? undefined : family;
    noteContention(run, target, { site, used, changes: apply !== undefined, family: ownFamily });
    const read = lanes.read(run, target, 0, site);
    const old = replaces && !used ? read : single(run, read, lanes, site);
    if (apply) {
      const cause = gravestOf(replaces ? operands : [old, ...operands]);
      const value = taint(narrow(apply(laneOf(old) as bigint, operand, second)), cause && run.compute(cause, site));
      lanes.write(run, target, 0, taint(value, run.isContended(site, "write") ? FREE.order : undefined), site);
    }
    const isContended = run.isContended(site) || (run.skipsGroups && target.block.space === "global");
    return taint(old, isContended ? FREE.order : undefined);
  };
}

/** The C11 form, which keeps the expected value in memory. The weak one may fail for no reason, but not for ever. */
function compareExchange(call: CallSite, type: Numeric, isWeak: boolean): Native {
  const perform = performer(call, COMPARE, type, true);
  const lanes = new Lanes(type.element);
  const site = call.site({ scalar: true });
  const justFailed = new WeakSet<WorkItem>();
  return (args, run) => {
    const [target, expectation, desired] = args as [Pointer, Pointer, Cell];
    if (isWeak && !justFailed.delete(run.item) && run.choices.either(0, 1) === 1) {
      justFailed.add(run.item);
      return 0;
    }
    access(run, expectation, lanes.bytes, lanes.bytes, "read", site);
    const expected = single(run, lanes.read(run, expectation, 0, site), lanes, site);
    const old = perform(run, target, [expected, desired]);
    const succeeded = laneOf(old) === laneOf(expected);
    if (!succeeded || causeOf(old)) {
      access(run, expectation, lanes.bytes, lanes.bytes, "write", site);
      lanes.write(run, expectation, 0, old, site);
    }
    return taint(Number(succeeded), gravestOf([old, expected]));
  };
}

export function atomicFor(call: CallSite): Native | undefined {
  const { name, params, result } = call.overload;
  if (name === "ATOMIC_VAR_INIT") return ([value]) => value;
  const [, verb = ""] = /^atom(?:ic)?_(?:fetch_)?(.*?)(?:_explicit)?$/.exec(name) ?? [];
  const operation = OPERATIONS.get(verb);
  if (!operation) return undefined;
  const type = pointee(params[0]) as Numeric;
  if (verb.startsWith("compare_exchange")) return compareExchange(call, type, verb.endsWith("weak"));
  const perform = performer(call, operation, type, call.used && result.kind !== "void");
  const implied = operation.implied === undefined ? undefined : [laneFor(operation.implied, type.element)];
  const end = operation === COMPARE ? 3 : 2;
  return (args, run) => perform(run, args[0] as Pointer, implied ?? (args.slice(1, end) as Cell[]));
}
