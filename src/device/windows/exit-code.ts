// Windows has no signals: a crash, an `exit` and a kill all end a process with a code.
import { statSync } from "node:fs";
import { join } from "node:path";
import { windowsFunction } from "./api.js";

const openFile = windowsFunction("ucrtbase.dll", "void *_wfopen(str16, str16)");
const writeText = windowsFunction("ucrtbase.dll", "int fputs(const char *, void *)");

const EXIT_FILE = "exited";
/** From Task Manager and `taskkill /F`, and from PowerShell's `Stop-Process`. A driver may exit with these too. */
const KILL_CODES = [1, 0xffffffff];
/** STATUS_CONTROL_C_EXIT, and DBG_TERMINATE_PROCESS at a logoff. */
const SESSION_CODES = [0xc000013a, 0x40010004];

export const TERMINATED = "TerminateProcess";

/** Leaves text in a buffer of the C library, which reaches the folder if this process exits, and not if it is killed. */
export function recordExit(folder: string): void {
  const file = openFile(join(folder, EXIT_FILE), "w");
  if (file) writeText("exited", file);
}

/** An exception code, such as 0xC0000005, `TERMINATED`, or `exit code N`. `folder` is the one of `recordExit`. */
export function describeExitCode(code: number, folder: string): string {
  const hasExited = () => Boolean(statSync(join(folder, EXIT_FILE), { throwIfNoEntry: false })?.size);
  if (SESSION_CODES.includes(code) || (KILL_CODES.includes(code) && !hasExited())) return TERMINATED;
  return exceptionOf(code) ?? `exit code ${code}`;
}

/** Small codes, and small negative ones, come from `exit`. */
export function exceptionOf(code: number): string | undefined {
  return Math.abs(code | 0) > 0xffff ? `0x${code.toString(16).toUpperCase().padStart(8, "0")}` : undefined;
}
