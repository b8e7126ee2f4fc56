import type { ChildProcess, StdioOptions } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { delimiter } from "node:path";
import { LIMITS } from "../case/limits.js";
import { removeFolder } from "../device/cleanup.js";
import { listDevices } from "../device/local.js";
import { scratchFolder } from "../device/scratch.js";
import { IS_WINDOWS } from "../device/windows/api.js";
import { exceptionOf } from "../device/windows/exit-code.js";
import { InputError } from "../errors.js";
import { openChannel } from "./channel.js";
import { RecorderContext, type Selection } from "./context.js";
import { prepareOnLinux } from "./linux.js";
import type { Observer } from "./observer.js";
import { createRecorder } from "./recorder.js";
import { Replacements, type ReplaceOptions } from "./replacements.js";
import { type CapturedCase, CaseStore } from "./store.js";
import { prepareOnWindows } from "./windows.js";

export type { CapturedCase };

export interface CaptureOptions extends ReplaceOptions {
  /** A new or empty folder. */
  readonly output: string;
  /** Only the kernels with these names. */
  readonly kernel?: string | readonly string[];
  /** The launches of each kernel to pass over first. 0 by default. */
  readonly skip?: number;
  /** The launches of each kernel to keep. 3 by default. */
  readonly count?: number;
  /** Only the launches with these numbers, from the first to the last. All kernels are counted together, from 1. */
  readonly launches?: readonly [number, number];
  /** Only the launches between these times, in seconds from the application's start. */
  readonly seconds?: readonly [number, number];
  /** The most data to store, in all. 2000 MiB by default. */
  readonly maxBytes?: number;
  /** Also store what each launch left in memory, as `after/arg<index>.bin` in its case's folder. */
  readonly results?: boolean;
  /** The application's. By default they are this process's own. */
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly stdio?: StdioOptions;
  /** Ends the application. What was captured until then is returned. */
  readonly signal?: AbortSignal;
}

export interface Capture {
  /** The application's exit status, as a shell gives it: 128 and the signal's number if one ended it. */
  readonly status: number;
  /** On Windows, the exception code of a crash. */
  readonly signal?: string;
  /** Whether the layer was loaded. If not, `notes` says what to do. */
  readonly loaded: boolean;
  readonly cases: readonly CapturedCase[];
  /** For the user: what was left out, why, and the remedy. */
  readonly notes: readonly string[];
}

type Ending = Pick<Capture, "status" | "signal">;

const GRACE_MILLISECONDS = 3000;

function whole(name: string, value: number, min: number): number {
  if (value >= min && Math.floor(value) === value) return value;
  throw new InputError(`${name} is ${value}. Give a whole number, ${min} or more.`);
}

function selectionOf(options: CaptureOptions): Selection {
  const { kernel = [], skip = 0, count = 3, results = false, launches, seconds } = options;
  for (const [name, range] of Object.entries({ launches, seconds })) {
    if (range && !(range[0] >= 0 && range[0] <= range[1]))
      throw new InputError(`--${name} is ${range.join("-")}. Give a range with its lower end first, such as 100-200.`);
  }
  const counts = { skip: whole("--skip", skip, 0), count: whole("--count", count, 1) };
  return { kernels: [kernel].flat(), ...counts, launches, seconds, results };
}

/** A program from a cache has no source. What the user has set stays, but for a cache's path. */
function withoutCaches(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const off = { PYOPENCL_NO_CACHE: "1", OPENCV_OPENCL_CACHE_ENABLE: "0" };
  return { ...off, ...env, VIENNACL_CACHE_PATH: undefined, CLFFT_CACHE_PATH: undefined };
}

async function waitFor(child: ChildProcess, signal: AbortSignal | undefined): Promise<Ending> {
  const stop = () => {
    // Windows can only kill. The grace is then for a Ctrl-C, which the console has given to the application too.
    if (!IS_WINDOWS) child.kill();
    setTimeout(() => child.kill("SIGKILL"), GRACE_MILLISECONDS).unref();
  };
  signal?.addEventListener("abort", stop);
  try {
    await once(child, "exit");
  } catch (error) {
    const cause =
      (error as NodeJS.ErrnoException).code === "ENOENT" ? "there is no such program" : (error as Error).message;
    throw new InputError(`Cannot run ${child.spawnfile}: ${cause}. Check its path, and that it is executable.`);
  } finally {
    signal?.removeEventListener("abort", stop);
  }
  const { exitCode, signalCode } = child;
  if (signalCode) return { status: 128 + constants.signals[signalCode], signal: signalCode };
  const exception = exceptionOf(exitCode ?? 0);
  return { status: exitCode ?? 0, ...(exception && { signal: exception }) };
}

/** Runs a command, and writes a case for each of its recorded launches, in `output/<number>-<kernel>/`. */
export async function capture(command: readonly string[], options: CaptureOptions): Promise<Capture> {
  return captureWith(command, options);
}

/** Runs a command with some of its programs replaced, and records nothing. */
export async function exec(
  command: readonly string[],
  options: Pick<CaptureOptions, keyof ReplaceOptions | "cwd" | "env" | "stdio" | "signal">,
): Promise<Omit<Capture, "cases">> {
  const output = scratchFolder();
  const selection = { kernels: [], skip: 0, count: 0, results: false };
  const capturing = captureWith(command, { ...options, output }, undefined, selection);
  const { cases, ...result } = await capturing.finally(() => removeFolder(output));
  return result;
}

export async function captureWith(
  command: readonly string[],
  options: CaptureOptions,
  observer?: Observer,
  selection = selectionOf(options),
): Promise<Capture> {
  if (!command[0])
    throw new InputError("There is no command to capture. Write it after --, as in: -- ./game --level 3");
  if (process.platform !== "linux" && !IS_WINDOWS) {
    throw new InputError('Capture works on Linux and Windows only. Write a case for your kernel with "clshrink init".');
  }
  const { output, maxBytes = LIMITS.bufferBytes, cwd, env = process.env, stdio = "inherit", signal } = options;
  const replacements = await Replacements.load(options);
  const store = new CaseStore(output, whole("--max-bytes", maxBytes, 1));
  // Only short names depend on this list, and the driver's own name serves where it cannot be had.
  const installed = listDevices().catch(() => []);
  const application = await (IS_WINDOWS ? prepareOnWindows : prepareOnLinux)(command, env, cwd);
  const recorder = createRecorder(new RecorderContext(store, selection, installed, observer), replacements);
  const channel = await openChannel(recorder.answer);
  // Last in the list is nearest to the application. A case then runs through the other layers once, as the launch did.
  const layers = [env.OPENCL_LAYERS, application.layer].filter(Boolean).join(delimiter);
  let ending: Ending;
  try {
    signal?.throwIfAborted();
    const ours = { OPENCL_LAYERS: layers, CLSHRINK_LAYERS: layers, CLSHRINK_CAPTURE: channel.address };
    ending = await waitFor(application.start({ ...withoutCaches(env), ...ours }, stdio), signal);
  } finally {
    await Promise.all([channel.close(), installed]);
  }
  const { loaded, notes } = await recorder.finish(application.whyNotLoaded);
  if (loaded && !signal?.aborted) replacements.checkAllUsed();
  return { ...ending, loaded, cases: store.cases, notes };
}
