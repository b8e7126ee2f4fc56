// Windows resets a GPU whose work has not yielded for some seconds (Timeout Detection and Recovery). OpenCL has no error
// for that: the driver crashes, gives some other error, or even reports success. So a reset is known by the time.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { DeviceInfo, Outcome } from "../device.js";
import { IS_WINDOWS } from "./api.js";

const SETTINGS_KEY = "HKLM\\SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers";
const DEFAULTS = { TdrLevel: 3, TdrDelay: 2, TdrLimitCount: 5, TdrLimitTime: 60 };

/** Windows stops with a blue screen after more than `TdrLimitCount` resets in `TdrLimitTime` seconds. */
type Settings = typeof DEFAULTS;

let ofThisMachine: Watchdog | undefined;

export function watchdogOf({ type }: Pick<DeviceInfo, "type">): Watchdog | undefined {
  if (!IS_WINDOWS || type !== "gpu") return undefined;
  ofThisMachine ??= new Watchdog(readSettings());
  return ofThisMachine;
}

function readSettings(): Settings {
  try {
    const text = execFileSync("reg", ["query", SETTINGS_KEY], { encoding: "utf8", windowsHide: true, stdio: "pipe" });
    const values = [...text.matchAll(/^ +(Tdr\w+) +REG_DWORD +(\w+)/gm)].map(([, name, value]) => [name, +value]);
    return { ...DEFAULTS, ...Object.fromEntries(values) };
  } catch {
    return DEFAULTS;
  }
}

export class Watchdog {
  readonly #running = new Set<Promise<Outcome>>();
  readonly #alone = pLimit(1);
  /** When each launch ended that may have caused a reset. */
  readonly #resets: number[] = [];

  constructor(private readonly settings: Settings) {}

  /** A reset ends the work of all processes. So from the first one on, launches run one at a time. */
  async run(launch: () => Promise<Outcome>, signal?: AbortSignal): Promise<Outcome> {
    if (this.settings.TdrLevel === 0) return launch();
    if (this.#resets.length === 0) {
      const running = this.#watch(launch);
      this.#running.add(running);
      const outcome = await running.finally(() => this.#running.delete(running));
      if (hasFailedInRun(outcome)) await Promise.allSettled(this.#running);
      if (this.#resets.length === 0) return outcome;
    }
    return this.#alone(async () => {
      await Promise.allSettled(this.#running);
      await sleep(this.#millisecondsUntilSafe(), undefined, { signal });
      return this.#watch(launch);
    });
  }

  async #watch(launch: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await launch();
    const { seconds, kernel } = outcome;
    const watchdogSeconds = this.settings.TdrDelay;
    const isLong = (seconds?.run ?? 0) >= watchdogSeconds;
    if (outcome.status === "ok") return isLong ? { ...outcome, watchdogSeconds } : outcome;
    const isTimeout = outcome.status === "timeout";
    if (outcome.stage !== "run" || (isTimeout ? outcome.limit === "memory" : !isLong)) return outcome;
    // A kernel may go on after its worker has been ended.
    this.#resets.push(performance.now());
    return isTimeout ? outcome : { status: "timeout", stage: "run", limit: "time", seconds, kernel, watchdogSeconds };
  }

  /** Leaves room for one reset that another program causes. */
  #millisecondsUntilSafe(): number {
    const { TdrLimitCount, TdrLimitTime } = this.settings;
    const oldest = this.#resets.at(-Math.max(1, TdrLimitCount - 1)) ?? -Infinity;
    return Math.max(0, oldest + 1000 * TdrLimitTime - performance.now());
  }
}

function hasFailedInRun(outcome: Outcome): boolean {
  return outcome.status !== "ok" && outcome.stage === "run";
}
