import type { ChildProcess, StdioOptions } from "node:child_process";

/** A command, with all that its system needs to put the layer into it. */
export interface Application {
  /** The library to name in `OPENCL_LAYERS`. */
  readonly layer: string;
  /** For the user, should no process load the layer. */
  readonly whyNotLoaded: string;
  start(env: NodeJS.ProcessEnv, stdio: StdioOptions): ChildProcess;
}
