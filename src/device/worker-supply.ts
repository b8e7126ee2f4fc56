// Decides when a pool's workers start and stop, and which run gets which.

/**
 * A GPU's driver does part of each worker's start for one at a time, so that of many that start together none is ready
 * early. After those of the first check, they start at about the pace that it can keep.
 */
const START_PACE = { atOnce: 2, milliseconds: 200 };
/** What has happened twice within this many runs will happen again. */
const RECENT_RUNS = 20;

export interface SuppliedWorker {
  readonly alive: boolean;
  readonly used: boolean;
  stop(): unknown;
}

export interface WorkerSource<Worker> {
  /** Only a GPU's workers start at a pace. */
  readonly isGpu: boolean;
  start(): Promise<Worker>;
  warmUp(worker: Worker): Promise<unknown>;
}

export interface WorkerNeed<Worker> {
  readonly fresh: boolean;
  prefers?(worker: Worker): boolean;
}

interface WaitingRun<Worker> extends WorkerNeed<Worker> {
  resolve(worker: Worker): void;
  reject(error: unknown): void;
}

/**
 * Keeps up to `jobs` warm workers, unused ones for the fresh runs that are reserved, and one on standby while workers
 * keep being used up. A run takes the first worker that becomes free, whether it has just started or ended a run.
 */
export class WorkerSupply<Worker extends SuppliedWorker> {
  /** The last one used comes first: it is the likeliest to hold the data. */
  #idle: Worker[] = [];
  #waiting: WaitingRun<Worker>[] = [];
  #starting = 0;
  #startsAllowed = START_PACE.atOnce;
  #paceTimer?: NodeJS.Timeout;
  #warming = 0;
  #running = 0;
  #reserved = 0;
  /** How many workers to keep warm though no run needs them. */
  #minimum = 0;
  #onWarm: (() => void)[] = [];
  /** For each recent run: whether it lost its worker, and whether it wanted a fresh one that was not reserved. */
  #recent = { losses: [] as boolean[], fresh: [] as boolean[] };
  #closed = false;

  constructor(
    private readonly jobs: number,
    first: Promise<Worker>,
    private readonly source: WorkerSource<Worker>,
  ) {
    void this.#receive(first);
  }

  async acquire(need: WorkerNeed<Worker>, signal: AbortSignal): Promise<Worker> {
    signal.throwIfAborted();
    let abort = () => {};
    return new Promise<Worker>((resolve, reject) => {
      const run = { ...need, resolve, reject };
      abort = () => {
        this.#waiting = this.#waiting.filter((other) => other !== run);
        reject(signal.reason);
      };
      signal.addEventListener("abort", abort);
      this.#waiting.push(run);
      this.#balance();
    }).finally(() => signal.removeEventListener("abort", abort));
  }

  release(worker: Worker): void {
    this.#running--;
    this.#record("losses", !worker.alive);
    this.#idle.unshift(worker);
    this.#balance();
  }

  warm(): Promise<void> {
    this.#minimum = this.jobs;
    return new Promise((resolve) => {
      this.#onWarm.push(resolve);
      this.#balance();
    });
  }

  reserve(freshRuns: number): void {
    this.#reserved += freshRuns;
    this.#balance();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#paceTimer);
  }

  #record(kind: "losses" | "fresh", happened: boolean): void {
    this.#recent[kind] = [...this.#recent[kind].slice(1 - RECENT_RUNS), happened];
  }

  #standbyFor(kind: "losses" | "fresh"): number {
    return this.#recent[kind].filter(Boolean).length >= 2 ? 1 : 0;
  }

  get #freshWanted(): number {
    const waiting = this.#waiting.filter(({ fresh }) => fresh).length;
    return Math.max(this.#reserved, waiting + this.#standbyFor("fresh"));
  }

  get #warmWanted(): number {
    const waiting = this.#waiting.filter(({ fresh }) => !fresh).length;
    return Math.max(this.#minimum, this.#running + waiting) + this.#standbyFor("losses");
  }

  get #unused(): number {
    return this.#starting + this.#idle.filter(({ used }) => !used).length;
  }

  get #total(): number {
    return this.#starting + this.#warming + this.#running + this.#idle.length;
  }

  #balance(): void {
    this.#idle = this.#idle.filter(({ alive }) => alive);
    if (!this.#closed) {
      this.#waiting = this.#waiting.filter((run) => !this.#serve(run));
      const isShort = () => this.#unused < this.#freshWanted || this.#total < this.#warmWanted + this.#freshWanted;
      while (this.#startsAllowed > 0 && isShort()) void this.#receive(this.source.start());
      this.#stopSurplus();
    }
    if (this.#starting + this.#warming === 0) for (const resolve of this.#onWarm.splice(0)) resolve();
  }

  #serve({ fresh, prefers, resolve }: WaitingRun<Worker>): boolean {
    const used = fresh ? [] : this.#idle.filter((worker) => worker.used);
    const worker = used.find((one) => prefers?.(one)) ?? used.at(0) ?? this.#idle.find((one) => !one.used);
    if (!worker) return false;
    this.#take(worker);
    this.#running++;
    this.#record("fresh", fresh && this.#reserved === 0);
    if (fresh && this.#reserved > 0) this.#reserved--;
    resolve(worker);
    return true;
  }

  #stopSurplus(): void {
    while (this.#total - this.#unused > this.jobs + this.#standbyFor("losses")) {
      const oldest = this.#idle.findLast(({ used }) => used);
      if (!oldest) return;
      this.#take(oldest);
      oldest.stop();
    }
  }

  #take(worker: Worker): void {
    this.#idle.splice(this.#idle.indexOf(worker), 1);
  }

  async #receive(starting: Promise<Worker>): Promise<void> {
    this.#starting++;
    if (this.source.isGpu) this.#startsAllowed--;
    this.#allowAnotherStartSoon();
    let worker: Worker | undefined;
    try {
      worker = await starting;
      this.#idle.push(worker);
    } catch (error) {
      this.#stopStartingAhead();
      this.#waiting.shift()?.reject(error);
    }
    // With none starting, there is none to delay.
    if (--this.#starting === 0) this.#startsAllowed = START_PACE.atOnce;
    const isSpare = this.#waiting.length === 0 && this.#unused - this.#starting > this.#freshWanted;
    const lacksWarmWorkers = this.#total - this.#unused < this.#warmWanted;
    if (worker && isSpare && lacksWarmWorkers && !this.#closed) void this.#warmUp(worker);
    this.#balance();
  }

  #allowAnotherStartSoon(): void {
    if (this.#closed || this.#startsAllowed >= START_PACE.atOnce) return;
    this.#paceTimer ??= setTimeout(() => {
      this.#paceTimer = undefined;
      this.#startsAllowed = Math.min(START_PACE.atOnce, this.#startsAllowed + 1);
      this.#allowAnotherStartSoon();
      this.#balance();
    }, START_PACE.milliseconds).unref();
  }

  async #warmUp(worker: Worker): Promise<void> {
    this.#take(worker);
    this.#warming++;
    await this.source.warmUp(worker).catch(() => worker.stop());
    this.#warming--;
    if (!worker.alive) this.#stopStartingAhead();
    this.#idle.push(worker);
    this.#balance();
  }

  /** Where workers fail as they start, the run that needs one will say why. */
  #stopStartingAhead(): void {
    [this.#minimum, this.#reserved, this.#recent] = [0, 0, { losses: [], fresh: [] }];
  }
}
