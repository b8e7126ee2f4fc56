// The calls that a whole work-group makes together: barriers, asynchronous copies and the work_group_ functions.
import { isFloat, type Lane, type Numeric, sizeOf } from "../../language/types.js";
import { INTEGERS, ulpOf } from "../builtins/convert.js";
import { laneFor, operatorOf } from "../compile/operators.js";
import { copierOf } from "../compile/transfers.js";
import { quote, type Site } from "../runtime/faults.js";
import type { Meeting } from "../runtime/frame.js";
import { volume } from "../runtime/grid.js";
import { access, Lanes } from "../runtime/memory.js";
import { type Run, WorkItem } from "../runtime/run.js";
import { type Cell, causeOf, type Datum, gravestOf, laneOf, Pointer, taint } from "../runtime/values.js";
import { type CallSite, pointee } from "./native.js";

type Hold = Meeting["hold"];

const COLLECTIVE = /^(barrier$|wait_group_events$|async_work_group_|work_group_)/;
const LOCAL_FENCE = 1;
const GLOBAL_OR_IMAGE_FENCE = 2 | 4;
const EVENTS = new Lanes("uint");

export function isCollective(name: string): boolean {
  return COLLECTIVE.test(name);
}

export function meetingFor(call: CallSite): Meeting | undefined {
  const { name } = call.overload;
  if (!isCollective(name)) return undefined;
  const site = call.site({ scalar: true });
  const hold = holderOf(name)?.(call, site);
  return hold && { site, hold };
}

function holderOf(name: string): ((call: CallSite, site: Site) => Hold | undefined) | undefined {
  if (name.endsWith("barrier")) return barrier;
  if (name.startsWith("async_")) return asyncCopy;
  if (name === "wait_group_events") return waitForCopies;
  if (name === "work_group_broadcast") return broadcast;
  return name === "work_group_all" || name === "work_group_any" ? vote : scan;
}

function shown(datum: Datum): string {
  return datum instanceof Pointer ? `${datum.block.name} + ${datum.offset}` : String(laneOf(datum as Cell));
}

/** The argument at this index, which every work-item must pass alike. */
function uniform(run: Run, brought: readonly (readonly Datum[])[], index: number, site: Site): Datum {
  const first = brought[0][index];
  const other = brought.find((args) => args[index] !== first && shown(args[index]) !== shown(first));
  const cause = first instanceof Pointer ? undefined : causeOf(first as Cell);
  if (cause) run.consume(cause, site, "a branch");
  if (other) {
    const values = `${shown(first)} in one work-item and ${shown(other[index])} in another`;
    run.raise("barrier-divergence", site, () => `argument ${index + 1} of ${quote(site.node)} is ${values}`);
  }
  return first;
}

function uniformNumber(run: Run, brought: readonly (readonly Datum[])[], index: number, site: Site): number {
  return Number(laneOf(uniform(run, brought, index, site) as Cell));
}

function barrier(_: CallSite, site: Site): Hold {
  return (run, brought) => {
    const flags = uniformNumber(run, brought, 0, site);
    if (flags & LOCAL_FENCE) run.clocks.local.advance();
    if (flags & GLOBAL_OR_IMAGE_FENCE) run.clocks.global.advance();
    return [];
  };
}

function asyncCopy({ overload: { params } }: CallSite, site: Site): Hold {
  const size = sizeOf(pointee(params[0]));
  const copy = copierOf(pointee(params[0]), site);
  return (run, brought) => {
    const [to, from] = [0, 1].map((index) => uniform(run, brought, index, site) as Pointer);
    const count = uniformNumber(run, brought, 2, site);
    const stride = params.length === 5 ? uniformNumber(run, brought, 3, site) : 1;
    const [toStride, fromStride] = to.block.space === "local" ? [1, stride] : [stride, 1];
    const { copies } = run.group;
    const event =
      uniformNumber(run, brought, params.length - 1, site) || (copies.at(-1)?.event ?? 0) + copies.length + 1;
    const perform = (): void => {
      for (let i = 0; i < count; i++) {
        const [source, target] = [from.plus(i * fromStride * size), to.plus(i * toStride * size)];
        access(run, source, size, size, "read", site);
        access(run, target, size, size, "write", site);
        copy(run, target, source);
      }
    };
    copies.push({ event, site, perform });
    return brought.map(() => event);
  };
}

