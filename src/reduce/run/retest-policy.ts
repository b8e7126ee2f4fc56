import { failsAsOften, isFlaky, measureRate } from "../../oracle/failure-rate.js";
import type { Rate } from "../../oracle/verdict-types.js";

const RUNS_TO_CONFIRM = 4;
const SECONDS_TO_FIND = 120;

/** How each candidate is tested. The flags are saved with the run. */
export interface RetestFlags {
  /** How often the original fails. */
  readonly rate: Rate;
  /** A candidate is run until its own rate is clear. */
  readonly repeat?: boolean;
  readonly fresh?: boolean;
  /** Every candidate that shows the bug goes to the good side, or to clang. */
  readonly checkGoodSide?: boolean;
  readonly checkCompiler?: boolean;
  readonly hangSeconds?: number;
}

type RunCheck = (fresh: boolean) => Promise<boolean>;

/** Starts with one run in a warm worker for each candidate, and gets stricter when a result fails its retest. */
export class RetestPolicy {
  /** Where a best candidate last failed to show the bug, until that is explained. */
  private miss?: "warm" | "fresh";
  private unexplainedMisses = 0;
  /** Until a retest fails, candidates are built in the device's quickest way. */
  allowsQuickBuilds = true;

  constructor(
    private readonly note: (message: string) => void,
    public flags: RetestFlags = { rate: { failures: 1, runs: 1 } },
  ) {}

  tighten(more: Partial<RetestFlags>, why: string): void {
    const keys = Object.keys(more) as (keyof RetestFlags)[];
    if (keys.some((key) => key !== "rate" && more[key] !== this.flags[key])) this.note(why);
    this.flags = { ...this.flags, ...more };
  }

  setRate(rate: Rate): void {
    const why = `The bug shows in ${rate.failures} of ${rate.runs} runs, so each candidate is run several times.`;
    if (isFlaky(rate)) this.tighten({ rate, repeat: true }, why);
  }

  /** Runs once, or as often as the rate needs. */
  reproduces(fails: RunCheck): Promise<boolean> {
    const { rate, repeat, fresh = false } = this.flags;
    return repeat ? failsAsOften(() => fails(fresh), rate) : fails(fresh);
  }

  /** `reproduces` for a best candidate. */
  async confirm(fails: RunCheck): Promise<boolean> {
    if (await this.reproduces(fails)) return true;
    this.miss = "warm";
    return false;
  }

  recordMiss(where: "warm" | "fresh"): void {
    this.miss = where;
  }

  /** After a failed retest, measures the original again. False while the device is failing. */
  async recalibrate(isHealthy: RunCheck, originalFails: RunCheck): Promise<boolean> {
    const { miss } = this;
    this.miss = undefined;
    this.allowsQuickBuilds = false;
    if (!(await isHealthy(this.flags.fresh ?? false))) {
      if (this.flags.fresh || !(await isHealthy(true))) return false;
      this.useFreshProcesses();
    }
    const { fresh = false, repeat } = this.flags;
    const rate = await measureRate(() => originalFails(fresh), {
      runsToConfirm: RUNS_TO_CONFIRM,
      seconds: SECONDS_TO_FIND,
    });
    if (isFlaky(rate) && !fresh && !repeat && (await alwaysFails(() => originalFails(true)))) this.useFreshProcesses();
    else if (rate.failures === 0) return false;
    else if (isFlaky(rate) && !repeat) this.setRate(rate);
    else if (miss) this.tightenAfterMiss(miss);
    return true;
  }

  /** The original is as it was, so a candidate was taken that fails more rarely, or only in a warm worker. */
  private tightenAfterMiss(miss: "warm" | "fresh"): void {
    const { fresh, repeat } = this.flags;
    this.unexplainedMisses++;
    if (!fresh && (repeat ? this.unexplainedMisses > 2 : miss === "fresh")) this.useFreshProcesses();
    else
      this.tighten({ repeat: true }, "A candidate showed the bug only now and then, so each is now run several times.");
  }

  private useFreshProcesses(): void {
    this.tighten({ fresh: true }, "The bug depends on what a worker did before, so each test now gets a new process.");
  }
}

async function alwaysFails(fails: () => Promise<boolean>): Promise<boolean> {
  for (let run = 0; run < RUNS_TO_CONFIRM + 1; run++) if (!(await fails())) return false;
  return true;
}
