import type { Runner } from "./dispatch.js";

/** One WebGPU implementation, loaded in this worker. */
export interface Implementation {
  /** Its name and version. Known once it has been opened. */
  platform(): string;
  /** A device with Dawn's flags. Undefined if there is no adapter. */
  open(flags: readonly string[]): Promise<Runner | undefined>;
}
