// What a worker is told. It can import no npm package under Deno, so its parent works all this out.
import type { Launch } from "../../../case/case.js";
import type { CompilerName } from "../names.js";
import type { Plan } from "./dispatch.js";

/** Of the launch itself, a worker reads only the data. */
export interface PlannedLaunch extends Launch {
  readonly plan: Plan;
  /** Dawn's. */
  readonly flags: readonly string[];
}

export interface WorkerSettings {
  readonly compiler: CompilerName;
  readonly program?: string;
  readonly package?: string;
  readonly version?: string;
  /** By the implementation's own name for it. */
  readonly backend?: string;
  /** The Vulkan driver that the environment names. */
  readonly driver?: { readonly name: string; readonly library?: string; readonly version?: string };
  /** Patterns for the adapter's description: that of any driver for the CPU, and that of this driver. */
  readonly software: string;
  readonly expected?: string;
}

/** What a worker prints before it exits, if its browser has crashed. */
export const GPU_PROCESS_ENDED = "The browser's GPU process has ended.";
