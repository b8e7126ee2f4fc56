import { once, setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import pLimit, { type LimitFunction } from "p-limit";
import { isMemory } from "../case/case.js";
import type { Examination, Request } from "./examination.js";
import { type Question, withArguments, withInputs } from "./transport.js";

const ENTRY = new URL("../../dist/reference/worker.js", import.meta.url);
const LIMITS = { stackSizeMb: 128, maxYoungGenerationSizeMb: 96, maxOldGenerationSizeMb: 2048 };
const BIG_BYTES = 1 << 16;
/** A new thread is slow for a while, so an unwanted run gets this long to end by itself. */
const GRACE_MS = 500;

interface Thread {
  readonly worker: Worker;
  /** The big inputs that it has. */
  holds: ReadonlySet<number>;
}

/** The checking interpreter, on worker threads that start when they are needed. */
export class Reference {
  private readonly limit: LimitFunction;
  private readonly threads = new Set<Thread>();
  private readonly idle: Thread[] = [];
  private readonly ids = new WeakMap<Uint8Array, number>();
  private lastId = 0;
  private closed = false;

  constructor({ jobs = availableParallelism() }: { jobs?: number } = {}) {
    this.limit = pLimit(jobs);
  }

  /** Rejects only when aborted. */
  examine(request: Request, signal?: AbortSignal): Promise<Examination> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => reject(signal?.reason);
      if (signal) setMaxListeners(0, signal);
      signal?.addEventListener("abort", abort);
      this.limit(() => this.ask(request, signal))
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.threads].map(({ worker }) => worker.terminate()));
  }

  private async ask(request: Request, signal?: AbortSignal): Promise<Examination> {
    signal?.throwIfAborted();
    if (this.closed) return failure("it was closed");
    const thread = this.idle.pop() ?? this.start();
    const { worker } = thread;
    const ended = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(() => worker.terminate(), GRACE_MS);
    };
    const onExit = (): void => ended.abort();
    signal?.addEventListener("abort", giveUp);
    worker.ref();
    worker.once("exit", onExit);
    try {
      worker.postMessage(this.questionFor(thread, request));
      const [answer] = await once(worker, "message", { signal: ended.signal });
      this.idle.push(thread);
      return withInputs(answer, request);
    } catch (error) {
      await worker.terminate();
      return failure(error instanceof Error ? error.message : String(error));
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      worker.off("exit", onExit);
      worker.unref();
    }
  }

  private start(): Thread {
    const thread = { worker: new Worker(ENTRY, { resourceLimits: LIMITS, execArgv: [] }), holds: new Set<number>() };
    this.threads.add(thread);
    thread.worker.once("exit", () => {
      this.threads.delete(thread);
      if (this.idle.includes(thread)) this.idle.splice(this.idle.indexOf(thread), 1);
    });
    return thread;
  }

  private questionFor(thread: Thread, request: Request): Question {
    const { args } = request.launch;
    const big = args.map((argument) => {
      if (!isMemory(argument) || argument.data.length < BIG_BYTES) return undefined;
      const id = this.ids.get(argument.data) ?? ++this.lastId;
      this.ids.set(argument.data, id);
      return thread.holds.has(id) ? { id } : { id, data: alone(argument.data) };
    });
    thread.holds = new Set(big.flatMap((entry) => entry?.id ?? []));
    const light = args.map((argument, index) =>
      "data" in argument ? { ...argument, data: big[index] ? new Uint8Array(0) : alone(argument.data) } : argument,
    );
    return { request: withArguments(request, light), big };
  }
}

/** A view is cloned with all of its buffer, so a small part of a large one is copied out first. */
function alone(data: Uint8Array): Uint8Array {
  return data.byteLength < data.buffer.byteLength / 2 ? new Uint8Array(data) : data;
}

function failure(cause: string): Examination {
  return { status: "unchecked", cause: "unsupported", message: `the reference could not finish: ${cause}` };
}
