import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";

/** The owner's process id follows. That means something on one machine only, and machines may share a folder. */
export const SCRATCH_PREFIX = `clshrink-${createHash("sha256").update(hostname()).digest("hex").slice(0, 6)}-`;

/** Whether the folder is gone. A process that is just dying may still write to it. */
export function removeFolder(folder: string): boolean {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    return true;
  } catch {
    return false;
  }
}

/** Removes the scratch folders whose cleanup process died with its owner, as in a power cut. */
export function removeAbandoned(parent: string): void {
  for (const name of readdirSync(parent)) {
    if (!name.startsWith(SCRATCH_PREFIX)) continue;
    if (hasEnded(Number.parseInt(name.slice(SCRATCH_PREFIX.length), 10))) removeFolder(join(parent, name));
  }
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
