import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { watchGrowth } from "../../src/device/resident-memory.js";
import { LONG_WAIT } from "./helpers.js";

test.runIf(process.platform === "linux")(
  "sees the growth of a process's child, and only beyond the allowance",
  async () => {
    const script =
      "console.log(); kept = []; setInterval(() => kept.length < 100 && kept.push(Buffer.alloc(2 ** 22, 1)), 50)";
    const shell = spawn("sh", ["-c", '"$0" -e "$1"; true', process.execPath, script], { detached: true });
    onTestFinished(() => void process.kill(-shell.pid, "SIGKILL"));
    await once(shell.stdout, "data");
    const [small, large] = [vi.fn(), vi.fn()];
    onTestFinished(watchGrowth(shell.pid, 2 ** 24, small));
    onTestFinished(watchGrowth(shell.pid, 2 ** 30, large));
    await vi.waitFor(() => expect(small).toHaveBeenCalledOnce(), LONG_WAIT);
    expect(large).not.toHaveBeenCalled();
  },
);
