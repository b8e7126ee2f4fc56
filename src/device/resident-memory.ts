// Watches a process's memory from outside. It needs Linux's `/proc`.
import { readdirSync, readFileSync } from "node:fs";

/** Longer than most runs, which then cost nothing. */
const CHECK_MILLISECONDS = 100;

/** Calls `onExcess` once the process has grown by `allowance` since the first check. Gives a function that ends the watch. */
export function watchGrowth(pid: number, allowance: number, onExcess: () => void): () => void {
  if (process.platform !== "linux") return () => {};
  let limit: number | undefined;
  const timer = setInterval(() => {
    const bytes = residentBytes(pid);
    limit ??= bytes + allowance;
    if (bytes <= limit) return;
    clearInterval(timer);
    onExcess();
  }, CHECK_MILLISECONDS);
  return () => clearInterval(timer);
}

/** With that of all the processes that it has started. */
function residentBytes(pid: number | string): number {
  try {
    const own = Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) * 1024;
    return childrenOf(pid).reduce((sum, child) => sum + residentBytes(child), own);
  } catch {
    return 0;
  }
}

function childrenOf(pid: number | string): string[] {
  return readdirSync(`/proc/${pid}/task`).flatMap((thread) => {
    try {
      return readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [];
    } catch {
      return [];
    }
  });
}
