import { type ChildProcess, type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../errors.js";
import { removeFolder, SCRATCH_PREFIX } from "./cleanup.js";
import { killGroup, spawnGroup } from "./process-group.js";

const CLEANUP_SCRIPT = fileURLToPath(new URL("../../dist/device/cleanup-process.js", import.meta.url));

const root = resolve(tmpdir(), `${SCRATCH_PREFIX}${process.pid}-${randomBytes(6).toString("hex")}`);
const children = new Set<number>();
let cleaner: ChildProcess | undefined;

/** A new, empty temporary folder. It is removed when this process ends, however that happens. */
export function scratchFolder(): string {
  try {
    startCleaner();
    mkdirSync(root, { recursive: true, mode: 0o700 });
    return mkdtempSync(join(root, "t"));
  } catch (cause) {
    throw new InputError(
      `Cannot make a temporary folder in ${tmpdir()}: ${(cause as Error).message}. ` +
        "Make room there, or name another folder in TMPDIR (TEMP on Windows).",
      { cause },
    );
  }
}

/** Starts a child with pipes for its streams. It and all that it starts end when either it or this process does. */
export function spawnChild(program: string, words: readonly string[], options: SpawnOptions = {}) {
  startCleaner();
  const child = spawnGroup(program, words, options) as ChildProcessWithoutNullStreams;
  const { pid } = child;
  if (pid === undefined) return child;
  children.add(pid);
  sendChildren();
  return child.once("exit", () => {
    children.delete(pid);
    sendChildren();
  });
}

function startCleaner(): void {
  if (cleaner) return;
  cleaner = spawn(process.execPath, [CLEANUP_SCRIPT, root], {
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
    env: { ...process.env, NODE_OPTIONS: "" },
  });
  const forget = () => {
    cleaner = undefined;
  };
  cleaner.on("error", forget).on("exit", forget).unref();
  (cleaner.stdin as Socket).on("error", () => {}).unref();
  process.off("exit", cleanUp).on("exit", cleanUp);
}

function sendChildren(): void {
  cleaner?.stdin?.write(`${JSON.stringify([...children])}\n`);
}

/** On an orderly exit all is gone before the caller looks, and the cleanup process has nothing to do. */
function cleanUp(): void {
  for (const pid of children) killGroup(pid);
  if (removeFolder(root)) cleaner?.kill("SIGKILL");
}
