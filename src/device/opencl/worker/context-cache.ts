// NVIDIA's driver compiles kernels of its own for each context, which takes over a second unless its cache has them.
// So it may use that cache until the context exists, and no longer: every build must be a real one.
import { createHash } from "node:crypto";
import { cpSync, existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeFolder } from "../../cleanup.js";
import type { FoundDevice } from "../../protocol.js";

export class ContextCache {
  /** The driver writes only here, so no build reaches another worker even if a driver should go on caching. */
  private readonly own: string;

  /** It must be made before the driver is loaded. `saved` has a folder for each device and version of the driver. */
  constructor(
    scratch: string,
    private readonly saved: string,
  ) {
    this.own = join(scratch, "context-cache");
    Object.assign(process.env, { CUDA_CACHE_DISABLE: "0", CUDA_CACHE_PATH: this.own });
  }

  open<Context>({ device, driverVersion }: FoundDevice, createContext: () => Context): Context {
    const { own } = this;
    const saved = join(
      this.saved,
      createHash("sha256").update(`${device} ${driverVersion}`).digest("hex").slice(0, 16),
    );
    const isSaved = existsSync(saved);
    if (isSaved) {
      removeFolder(own);
      copyWholeOrNothing(saved, own);
    }
    const context = createContext();
    if (!isSaved && existsSync(own)) copyWholeOrNothing(own, saved);
    // The driver can cache nothing where its folder is a file.
    if (removeFolder(own)) writeFileSync(own, "");
    return context;
  }
}

/** A failure costs only time. Another worker may have been first, or the folder may be read-only. */
function copyWholeOrNothing(from: string, to: string): void {
  const partial = `${to}.${process.pid}`;
  try {
    cpSync(from, partial, { recursive: true });
    // On Windows, `moveIntoPlace` would wait for seconds when another worker has been first.
    renameSync(partial, to);
  } catch {
    removeFolder(partial);
  }
}