/** A copy happens as late as it may, and as if by a work-item of its own, so that an early access races with it. */
function waitForCopies(_: CallSite, site: Site): Hold {
  return (run, brought) => {
    const list = brought[0][1] as Pointer;
    const events = Array.from({ length: uniformNumber(run, brought, 0, site) }, (_, index) => {
      access(run, list.plus(index * EVENTS.bytes), EVENTS.bytes, 1, "read", site);
      const event = EVENTS.read(run, list, index, site);
      if (typeof event === "object") run.consume(event.cause, site, "a branch");
      return laneOf(event);
    });
    const { group } = run;
    run.item = new WorkItem();
    run.item.index = volume(group.size);
    for (const pending of group.copies) if (events.includes(pending.event)) pending.perform();
    group.copies = group.copies.filter((pending) => !events.includes(pending.event));
    run.clocks.local.advance();
    run.clocks.global.advance();
    return [];
  };
}

function broadcast({ overload: { params } }: CallSite, site: Site): Hold {
  return (run, brought) => {
    const { size } = run.group;
    const id = params.slice(1).map((_, d) => uniformNumber(run, brought, d + 1, site));
    const from = id.reduceRight((index, along, d) => index * size[d] + along, 0);
    if (from >= brought.length)
      throw run.fatal(
        "out-of-bounds",
        site,
        `${quote(site.node)} names local id (${id.join(", ")}), outside the group`,
      );
    return brought.map(() => brought[from][0]);
  };
}

function vote({ overload: { name } }: CallSite): Hold {
  return (_, brought) => {
    const cells = brought.map(([cell]) => cell as Cell);
    const result = name.endsWith("all") ? cells.every(laneOf) : cells.some(laneOf);
    // Only "nonzero" is promised for true, but every driver's is 1.
    return new Array(cells.length).fill(taint(Number(result), gravestOf(cells)));
  };
}

function scan({ overload: { name, result } }: CallSite, site: Site): Hold | undefined {
  const [, kind, verb] = /^work_group_(reduce|scan_inclusive|scan_exclusive)_(add|min|max)$/.exec(name) ?? [];
  if (!kind) return undefined;
  const type = result as Numeric;
  const { min, max } = isFloat(type) ? { min: -Infinity, max: Infinity } : INTEGERS[type.element];
  const identity: Lane = verb === "add" ? laneFor(0, type.element) : verb === "min" ? max : min;
  const add = operatorOf("+", type, site);
  const combine = (a: Cell, b: Cell, run: Run): Cell => {
    if (verb === "add") return reordered(run, add(a, b, run) as Cell, [a, b], type);
    const takesSecond = verb === "min" ? laneOf(b) < laneOf(a) : laneOf(b) > laneOf(a);
    return taint(laneOf(takesSecond ? b : a), gravestOf([a, b]));
  };
  return (run, brought) => {
    const totals: Cell[] = [identity];
    for (const [index, [cell]] of brought.entries())
      totals.push(index === 0 ? (cell as Cell) : combine(totals[index], cell as Cell, run));
    if (kind === "reduce") return brought.map(() => totals[brought.length]);
    return kind === "scan_inclusive" ? totals.slice(1) : totals;
  };
}

/** Floats are added in any order, so each sum may round as if it were as large as its larger term. */
function reordered({ choices }: Run, sum: Cell, terms: readonly Cell[], type: Numeric): Cell {
  if (!isFloat(type) || typeof sum !== "number") return sum;
  const sizes = [sum, ...terms].map((term) => Math.abs(Number(laneOf(term))));
  if (sizes.every((size) => Number.isInteger(size) && size <= 2 ** 11)) return sum;
  return choices.within(sum, { absolute: ulpOf(Math.max(...sizes), type.element) }, type.element);
}
