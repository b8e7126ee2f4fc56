// Tries work-items in generated code. When that bails out, all that it did is undone, and the closures run them.
import { Faulted, Unchecked } from "../runtime/faults.js";
import { BAILOUT, type Journal } from "../runtime/journal.js";
import { type Run, WorkItem } from "../runtime/run.js";
import type { FloatStyle } from "./emitter.js";
import { resetForms } from "./forms.js";
import type { Entry, WaitingKernel } from "./module.js";
import { resetClock } from "./slots.js";

/** Generated code does not see that a loop is endless, so it gives up after this many steps. */
const MOST_STEPS = 2 ** 30;

/** After this many bailouts in a row, attempts grow rarer. */
const FREE_BAILOUTS = 16;

/** Those of one style, in all runs of a launch on this thread. */
export class Bailouts {
  inRow = 0;
  /** How many attempts to leave out. */
  skips = 0;
}

function bailOut(): never {
  throw BAILOUT;
}

export class GeneratedRunner {
  private readonly items: WorkItem[] = [];
  private readonly waiting: WaitingKernel[] = [];
  private entry: Entry | false | undefined = undefined;
  /** Those of the run after the last attempt, if it succeeded. */
  private stepsAtEnd = -1;

  /** `generate` is called at the first attempt, and gives undefined if the run needs the closures throughout. */
  constructor(
    private readonly run: Run,
    private readonly style: FloatStyle,
    private readonly generate: () => Entry | undefined,
    private readonly journal: Journal,
    private readonly bailouts: Bailouts,
  ) {}

  /** Whether it has run these work-items of the present group to their end. */
  attempt(first: number, end: number): boolean {
    const { run, journal, bailouts } = this;
    if (bailouts.skips > 0) {
      bailouts.skips--;
      return false;
    }
    this.entry ??= this.generate() ?? false;
    const { entry } = this;
    if (entry === false) return false;
    const { steps, stepLimit } = run;
    const { causes } = run.choices;
    // Tighter bounds may decide the test.
    if (causes && this.style === "intervals") causes.beforeStep = bailOut;
    run.journal = journal;
    run.stepLimit = Math.min(stepLimit, steps + MOST_STEPS);
    resetClock();
    resetForms();
    if (first === 0 || steps !== this.stepsAtEnd) entry.forget();
    this.stepsAtEnd = -1;
    try {
      this.runItems(entry, first, end);
      if (run.steps > stepLimit) throw BAILOUT;
      journal.commit();
      run.generatedSteps += run.steps - steps;
      this.stepsAtEnd = run.steps;
      bailouts.inRow = 0;
      return true;
    } catch (error) {
      journal.undo();
      if (error !== BAILOUT && !(error instanceof Faulted || error instanceof Unchecked)) throw error;
      this.waiting.length = 0;
      run.steps = steps;
      run.muted = undefined;
      bailouts.skips = Math.max(0, ++bailouts.inRow - FREE_BAILOUTS);
      return false;
    } finally {
      run.journal = undefined;
      run.stepLimit = stepLimit;
      if (causes) causes.beforeStep = undefined;
    }
  }

  private runItems(entry: Entry, first: number, end: number): void {
    const { run, items, waiting } = this;
    for (let index = first; index < end; index++) {
      items[index] ??= new WorkItem();
      const item = items[index];
      item.index = index;
      item.localId = run.grid.localId(run.group, index);
      if (entry.waits === true) waiting[index] ??= entry.kernel();
      else {
        run.item = item;
        entry.kernel();
      }
    }
    if (entry.waits) while (this.runToBarrier(end)) entry.forget();
  }

  /** False once all have ended. */
  private runToBarrier(count: number): boolean {
    const { run, items, waiting } = this;
    const [first] = items;
    run.item = first;
    const { value: path } = waiting[0].next();
    for (let index = 1; index < count; index++) {
      run.item = items[index];
      const { value } = waiting[index].next();
      if (value !== path || (path !== undefined && run.item.collective !== first.collective)) throw BAILOUT;
    }
    if (path === undefined) return false;
    first.collective?.perform(run, [first.collectiveArgs], [first]);
    return true;
  }
}
