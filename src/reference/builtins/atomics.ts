// Atomic operations. They have no order, so what could depend on one is tainted.
import { isFloat, type Lane, type Numeric } from "../../ir/types.js";
import { sumInAnyOrder } from "../bounds/arithmetic.js";
import { checkScalar } from "../compile/load-store.js";
import { operatorOf } from "../compile/operators.js";
import { wrapperOf } from "../numerics/convert.js";
import { roundTo } from "../numerics/floats.js";
import type { Allocation } from "../runtime/allocation.js";
import { quoteSite, type Site, where } from "../runtime/faults.js";
import { access, LaneAccess } from "../runtime/memory.js";
import { SCOPE } from "../runtime/memory-order.js";
import type { Run } from "../runtime/run.js";
import { type Cell, causeOfAll, type FatPointer, laneOf, TAINT, taint } from "../runtime/values.js";
import { greatest, least } from "./integers.js";

export interface Operation {
  /** The new value. Absent for a load. */
  readonly apply?: (old: bigint, operand: bigint, second: bigint) => Lane;
  /** Operations of one family leave the same value in any order. An exchange does if it stores the same value. */
  readonly family?: string;
  /** The operand that the name implies. */
  readonly implied?: number;
}

export const ATOMICS = {
  add: { apply: (old, x) => old + x, family: "sum" },
  sub: { apply: (old, x) => old - x, family: "sum" },
  min: { apply: (old, x) => least(old, x), family: "min" },
  max: { apply: (old, x) => greatest(old, x), family: "max" },
  and: { apply: (old, x) => old & x, family: "and" },
  or: { apply: (old, x) => old | x, family: "or" },
  xor: { apply: (old, x) => old ^ x, family: "xor" },
  exchange: { apply: (_, x) => x, family: "exchange" },
  cmpxchg: { apply: (old, expected, desired) => (old === expected ? desired : old) },
  load: {},
} as const satisfies Record<string, Operation>;

/** One site's accesses to one location. */
interface AtomicUse {
  readonly site: Site;
  readonly used: boolean;
  readonly changes: boolean;
  readonly scope: number;
  /** The first work-item to access it, by its linear local id. */
  readonly item: number;
  readonly family: string | undefined;
  readonly stamp: number;
  readonly several: boolean;
}

type NewAtomicUse = Omit<AtomicUse, "stamp" | "several">;

const ATOMIC_USES = new WeakMap<Allocation, Map<number, AtomicUse[]>>();

/** An operation is atomic only to the work-items in its scope. */
function inScope({ grid }: Run, earlier: AtomicUse, { scope, item }: NewAtomicUse, crossesGroups: boolean): boolean {
  const scopes = [earlier.scope, scope];
  if (crossesGroups)
    return !scopes.some((one) => one === SCOPE.workItem || one === SCOPE.workGroup || one === SCOPE.subGroup);
  if (grid.guessedSubGroups || !scopes.includes(SCOPE.subGroup)) return true;
  return Math.floor(earlier.item / grid.subGroupSize) === Math.floor(item / grid.subGroupSize);
}

/** Finds the sites whose results or effects would differ if this access changed places with an earlier one. */
function noteContention(run: Run, { block, offset }: FatPointer, access: NewAtomicUse): void {
  if (block.space === "private") return;
  const { groupStart, epochStart } = block.space === "local" ? run.clocks.local : run.clocks.global;
  const mine = epochStart + run.item.index;
  const locations = ATOMIC_USES.get(block) ?? new Map<number, AtomicUse[]>();
  ATOMIC_USES.set(block, locations);
  const isOpen = ({ stamp }: AtomicUse): boolean =>
    stamp >= epochStart || (stamp < groupStart && block.space !== "local");
  const before = locations.get(offset) ?? [];
  const uses = before.filter(isOpen);
  for (const use of uses) {
    if (use.stamp === mine && !use.several) continue;
    if ((use.changes || access.changes) && !inScope(run, use, access, use.stamp < groupStart)) {
      const both = `${quoteSite(use.site)} (${where(use.site.at)}) and ${quoteSite(access.site)}`;
      const message = `data race on byte ${offset} of ${block.name}: ${both} come from work-items outside each other's memory scope`;
      run.raise("data-race", access.site, () => message);
    }
    if (use.used && access.changes) run.contend([use.site], "read");
    if (access.used && use.changes) run.contend([access.site], "read");
    const commute = use.family !== undefined && use.family === access.family;
    if (use.changes && access.changes && !commute) run.contend([use.site, access.site], "write");
  }
  const index = uses.findIndex((use) => use.site === access.site);
  const own = uses[index];
  if (!own) uses.push({ ...access, stamp: mine, several: false });
  else {
    const several = own.several || own.stamp !== mine;
    const family = own.family === access.family ? own.family : undefined;
    if (several === own.several && family === own.family) return;
    uses[index] = { ...own, several, family };
  }
  if (block.space !== "local") run.journal?.onUndo(() => locations.set(offset, before));
  locations.set(offset, uses);
}

type Perform = (run: Run, target: FatPointer, operands: readonly Cell[], scope: number) => Cell;

export function performer(site: Site, operation: Operation, type: Numeric, used: boolean): Perform {
  const { apply, family } = operation;
  const lanes = new LaneAccess(type.element);
  const addFloats = isFloat(type) && family === "sum" ? floatSum(site, type, operation === ATOMICS.sub) : undefined;
  const narrow = isFloat(type) ? (value: Lane) => roundTo(Number(value), type.element) : wrapperOf(type.element);
  const replaces = family === "exchange";
  const applied = (run: Run, old: Cell, operands: readonly Cell[]): Cell => {
    const [value, operand, second] = [old, ...operands].map(laneOf) as bigint[];
    const cause = causeOfAll(replaces ? operands : [old, ...operands]);
    return taint(narrow(apply?.(value, operand, second) ?? value), cause && run.compute(cause, site));
  };
  return (run, target, operands, scope) => {
    access(run, target, lanes.bytes, lanes.bytes, apply ? "atomic-write" : "atomic-read", site);
    const ownFamily = replaces ? `${family} ${laneOf(operands[0])}` : `${family} ${isFloat(type)}`;
    const [changes, item] = [apply !== undefined, run.item.index];
    noteContention(run, target, { site, used, changes, family: family && ownFamily, scope, item });
    const read = lanes.read(run, target, 0, site);
    const old = replaces && !used ? read : checkScalar(run, read, lanes, site);
    if (apply) {
      const value = addFloats ? addFloats(run, old, operands[0]) : applied(run, old, operands);
      lanes.write(run, target, 0, taint(value, run.isContended(site, "write") ? TAINT.order : undefined), site);
    }
    const isContended = run.isContended(site) || (run.options.skipsGroups && target.block.space === "global");
    return taint(old, isContended ? TAINT.order : undefined);
  };
}

function floatSum(site: Site, type: Numeric, negated: boolean): (run: Run, old: Cell, term: Cell) => Cell {
  const subtract = operatorOf("-", type, site);
  return (run, old, term) =>
    sumInAnyOrder(run, old, negated ? (subtract(-0, term, run) as Cell) : term, type.element, site);
}
