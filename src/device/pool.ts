import type { Launch, Side } from "../case/case.js";
import { InputError } from "../errors.js";
import type { Device, DeviceInfo, Outcome, RunOptions } from "./device.js";
import { type Choice, chooseDevice } from "./discovery.js";
import { type Environment, expandEnvironment } from "./environment.js";
import { withReadableHeaders } from "./headers.js";
import type { FoundDevice } from "./protocol.js";
import { once, RunQueue } from "./queue.js";
import { Mishap, unlessDiskIsFull, withRetries } from "./retry.js";
import { Worker } from "./worker.js";

/** How long an aborted run may go on. About what a new worker costs, with its slow first build. */
const GRACE_MILLISECONDS = 1500;
/** Two workers lost within this many runs mean that more will be. */
const RECENT_RUNS = 20;

const WARM_UP: Launch = { source: "kernel void k() {}", file: "k.cl", kernel: "k", options: "", global: [1], args: [] };

interface Member {
  readonly worker: Worker;
  readonly ready: Promise<void>;
}

export async function openLocalDevice(side: Pick<Side, "device" | "env">, jobs: number): Promise<Required<Device>> {
  const environment = expandEnvironment(side);
  return new Pool(side.device, await chooseDevice(side.device, environment), environment, jobs);
}

/** A device on this machine: up to `jobs` warm workers, and a spare while workers keep being lost. */
class Pool implements Device {
  readonly #queue: RunQueue;
  readonly #workers = new Set<Worker>();
  /** In the order to take them in: the last one used is the likeliest to hold the data, and the last started is not ready. */
  #idle: Member[] = [];
  #busy = 0;
  /** For each recent run, whether it used up its worker. */
  #losses: boolean[] = [];

  constructor(
    readonly name: string,
    private readonly choice: Choice,
    private readonly environment: Environment,
    private readonly jobs: number,
  ) {
    this.#queue = new RunQueue(jobs);
    this.#idle.push(this.#enrol(choice.worker, choice.worker.select(choice.index)));
  }

  async describe(): Promise<DeviceInfo> {
    return this.choice.info;
  }

  run(launch: Launch, options: RunOptions = {}): Promise<Outcome> {
    const onBuild = once(options.onBuild);
    return this.#queue.add((signal) => {
      const readable = withReadableHeaders(launch);
      const attempt = () => unlessDiskIsFull(() => this.#attempt(readable, { ...options, onBuild }, signal));
      return withRetries(this.name, attempt, signal);
    }, options.signal);
  }

  async warm(): Promise<void> {
    while (this.#idle.length + this.#busy < this.jobs && this.#startAhead(false));
    await Promise.allSettled(this.#idle.map(({ ready }) => ready));
  }

  async close(): Promise<void> {
    this.#queue.close(this.name);
    await Promise.all([...this.#workers].map((worker) => worker.stop()));
  }

  async #attempt(launch: Launch, options: RunOptions, signal: AbortSignal): Promise<Outcome> {
    const fresh = options.fresh ?? false;
    const member = this.#take(fresh);
    const { worker } = member;
    let grace: NodeJS.Timeout | undefined;
    const abandon = () => {
      grace = setTimeout(() => worker.stop(), GRACE_MILLISECONDS);
    };
    try {
      await member.ready;
      signal.throwIfAborted();
      signal.addEventListener("abort", abandon);
      return await worker.run(launch, options);
    } catch (error) {
      // The worker may be in the middle of a run.
      if (error !== signal.reason) void worker.stop();
      throw error;
    } finally {
      signal.removeEventListener("abort", abandon);
      clearTimeout(grace);
      this.#giveBack(member, fresh);
    }
  }

  get #losingWorkers(): boolean {
    return this.#losses.filter(Boolean).length >= 2;
  }

  #take(fresh: boolean): Member {
    this.#idle = this.#idle.filter(({ worker }) => worker.alive);
    const fits = ({ worker }: Member) => !(fresh && worker.used);
    const index = this.#idle.findIndex(fits);
    const member = index < 0 ? this.#start() : this.#idle.splice(index, 1)[0];
    this.#busy++;
    if (this.#losingWorkers && !this.#idle.some(fits)) this.#startAhead(fresh);
    return member;
  }

  #giveBack(member: Member, fresh: boolean): void {
    this.#busy--;
    this.#losses = [...this.#losses.slice(1 - RECENT_RUNS), fresh || !member.worker.alive];
    if (member.worker.alive) this.#idle.unshift(member);
    else if (this.#losingWorkers) this.#startAhead(fresh);
    while (this.#idle.length + this.#busy > this.jobs + Number(this.#losingWorkers)) {
      // Where runs want fresh workers, the used ones are the ones to spare.
      void (fresh ? this.#idle.shift() : this.#idle.pop())?.worker.stop();
    }
  }

  /** Whether a worker was started. If none can be, the run that needs one will say why. */
  #startAhead(fresh: boolean): boolean {
    if (this.#queue.closed) return false;
    try {
      const { worker, ready } = this.#start();
      this.#idle.push(this.#enrol(worker, fresh ? ready : ready.then(() => this.#warmUp(worker))));
      return true;
    } catch {
      return false;
    }
  }

  /** A driver's first build loads its library of built-ins, which takes PoCL as long as three more builds. */
  async #warmUp(worker: Worker): Promise<void> {
    const isWanted = !this.#idle.some((member) => member.worker === worker);
    if (!isWanted) await worker.run(WARM_UP, { buildOnly: true });
  }

  #start(): Member {
    const worker = new Worker(this.choice.driver, this.environment);
    return this.#enrol(worker, this.#prepare(worker));
  }

  #enrol(worker: Worker, ready: Promise<void>): Member {
    for (const other of this.#workers) if (!other.alive) void other.stop().then(() => this.#workers.delete(other));
    this.#workers.add(worker);
    ready.catch(() => worker.stop());
    return { worker, ready };
  }

  async #prepare(worker: Worker): Promise<void> {
    const { index, info } = this.choice;
    const { devices, trouble } = await worker.discover();
    const found = devices.at(index);
    if (!found) throw new Mishap(`the device is gone (${trouble?.detail ?? "its driver no longer lists it"})`);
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
