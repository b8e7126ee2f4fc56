import { setMaxListeners } from "node:events";
import pLimit, { type LimitFunction } from "p-limit";

/** Lets a number of a device's runs go on at once, and rejects each as soon as it is aborted or the device closes. */
export class RunQueue {
  readonly #limit: LimitFunction;
  readonly #pending = new Set<AbortController>();
  #closed?: Error;

  constructor(jobs: number) {
    this.#limit = pLimit(jobs);
  }

  get closed(): boolean {
    return this.#closed !== undefined;
  }

  /** Work that is aborted while it waits never starts. Work that has started keeps its place until it ends. */
  add<T>(work: (signal: AbortSignal) => Promise<T>, outer?: AbortSignal): Promise<T> {
    if (this.#closed || outer?.aborted) return Promise.reject(this.#closed ?? outer?.reason);
    const controller = new AbortController();
    const { signal } = controller;
    const forward = () => controller.abort(outer?.reason);
    // One signal may serve any number of runs.
    if (outer) setMaxListeners(0, outer);
    outer?.addEventListener("abort", forward);
    this.#pending.add(controller);
    return new Promise<T>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#limit(async () => (signal.aborted ? undefined : resolve(await work(signal)))).catch(reject);
    }).finally(() => {
      outer?.removeEventListener("abort", forward);
      this.#pending.delete(controller);
    });
  }

  close(device: string): void {
    this.#closed = new Error(`The device ${device} is closed.`);
    for (const controller of this.#pending) controller.abort(this.#closed);
  }
}

/** `callback`, for the first call only: a run that is tried again is still one run. */
export function once(callback?: () => void): () => void {
  let called = false;
  return () => {
    if (!called) callback?.();
    called = true;
  };
}
