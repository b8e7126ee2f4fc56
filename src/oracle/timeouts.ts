// When a build or a launch counts as hung.
import type { Outcome, Stage } from "../device/device.js";
import type { CheckResult } from "./verdict-types.js";

export type Limits = Readonly<Record<Stage, number>>;

/** Long enough that a loop which merely wraps around a 32-bit counter is not called a hang. */
const FIRST: Limits = { build: 60, run: 30 };
const FIRST_ON_GPU: Limits = { build: 60, run: 10 };
/** Far below the speed of any real device. */
const SLOWEST_STEPS_PER_SECOND = 5_000_000;
const SHORTEST_HANG = 2;

function mapLimits(limit: (stage: Stage) => number): Limits {
  return { build: limit("build"), run: limit("run") };
}

/** Some drivers compile at the launch, so both stages follow from the whole time. */
function secondsOf(outcome?: Outcome): number {
  return outcome?.seconds && outcome.status !== "timeout" ? outcome.seconds.build + outcome.seconds.run : 0;
}

/** For a launch of unknown length. `other` is how it went on the other side, and `work` its steps. */
export function firstLimits(isGpu: boolean, timeout?: number, other?: Outcome, work = 0): Limits {
  const least = isGpu ? FIRST_ON_GPU : FIRST;
  const expected = Math.max(20 * secondsOf(other), work / SLOWEST_STEPS_PER_SECOND);
  return mapLimits((stage) => timeout ?? Math.max(least[stage], expected));
}

/** Whether a correct driver may need this long for a launch of so many steps. */
export function mayTake(seconds: number, work = 0): boolean {
  return work / SLOWEST_STEPS_PER_SECOND >= seconds;
}

export function describeWatchdog(seconds: number): string {
  return `the launch ran past ${seconds} s, after which Windows' watchdog resets a GPU`;
}

/** For variants of a launch that has been checked. */
export function limitsAfter({ results }: CheckResult, timeout?: number): Limits {
  const seconds = Math.max(secondsOf(results?.bad.outcome), secondsOf(results?.good.outcome));
  return mapLimits((stage) => timeout ?? Math.max(stage === "build" ? 20 : 10, 10 * seconds));
}

/** Where the bug is a hang, every success costs the whole limit, so it is a short one. */
export function hangLimit({ results }: CheckResult): number {
  return hangLimitAfter([results?.bad.outcome, results?.good.outcome]);
}

export function hangLimitAfter(outcomes: readonly (Outcome | undefined)[]): number {
  return Math.max(SHORTEST_HANG, ...outcomes.map((outcome) => 4 * secondsOf(outcome)));
}
