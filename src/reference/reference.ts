import { on, setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import pLimit, { type LimitFunction } from "p-limit";
import { HelperPool } from "./parallel/helper-pool.js";
import type { HelpWanted } from "./parallel/messages.js";
import type { ReferenceRequest, ReferenceResult } from "./result.js";
import { isExhaustion } from "./runtime/faults.js";
import { ThreadPool } from "./thread-pool.js";
import { portable, type SharedInputs, withInputs } from "./transport.js";

/** A new thread is slow for a while, so an unwanted run gets this long to end by itself. */
const GRACE_MS = 500;

export interface ReferenceOptions {
  /** How many requests run at once. */
  readonly jobs?: number;
  /** Over how many threads a long launch is split. */
  readonly threads?: number;
}

/** The checking interpreter, on worker threads that start when they are needed. */
export class Reference {
  readonly threads: number;
  private readonly limit: LimitFunction;
  private readonly pool: ThreadPool;
  private readonly helpers = new HelperPool();
  private readonly shared: SharedInputs = new WeakMap();
  private closed = false;

  constructor({
    jobs = availableParallelism(),
    threads = Math.min(jobs, availableParallelism()),
  }: ReferenceOptions = {}) {
    this.threads = threads;
    this.limit = pLimit(jobs);
    this.pool = new ThreadPool(jobs, { threads });
  }

  /** Half as many requests as jobs: a job spends most of its time in a driver, and each thread must warm up by itself. */
  static forJobs(jobs = availableParallelism()): Reference {
    return new Reference({ jobs: Math.ceil(jobs / 2), threads: Math.min(jobs, availableParallelism()) });
  }

  /** Starts the first thread ahead of the first request. */
  warm(): void {
    if (!this.closed) this.pool.warm();
  }

  /** Rejects when aborted, and with the original error if the interpreter itself fails. */
  interpret(request: ReferenceRequest, signal?: AbortSignal): Promise<ReferenceResult> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => reject(signal?.reason);
      if (signal) setMaxListeners(0, signal);
      signal?.addEventListener("abort", abort);
      this.limit(() => this.send(request, signal))
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([this.pool.close(), this.helpers.close()]);
  }

  private async send(request: ReferenceRequest, signal?: AbortSignal): Promise<ReferenceResult> {
    signal?.throwIfAborted();
    if (this.closed) return failure("it was closed");
    try {
      const thread = await this.pool.take();
      const answer = signal?.aborted ? failure("it was aborted") : await this.ask(thread, request, signal);
      this.pool.give(thread);
      return withInputs(answer, request);
    } catch (error) {
      if (isExhaustion(error)) return failure(error.message);
      if (this.closed) return failure("it was closed");
      throw error;
    }
  }

  /** If it rejects, the thread has ended. */
  private async ask(thread: Worker, request: ReferenceRequest, signal?: AbortSignal): Promise<ReferenceResult> {
    let timer: NodeJS.Timeout | undefined;
    let releaseHelpers: (() => void) | undefined;
    const terminateSoon = (): void => {
      timer = setTimeout(() => thread.terminate(), GRACE_MS);
    };
    signal?.addEventListener("abort", terminateSoon);
    thread.ref();
    try {
      thread.postMessage(...portable(request, this.shared));
      const messages: AsyncIterable<(ReferenceResult | HelpWanted)[]> = on(thread, "message", { close: ["exit"] });
      for await (const [message] of messages) {
        if ("status" in message) return message;
        if (!this.closed) releaseHelpers = this.helpers.connect(message);
      }
      throw new Error("A thread of the reference ended without an answer.");
    } catch (error) {
      await thread.terminate();
      throw error;
    } finally {
      clearTimeout(timer);
      releaseHelpers?.();
      signal?.removeEventListener("abort", terminateSoon);
    }
  }
}

function failure(cause: string): ReferenceResult {
  return { status: "unchecked", cause: "unsupported", message: `the reference could not finish: ${cause}` };
}
