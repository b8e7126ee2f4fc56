// Tries work-items in generated code. When that bails out, all that it did is undone, and the closures run them.
import { Faulted, Unchecked } from "../runtime/faults.js";
import { BAILOUT, type Journal } from "../runtime/journal.js";
import { type Run, WorkItem } from "../runtime/run.js";
import type { Entry } from "./module.js";
import { resetClock } from "./slots.js";

/** Generated code does not see that a loop is endless, so it gives up after this many steps. */
const MOST_STEPS = 2 ** 30;

/** After this many bailouts in a row, attempts grow rarer. */
const FREE_BAILOUTS = 16;

export class GeneratedRunner {
  private readonly items: WorkItem[] = [];
  private bailouts = 0;
  private skips = 0;

  /** With `byGroup`, work-items share local memory or barriers, so a whole work-group is tried and undone. */
  constructor(
    private readonly run: Run,
    private readonly entry: Entry,
    readonly byGroup: boolean,
    private readonly journal: Journal,
  ) {
    const { causes } = run.choices;
    if (!causes) return;
    // The closures' tighter bounds may decide it.
    causes.beforeStep = () => {
      if (run.journal) throw BAILOUT;
    };
  }

  /** Whether it has run these work-items of the present group to their end. */
  attempt(first: number, end: number): boolean {
    if (this.skips > 0) {
      this.skips--;
      return false;
    }
    const { run, journal } = this;
    const { steps, stepLimit } = run;
    run.journal = journal;
    run.stepLimit = Math.min(stepLimit, steps + MOST_STEPS);
    resetClock();
    try {
      this.runItems(first, end);
      if (run.steps > stepLimit) throw BAILOUT;
      journal.commit();
      run.generatedSteps += run.steps - steps;
      this.bailouts = 0;
      return true;
    } catch (error) {
      if (error !== BAILOUT && !(error instanceof Faulted || error instanceof Unchecked)) throw error;
      journal.undo();
      run.steps = steps;
      run.muted = undefined;
      this.skips = Math.max(0, ++this.bailouts - FREE_BAILOUTS);
      return false;
    } finally {
      run.journal = undefined;
      run.stepLimit = stepLimit;
    }
  }

  private runItems(first: number, end: number): void {
    const { run, items } = this;
    let waiting: Generator<number, void>[] | undefined;
    for (let index = first; index < end; index++) {
      items[index] ??= new WorkItem();
      run.item = items[index];
      run.item.index = index;
      run.item.localId = run.grid.localId(run.group, index);
      const generator = this.entry(index);
      if (generator === undefined) continue;
      waiting ??= [];
      waiting.push(generator);
    }
    if (waiting) while (this.runToBarrier(waiting));
  }

  /** False once all have ended. */
  private runToBarrier(waiting: readonly Generator<number, void>[]): boolean {
    const { run, items } = this;
    const [first] = items;
    run.item = first;
    const { value: path } = waiting[0].next();
    for (let index = 1; index < waiting.length; index++) {
      run.item = items[index];
      const { value } = waiting[index].next();
      if (value !== path || (path !== undefined && run.item.collective !== first.collective)) throw BAILOUT;
    }
    if (path === undefined) return false;
    first.collective?.perform(run, [first.collectiveArgs], [first]);
    return true;
  }
}
