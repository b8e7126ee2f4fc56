// A confirmed bug, with the open devices on which its variants run.

import type { LimitFunction } from "p-limit";
import { termsOf } from "../case/source-name.js";
import { isReference } from "../oracle/choose-sides.js";
import { isRight, matches, shows } from "../oracle/classify-symptom.js";
import type { Session } from "../oracle/session.js";
import { hangLimit } from "../oracle/timeouts.js";
import type { CheckResult, OpenSide, ParsedLaunch, Rate, SideChoice, SideResult } from "../oracle/verdict-types.js";
import { timerDelay } from "../timer.js";
import type { LanguageReports } from "./language-reports.js";

export type DriverBug = Extract<CheckResult, { verdict: "driver-bug" }>;

/** What all the runs of one report share. */
export interface RunLimits {
  /** Keeps the runs on all devices together within `jobs`. */
  readonly limit: LimitFunction;
  /** Aborted by the caller, and when time is up. */
  readonly signal: AbortSignal;
  readonly deadline: AbortSignal;
}

export const NO_TIME = "there was no time for it";

/** The work's result, or `otherwise` if the deadline has cut it short. */
export function inTime<Result, Otherwise>(
  work: Promise<Result>,
  { signal, deadline }: RunLimits,
  otherwise: Otherwise,
) {
  return work.catch((error): Otherwise => {
    if (deadline.aborted && signal.reason === deadline.reason) return otherwise;
    throw error;
  });
}

const RUNS = 10;
const SLOW = { runs: 3, seconds: 3 };
/** The chance that a flaky bug hides in every run by luck. */
const MISS_PROBABILITY = 0.01;
const MOST_REPEATS = 50;
/** Several searches share the jobs. */
const JOBS_PER_SPECULATIVE_RUN = 3;

/** An open side as a choice, so that its warm workers are used. */
export function choiceOf({ side, device }: OpenSide, options = side.options): SideChoice {
  return isReference(side) ? side : { device, options };
}

export class BugContext {
  readonly wrong: OpenSide;
  readonly other: OpenSide;

  constructor(
    readonly session: Session,
    readonly bug: DriverBug,
    readonly reports: LanguageReports,
    readonly limits: RunLimits,
    readonly rate: Rate = bug.rate,
    /** Whether the bug shows only in a process that has run nothing before. */
    readonly fresh = false,
  ) {
    [this.wrong, this.other] = bug.wrong === "good" ? [session.good, session.bad] : [session.bad, session.good];
  }

  get terms(): ReturnType<typeof termsOf> {
    return termsOf(this.session.case.file);
  }

  /** How many right runs in a row show that the bug is gone. */
  get repeats(): number {
    const missing = 1 - this.rate.failures / this.rate.runs;
    return missing === 0 ? 1 : Math.min(MOST_REPEATS, Math.ceil(Math.log(MISS_PROBABILITY) / Math.log(missing)));
  }

  /** Seconds after which a variant is taken to hang: several times what a right run takes. */
  get hangSeconds(): number {
    const runs = Object.values(this.bug.results ?? {}).map(({ outcome }) => outcome);
    const seconds = runs.map(({ status, seconds }) => (status === "ok" && seconds ? seconds.build + seconds.run : 0));
    // The reproducers' timers overflow where Node's do.
    return Math.floor(timerDelay(Math.ceil(Math.max(10, 4 * Math.max(...seconds)))) / 1000);
  }

  /** How many runs a search may start before it knows that it needs them. */
  get speculation(): number {
    return Math.ceil(this.limits.limit.concurrency / JOBS_PER_SPECULATIVE_RUN);
  }

  showsBug(result: SideResult): boolean {
    return shows(result, this.bug.symptom, this.session.pair.options.match);
  }

  /** Whether the bug's failure, with this log, would still fit the `match` option. */
  matchesLog(log: string): boolean {
    const { outcome } = this.bug.result;
    return matches("log" in outcome ? { ...outcome, log } : outcome, this.session.pair.options.match);
  }

  /** Runs a variant once, and compares its output with what the case should give. */
  runSide(parsed: ParsedLaunch, side = choiceOf(this.wrong), fresh = this.fresh): Promise<SideResult> {
    const { limit, signal } = this.limits;
    // Where no side and no reference gave an output, a run is right if it ends.
    const anything = () => this.session.pair.badModel.expectLike(parsed, { buffers: [], stdout: "" });
    const { symptom, expectation = { ...anything(), layouts: [], text: "free" as const } } = this.bug;
    // Most variants of a hang hang too, and each costs the whole limit. Other devices may have to compile first.
    const isWrongDevice = typeof side !== "string" && "device" in side && side.device === this.wrong.device;
    const timeout = symptom.kind === "hang" && isWrongDevice ? { [symptom.stage]: hangLimit(this.bug) } : {};
    return limit(() => this.session.runSide(parsed, expectation, { side, fresh, timeout, signal }));
  }

  /** Adds runs to the few that the verdict needed. */
  async withMeasuredRate(): Promise<BugContext> {
    const { symptom, result, rate } = this.bug;
    if (symptom.kind === "hang") return this;
    const { build = 0, run = 0 } = result.outcome.seconds ?? {};
    const more = Math.max(0, (build + run > SLOW.seconds ? SLOW.runs : RUNS) - rate.runs);
    const results = await Promise.all(Array.from({ length: more }, () => this.runSide(this.session.parsed)));
    const failures = results.filter((one) => this.showsBug(one)).length;
    const fresh = more > 0 && results.every(isRight) && rate.failures === rate.runs;
    const measured = fresh ? rate : { failures: rate.failures + failures, runs: rate.runs + more };
    return new BugContext(this.session, this.bug, this.reports, this.limits, measured, fresh);
  }
}
