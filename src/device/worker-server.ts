// The worker's end of `protocol.ts`, for any API. It runs in Deno too.
import { writeSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import type { Launch } from "../case/case.js";
import { readMessages, sendMessage } from "./channel.js";
import type { KernelInfo, Stage } from "./device.js";
import { type BufferChange, Unpacker } from "./launch-message.js";
import { killGroup } from "./process-group.js";
import type { DriverProblem, FoundDevice, Reply, Request, RunReply, RunRequest } from "./protocol.js";

const LEAK_BYTES = 256 * 2 ** 20;
const MEMORY_CHECK_MILLISECONDS = 50;

/** A call that the driver turned down. With `endsWorker`, the driver is of no more use. */
export class Refusal extends Error {
  constructor(
    readonly error: string,
    readonly log = "",
    readonly endsWorker = false,
  ) {
    super(error);
  }
}

/** The two stages of one run. Either may throw a `Refusal`. */
export interface DriverJob {
  build(): Promise<KernelInfo>;
  launch(): Promise<BufferChange[]>;
  release?(): void;
}

export interface WorkerDriver {
  readonly devices: readonly FoundDevice[];
  readonly problem?: DriverProblem;
  select?(index: number): void;
  createJob(launch: Launch, request: Pick<RunRequest, "buildOnly" | "programKey">): DriverJob;
  /** Pushes out what the driver has printed. */
  flush?(): void;
}

export interface WorkerStreams {
  readonly requests: Readable;
  readonly replies: Writable;
  readonly marker: string;
  /** The descriptors that get the marker. */
  readonly marked: readonly number[];
}

/** Answers requests, one at a time, until the parent goes. */
export function serveDriver(streams: WorkerStreams, driver: WorkerDriver): void {
  const server = new WorkerServer(streams, driver);
  let answered = sendMessage(streams.replies, { type: "devices", devices: driver.devices, problem: driver.problem });
  for (const stream of [streams.requests, streams.replies]) stream.on("error", die).on("close", die);
  streams.requests.on("end", die);
  readMessages<Request>(streams.requests, (request) => {
    answered = answered.then(() => server.answer(request));
  });
}

class WorkerServer {
  readonly #unpacker = new Unpacker();
  /** The driver's size after its first run, when its compiler is loaded. */
  #baselineBytes?: number;
  #isLeaking = false;

  constructor(
    private readonly streams: WorkerStreams,
    private readonly driver: WorkerDriver,
  ) {}

  async answer(request: Request): Promise<void> {
    try {
      if (request.type === "run") return await this.#run(request);
      this.driver.select?.(request.index);
      await this.#send({ type: "selected" });
    } catch (error) {
      await this.#send({ type: "failed", message: (error as Error).message });
    }
  }

  async #run(request: RunRequest): Promise<void> {
    const job = this.driver.createJob(this.#unpacker.unpack(request.message), request);
    const watch = this.#watchMemory(request.memory);
    const performed = await this.#perform(job, request.buildOnly);
    clearInterval(watch);
    await this.#announce({ type: "left" });
    await this.#send({ type: "done", ...performed, leaking: this.#isLeaking });
    job.release?.();
    const bytes = driverBytes();
    this.#baselineBytes ??= bytes;
    this.#isLeaking = bytes > this.#baselineBytes + LEAK_BYTES;
  }

  async #perform(job: DriverJob, buildOnly: boolean): Promise<Pick<RunReply, "result" | "seconds">> {
    const seconds = { build: 0, run: 0 };
    const during = async <T>(stage: Stage, work: () => Promise<T>): Promise<T> => {
      await this.#announce({ type: "stage", stage });
      const start = performance.now();
      return work().finally(() => {
        seconds[stage] = (performance.now() - start) / 1000;
      });
    };
    try {
      await this.#send({ type: "built", kernel: await during("build", () => job.build()) });
      return { result: { changes: buildOnly ? [] : await during("run", () => job.launch()) }, seconds };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#isLeaking ||= error.endsWorker;
      return { result: { error: error.error, log: error.log }, seconds };
    }
  }

  #watchMemory(allowance: number): NodeJS.Timeout {
    const limit = process.memoryUsage.rss() + allowance;
    return setInterval(() => {
      if (process.memoryUsage.rss() > limit) void this.#send({ type: "out-of-memory" }).then(die);
    }, MEMORY_CHECK_MILLISECONDS);
  }

  #announce(reply: Reply): Promise<void> {
    this.driver.flush?.();
    for (const descriptor of this.streams.marked) writeSync(descriptor, this.streams.marker);
    return this.#send(reply);
  }

  #send(reply: Reply): Promise<void> {
    return sendMessage(this.streams.replies, reply);
  }
}

/** Some drivers crash or hang while they unload, so a worker never exits in the orderly way. */
function die(): void {
  killGroup(process.pid);
}

function driverBytes(): number {
  const { rss, arrayBuffers } = process.memoryUsage();
  return rss - arrayBuffers;
}
