import type { Launch } from "../case/case.js";
import { InputError } from "../errors.js";
import type { Device, DeviceInfo, Outcome, RunOptions } from "./device.js";
import type { FoundDevice } from "./protocol.js";
import { once, RunQueue } from "./queue.js";
import { TransientError, unlessDiskIsFull, withRetries } from "./retry.js";
import { watchdogOf } from "./windows/watchdog.js";
import { Worker } from "./worker.js";
import type { WorkerCommand } from "./worker-process.js";
import { WorkerSupply } from "./worker-supply.js";

/** How long an aborted run may go on. About what a new worker costs, with its slow first build. */
const GRACE_MILLISECONDS = 1500;
/** A worker that keeps programs is worth more. */
const LONG_GRACE_MILLISECONDS = 10_000;

/** A device that a worker has found, and what a pool needs from its API. */
export interface PoolSetup {
  readonly info: DeviceInfo;
  /** The device's position in its worker's list. */
  readonly index: number;
  /** The worker that found it, still running. */
  readonly worker: Worker;
  readonly command: WorkerCommand;
  /** A launch to build when a worker starts. */
  readonly warmUp: Launch;
  /** The launch as a worker needs it. */
  prepare(launch: Launch): Launch;
  /** A launch that builds faster, if the driver has a way. */
  readonly forQuickBuild?: (launch: Launch) => Launch;
  /** The same for two launches only if the driver builds the same program for them. Without it, no program is kept. */
  programKey?(launch: Launch): string;
}

/** A device on this machine, which runs each launch in one of its workers. */
export class Pool implements Device {
  readonly #queue: RunQueue;
  readonly #supply: WorkerSupply<Worker>;
  /** Also those that are starting or stopping. */
  readonly #workers = new Set<Worker>();

  constructor(
    readonly name: string,
    readonly setup: PoolSetup,
    jobs: number,
  ) {
    const { worker, index, warmUp } = setup;
    this.#queue = new RunQueue(jobs);
    this.#supply = new WorkerSupply(jobs, this.#register(worker, worker.select(index)), {
      isGpu: setup.info.type === "gpu",
      start: () => this.#start(),
      // A driver's first build loads its library of built-ins, which takes PoCL as long as three more builds.
      warmUp: (started) => started.run(warmUp, { buildOnly: true }),
    });
  }

  async describe(): Promise<DeviceInfo> {
    return this.setup.info;
  }

  run(launch: Launch, options: RunOptions = {}): Promise<Outcome> {
    const onBuild = once(options.onBuild);
    const runAs = (form: Launch, signal: AbortSignal) => {
      const prepared = this.setup.prepare(form);
      const programKey = options.reuseProgram ? this.setup.programKey?.(form) : undefined;
      const attempt = () =>
        unlessDiskIsFull(() => this.#attempt(prepared, { ...options, onBuild }, signal, programKey));
      const run = () => withRetries(this.name, attempt, signal);
      return watchdogOf(this.setup.info)?.run(run, signal) ?? run();
    };
    return this.#queue.add(async (signal) => {
      const quick = (options.quickBuild && this.setup.forQuickBuild?.(launch)) || launch;
      const outcome = await runAs(quick, signal);
      return outcome.status === "refused" && quick !== launch ? runAs(launch, signal) : outcome;
    }, options.signal);
  }

  warm(): Promise<void> {
    return this.#supply.warm();
  }

  reserve(freshRuns: number): void {
    this.#supply.reserve(freshRuns);
  }

  async close(): Promise<void> {
    this.#supply.close();
    this.#queue.close(this.name);
    await Promise.all([...this.#workers].map((worker) => worker.stop()));
  }

  async #attempt(launch: Launch, options: RunOptions, signal: AbortSignal, programKey?: string): Promise<Outcome> {
    const prefers = (worker: Worker) => worker.hasBuilt(programKey);
    const worker = await this.#supply.acquire({ fresh: options.fresh ?? false, prefers }, signal);
    let grace: NodeJS.Timeout | undefined;
    const abandon = () => {
      grace = setTimeout(() => worker.stop(), programKey ? LONG_GRACE_MILLISECONDS : GRACE_MILLISECONDS);
    };
    try {
      signal.throwIfAborted();
      signal.addEventListener("abort", abandon);
      return await worker.run(launch, options, programKey);
    } catch (error) {
      // The worker may be in the middle of a run.
      if (error !== signal.reason) void worker.stop();
      throw error;
    } finally {
      signal.removeEventListener("abort", abandon);
      clearTimeout(grace);
      this.#supply.release(worker);
    }
  }

  async #start(): Promise<Worker> {
    const worker = new Worker(this.setup.command);
    return this.#register(worker, this.#prepare(worker));
  }

  async #register(worker: Worker, ready: Promise<void>): Promise<Worker> {
    for (const other of this.#workers) if (!other.alive) void other.stop().then(() => this.#workers.delete(other));
    this.#workers.add(worker);
    ready.catch(() => worker.stop());
    await ready;
    return worker;
  }

  async #prepare(worker: Worker): Promise<void> {
    const { index, info } = this.setup;
    const { devices, problem } = await worker.discover();
    const found = devices.at(index);
    if (!found) throw new TransientError(`the device is gone (${problem?.detail ?? "its driver no longer lists it"})`);
    if (identify(found) !== identify(info)) {
      throw new InputError(
        `The device ${this.name} was ${identify(info)}, but a new worker got ${identify(found)}. ` +
          "Start again once the machine's drivers have stopped changing.",
      );
    }
    await worker.select(index);
  }
}

function identify({ platform, device, driverVersion }: FoundDevice): string {
  return `${device} (${platform} ${driverVersion})`;
}
