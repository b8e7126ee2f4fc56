import { renameSync } from "node:fs";

const PAUSES_IN_MILLISECONDS = [10, 30, 100, 300, 1000, 3000];
const IN_USE = ["EPERM", "EACCES", "EBUSY"];

/** Renames a file or a folder. Windows refuses that while another program, such as a virus scanner, has one open. */
export function moveIntoPlace(from: string, to: string): void {
  for (const pause of process.platform === "win32" ? PAUSES_IN_MILLISECONDS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!IN_USE.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  renameSync(from, to);
}
