// What passes between the thread that has a long launch, the helper threads, and the main thread, which owns them.
import type { MessagePort } from "node:worker_threads";
import type { RunSpec } from "../run-summary.js";
import type { Part, Span } from "./part.js";

/** To the main thread: a port for each helper. The first message on it is the request. */
export interface HelpWanted {
  readonly ports: readonly MessagePort[];
}

/** To a helper, for each run. Threads take parts by counting up `next`, so a slow one simply takes fewer. */
export interface PartsWanted {
  readonly run: number;
  readonly spec: RunSpec;
  readonly size: number;
  readonly next: Int32Array;
}

/** `error` is a defect of the interpreter. */
export type PartMessage = { readonly run: number; readonly part: Part } | { readonly error: unknown };

/** Undefined if none is left, or the run has ended. */
export function takePart({ spec, size, next }: PartsWanted): Span | undefined {
  const start = size * Atomics.add(next, 0, 1);
  return start < 0 || start >= spec.groups ? undefined : { start, end: Math.min(start + size, spec.groups) };
}
