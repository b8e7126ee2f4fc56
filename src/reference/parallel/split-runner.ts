// Runs a long launch in parts on other threads, with the result that one thread would give.
//
// Each part starts from the inputs. If no part changed a byte that another accessed, none could tell that it ran alone,
// and their results are simply put together. Otherwise the parts concerned run again in order, which names the race.
import { isMemory } from "../../case/case.js";
import { product } from "../../ir/product.js";
import type { GroupOrder } from "../group-order.js";
import type { Launcher } from "../launcher.js";
import { planOf, type RunSpec, type WholeRun, wholeRunOf } from "../run-summary.js";
import { Faulted, Unchecked } from "../runtime/faults.js";
import type { Run } from "../runtime/run.js";
import { MergedRun } from "./merge.js";
import type { SplitRun } from "./messages.js";
import { type Part, PartRunner } from "./part.js";
import type { ContendedPart } from "./shared-contention.js";

/** One thread gives up at this length, and says where. */
const MOST_TEXT = 16 << 20;

/** The threads that run parts. */
export interface Helpers {
  readonly threads: number;
  /** A launch with fewer steps left is not worth their start. */
  readonly longSteps: number;
  /** The parts, in their order. `own` runs some on this thread. */
  partsOf(split: SplitRun, own: PartRunner): Iterable<Part>;
  /** Sets a few of them to the run that is likely to be next, so that fewer have to optimize the code for both. */
  startEarly(split: SplitRun): void;
  /** No more parts are wanted. */
  close(): void;
}

/** The groups depend on each other, so one thread has to run them all. */
export class CannotSplit extends Error {}

class LaunchIsLong extends Error {}

export class SplitRunner {
  /** The first run decides for all: it ends on this thread, or this thread gets its runner of parts. */
  private isShort = false;
  private own?: PartRunner;
  private contended: readonly ContendedPart[] = [];

  constructor(
    private readonly launcher: Launcher,
    private readonly order: GroupOrder,
    private readonly helpers: Helpers,
  ) {}

  run(spec: RunSpec): WholeRun {
    const budget =
      spec.maxSteps * (!spec.isRerun && this.launcher.request.stepsArePerThread ? this.helpers.threads : 1);
    try {
      if (!this.own) return this.runWhileShort(spec, budget);
    } catch (error) {
      if (!(error instanceof LaunchIsLong)) throw error;
      this.own = new PartRunner(this.launcher, this.order);
    }
    for (;;) {
      const whole = this.runInParts(spec, budget, this.own);
      if (whole) return whole;
    }
  }

  private runWhileShort(spec: RunSpec, budget: number): WholeRun {
    const { threads, longSteps } = this.helpers;
    const isOpen = !this.isShort && budget >= longSteps;
    const { expectedSteps } = this.launcher.request;
    if (isOpen && expectedSteps !== undefined && expectedSteps >= longSteps) throw new LaunchIsLong();
    // The present group counts as ended, so the helpers start as soon as a part of the first shows that they will pay.
    const stopIfLong = ({ steps, groups: { length: started } }: Run): void => {
      const left = Math.min((steps / started) * (spec.groups - started), budget - steps);
      if (left >= longSteps && (steps + left) / threads < left) throw new LaunchIsLong();
    };
    const finished = this.launcher.launch(() => ({
      ...planOf(spec, this.order.slice(0, spec.groups)),
      onProgress: isOpen ? stopIfLong : undefined,
    }));
    this.isShort = true;
    return wholeRunOf(finished, spec);
  }

  /** Undefined if it has to start again, with more contended sites. */
  private runInParts(spec: RunSpec, budget: number, own: PartRunner): WholeRun | undefined {
    const partition = {
      groups: spec.groups,
      groupItems: product(this.launcher.grid.local),
      threads: this.helpers.threads,
    };
    const merged = new MergedRun(this.launcher.request.launch.args.filter(isMemory));
    const { contended } = this;
    own.assumeContention(contended);
    // Each such part adds a site, or the run would start again for ever.
    if (contended.length > this.launcher.contention.read.size + this.launcher.contention.write.size)
      throw new CannotSplit();
    const split = { spec, partition, contended, budget };
    for (const given of this.helpers.partsOf(split, own)) {
      const left = budget - merged.steps;
      const part = given.lastStart < left ? given : own.run(spec, given, left);
      const { ending } = part;
      if (ending.status === "dependent") break;
      if (ending.status === "contended") {
        this.contended = [...contended, { spec, span: { start: part.start, end: part.end }, budget: left }];
        return undefined;
      }
      if (merged.conflictsWith(part) || (ending.status === "fault" && ending.fault.kind === "data-race"))
        throw this.raceOf(spec, merged, part);
      if (ending.status === "fault") throw new Faulted(ending.fault);
      if (ending.status === "unchecked") throw new Unchecked(ending.cause, ending.message);
      if (spec.ifIncomplete && !ending.summary.areComplete)
        this.helpers.startEarly({ ...split, spec: spec.ifIncomplete });
      merged.add(part, ending.summary);
      if (merged.textLength > MOST_TEXT) break;
      if (merged.groups === spec.groups || merged.groups < part.end || merged.steps >= budget) return merged.finish();
    }
    throw new CannotSplit();
  }

  private raceOf(spec: RunSpec, merged: MergedRun, part: Part): Faulted | CannotSplit {
    if (this.launcher.request.allow?.includes("data-race")) return new CannotSplit();
    const groups = [...merged.overlapping(part), part].flatMap(({ start, end }) => [...this.order.slice(start, end)]);
    try {
      this.launcher.launch(() => planOf({ ...spec, maxSteps: merged.steps + spec.maxSteps }, groups));
    } catch (error) {
      if (error instanceof Faulted && error.fault.kind === "data-race") return error;
      if (!(error instanceof Faulted || error instanceof Unchecked)) throw error;
    }
    return new CannotSplit();
  }
}
