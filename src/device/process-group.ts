// A child process together with all that it starts: a process group, or on Windows a job object.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { IS_WINDOWS } from "./windows/api.js";
import { JobObject } from "./windows/job-object.js";

const jobs = new Map<number, JobObject>();

/** The terminal's Ctrl-C does not reach the group, and it ends when its first process does. */
export function spawnGroup(program: string, words: readonly string[], options: SpawnOptions): ChildProcess {
  const job = IS_WINDOWS ? new JobObject() : undefined;
  // On Windows it gets a hidden console. With none, each program that it starts would open a window.
  const child = spawn(program, words, { ...options, detached: !IS_WINDOWS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) {
    job?.close();
    return child;
  }
  if (job) jobs.set(pid, job);
  job?.add(pid);
  return child.once("exit", () => killGroup(pid));
}

/** Ends a group by the id of its first process, which may be this one. */
export function killGroup(pid: number): void {
  jobs.get(pid)?.close();
  jobs.delete(pid);
  // Windows soon gives the id of a dead process to another.
  if (IS_WINDOWS && pid !== process.pid) return;
  try {
    process.kill(IS_WINDOWS ? pid : -pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
