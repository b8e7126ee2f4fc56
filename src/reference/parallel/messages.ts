// What passes between the thread that has a long launch, the helper threads, and the main thread, which owns them.
import type { MessagePort } from "node:worker_threads";
import type { RunSpec } from "../run-summary.js";
import type { Part } from "./part.js";
import { type Partition, partAt, type Span } from "./partition.js";
import type { ContendedPart } from "./shared-contention.js";

/** To the main thread: a port for each helper. The first message on it is the request. */
export interface HelpWanted {
  readonly ports: readonly MessagePort[];
}

export interface SplitRun {
  readonly spec: RunSpec;
  readonly partition: Partition;
  readonly contended: readonly ContendedPart[];
  /** The steps of all threads together. */
  readonly budget: number;
}

/** To a helper, for each run. Threads take parts by moving `next` to the next start, so a slow one simply takes fewer. */
export interface PartsWanted extends SplitRun {
  readonly run: number;
  /** Negative once the run has stopped. */
  readonly next: Int32Array;
}

/** `error` is a defect of the interpreter. */
export type PartMessage = { readonly run: number; readonly part: Part } | { readonly error: unknown };

/** Undefined if none is left, or the run has stopped. */
export function takePart({ partition, next }: PartsWanted): Span | undefined {
  for (;;) {
    const span = partAt(partition, Atomics.load(next, 0));
    if (span.start < 0 || span.start >= partition.groups) return undefined;
    if (Atomics.compareExchange(next, 0, span.start, span.end) === span.start) return span;
  }
}
