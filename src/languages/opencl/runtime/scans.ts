// Votes, reductions and scans over the arguments of the work-items of a group or sub-group.
import type { BinaryOperator } from "../../../ir/tree.js";
import { isFloat, type Numeric } from "../../../ir/types.js";
import { productInAnyOrder, sumInAnyOrder } from "../../../reference/bounds/arithmetic.js";
import { operatorOf } from "../../../reference/compile/operators.js";
import type { CallSite } from "../../../reference/language-runtime.js";
import { INTEGERS, wrapperOf } from "../../../reference/numerics/convert.js";
import type { Site } from "../../../reference/runtime/faults.js";
import type { Run } from "../../../reference/runtime/run.js";
import { type Cell, causeOf, causeOfAll, laneFor, laneOf, taint } from "../../../reference/runtime/values.js";
import { pureFor } from "./pure-builtins.js";

/** Gives each work-item its result. */
export type Scan = (run: Run, cells: readonly Cell[]) => readonly Cell[];
type Combine = (a: Cell, b: Cell, run: Run) => Cell;

const OPERATORS: Readonly<Record<string, BinaryOperator>> = { add: "+", mul: "*", and: "&", or: "|", xor: "^" };

export function scanFor(call: CallSite, site: Site): Scan | undefined {
  const { name, result } = call.overload;
  const [, quantifier] = /_(all|any|all_equal)$/.exec(name) ?? [];
  if (quantifier) return vote(quantifier);
  const [, kind, logical, verb] = /_(reduce|scan_inclusive|scan_exclusive)_(logical_)?([a-z]+)$/.exec(name) ?? [];
  if (!kind) return undefined;
  const combine = combinerOf(call, site, verb);
  const identity = logical ? Number(verb === "and") : identityOf(verb, result as Numeric);
  return (run, cells) => {
    const totals: Cell[] = [identity];
    for (const [index, cell] of cells.entries()) {
      const term = logical ? taint(laneOf(cell) ? 1 : 0, causeOf(cell)) : cell;
      totals.push(index === 0 ? term : combine(totals[index], term, run));
    }
    if (kind === "reduce") return cells.map(() => totals[cells.length]);
    return kind === "scan_inclusive" ? totals.slice(1) : totals.slice(0, -1);
  };
}

/** Only "nonzero" is promised for true, but every driver's is 1. */
function vote(quantifier: string): Scan {
  return (_, cells) => {
    const holds = (cell: Cell): unknown =>
      quantifier === "all_equal" ? laneOf(cell) === laneOf(cells[0]) : laneOf(cell);
    const result = quantifier === "any" ? cells.some(holds) : cells.every(holds);
    return new Array(cells.length).fill(taint(Number(result), causeOfAll(cells)));
  };
}

function identityOf(verb: string, type: Numeric): Cell {
  const { min, max } = isFloat(type) ? { min: -Infinity, max: Infinity } : INTEGERS[type.element];
  if (verb === "min" || verb === "max") return verb === "min" ? max : min;
  return verb === "and" ? wrapperOf(type.element)(-1) : laneFor(Number(verb === "mul"), type.element);
}

function combinerOf(call: CallSite, site: Site, verb: string): Combine {
  const type = call.overload.result as Numeric;
  const overload = { name: isFloat(type) ? `f${verb}` : verb, params: [type, type], result: type };
  const choose = OPERATORS[verb] ? undefined : pureFor({ ...call, overload });
  if (choose) return (a, b, run) => choose([a, b], run) as Cell;
  if (isFloat(type) && verb === "add") return (a, b, run) => sumInAnyOrder(run, a, b, type.element, site);
  const operate = operatorOf(OPERATORS[verb], type, site) as Combine;
  return isFloat(type) ? (a, b, run) => productInAnyOrder(run, operate(a, b, run), type.element, site) : operate;
}
