import type { MessagePort } from "node:worker_threads";
import type { PartsWanted, SplitRun } from "./messages.js";
import type { Part } from "./part.js";

/** A run that helpers may take parts of, as the launch's own thread sees it. */
export class OpenRun {
  readonly wanted: PartsWanted;
  /** By their start. */
  readonly arrived = new Map<number, Part>();
  private steps = 0;
  /** Present while no part can be taken. */
  private stoppedAt?: number;

  constructor(
    readonly split: SplitRun,
    run: number,
  ) {
    this.wanted = { ...split, run, next: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) };
  }

  /** It goes on from where it has stopped. */
  start(helpers: readonly MessagePort[]): void {
    if (this.stoppedAt !== undefined) Atomics.store(this.wanted.next, 0, this.stoppedAt);
    this.stoppedAt = undefined;
    for (const port of helpers) port.postMessage(this.wanted);
  }

  stop(): void {
    this.stoppedAt ??= Atomics.exchange(this.wanted.next, 0, -1);
  }

  /** For a run that nothing merges yet. It stops where a merge might, and at text, which has no bound on its size. */
  addEarly(part: Part): void {
    const summary = part.ending.status === "ok" ? part.ending.summary : undefined;
    this.arrived.set(part.start, part);
    this.steps += summary?.steps ?? 0;
    if (summary?.stdout !== "" || this.steps >= this.split.budget) this.stop();
  }
}
