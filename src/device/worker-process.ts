import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { readMessages, sendMessage } from "./channel.js";
import { removeFolder } from "./cleanup.js";
import { killGroup } from "./process-group.js";
import { MESSAGE_DESCRIPTOR, type Reply, type Request } from "./protocol.js";
import { watchGrowth } from "./resident-memory.js";
import { scratchFolder, spawnChild } from "./scratch.js";
import { StreamSplitter } from "./stream-splitter.js";
import { IS_WINDOWS } from "./windows/api.js";
import { describeExitCode } from "./windows/exit-code.js";

const PRINTF_BYTES = 64 * 2 ** 20;
const LOG_BYTES = 2 ** 20;
const TICK_MILLISECONDS = 50;
/** The most that one tick counts for. A longer one means that this process was suspended or busy. */
const LONGEST_TICK_MILLISECONDS = 500;
/** A process that is stuck inside a GPU's kernel module may never exit. */
const EXIT_SECONDS = 5;

export type Environment = Readonly<Record<string, string | undefined>>;

/** How to start a worker. Its script gets the section marker, its scratch folder, and then `args`. */
export interface WorkerCommand {
  /** The program that runs the script, with its options. By default, this Node. */
  readonly runtime?: readonly string[];
  readonly script: string;
  readonly args: readonly string[];
  /** Messages go through standard input and output, since Deno can use no other descriptor. Nothing counts as printed. */
  readonly usesStandardStreams?: boolean;
  environment(folder: string): Environment;
  /** The worker cannot watch its own memory while its driver is at work. */
  readonly blocksItsTimers?: boolean;
  /** For a driver whose log says more than its signal. */
  describeCrash?(signal: string, log: string): { signal: string; log: string };
}

export type WorkerEvent = Reply | { readonly type: "ended"; readonly signal: string } | { readonly type: "timeout" };

/** The process of one worker: its streams, its folder and its end. It keeps Node alive only while it is waited for. */
export class WorkerProcess {
  readonly #folder = scratchFolder();
  readonly stdout?: StreamSplitter;
  readonly stderr: StreamSplitter;
  readonly #child: ChildProcess;
  readonly #messages: Socket;
  readonly #replies: Reply[] = [];
  readonly #waiters = new Set<() => void>();
  #exitReason?: string;

  constructor({ runtime = [process.execPath], script, args, usesStandardStreams, environment }: WorkerCommand) {
    const [program, ...options] = runtime;
    const marker = randomUUID();
    this.#child = spawnChild(program, [...options, script, marker, this.#folder, ...args], {
      env: environment(this.#folder),
      stdio: usesStandardStreams ? "pipe" : ["ignore", "pipe", "pipe", "overlapped"],
    });
    const streams = this.#child.stdio as unknown as Socket[];
    this.#messages = streams[usesStandardStreams ? 0 : MESSAGE_DESCRIPTOR];
    if (!usesStandardStreams) this.stdout = new StreamSplitter(streams[1], marker, PRINTF_BYTES, () => this.#notify());
    this.stderr = new StreamSplitter(streams[2], marker, LOG_BYTES, () => this.#notify());
    readMessages<Reply>(usesStandardStreams ? streams[1] : this.#messages, (reply) => {
      this.#replies.push(reply);
      this.#notify();
    });
    for (const stream of streams.filter(Boolean)) stream.on("error", () => {}).unref();
    this.#child.on("error", (error) => this.#end(error.message));
    this.#child.on("close", (code, signal) => this.#end(signal ?? this.#describeExit(code ?? 0))).unref();
  }

  get hasEnded(): boolean {
    return this.#exitReason !== undefined;
  }

  /** Reports that the process is out of memory once it has grown so much. Gives a function that ends the watch. */
  watchMemory(allowance: number): () => void {
    return watchGrowth(this.#child.pid ?? 0, allowance, () => {
      this.#replies.push({ type: "out-of-memory" });
      this.#notify();
    });
  }

  send(request: Request): void {
    void sendMessage(this.#messages, request);
  }

  async next(seconds: number): Promise<WorkerEvent> {
    await this.until(() => this.#replies.length > 0 || this.stdout?.overflowed === true, seconds);
    if (this.stdout?.overflowed) return { type: "out-of-memory" };
    return (
      this.#replies.shift() ??
      (this.#exitReason === undefined ? { type: "timeout" } : { type: "ended", signal: this.#exitReason })
    );
  }

  /** Waits until the condition holds, the process has ended or the time is up. */
  until(condition: () => boolean, seconds: number): Promise<void> {
    return new Promise((resolve) => {
      let remaining = seconds * 1000;
      let lastTick = performance.now();
      const check = (expired = false) => {
        if (!expired && !this.hasEnded && !condition()) return;
        clearInterval(timer);
        this.#waiters.delete(check);
        resolve();
      };
      const timer = setInterval(() => {
        remaining -= Math.min(performance.now() - lastTick, LONGEST_TICK_MILLISECONDS);
        lastTick = performance.now();
        // Timers run before input is read, and the answer may be there already.
        if (remaining <= 0) setImmediate(check, true);
      }, TICK_MILLISECONDS);
      this.#waiters.add(check);
      check();
    });
  }

  stop(): Promise<void> {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid !== undefined && exitCode === null && signalCode === null) killGroup(pid);
    return this.until(() => false, EXIT_SECONDS);
  }

  #describeExit(code: number): string {
    return IS_WINDOWS ? describeExitCode(code, this.#folder) : `exit code ${code}`;
  }

  #end(reason: string): void {
    this.#exitReason ??= reason;
    removeFolder(this.#folder);
    this.#notify();
  }

  #notify(): void {
    for (const check of this.#waiters) check();
  }
}
