import type { Value } from "../../ir/types.js";
import type { Observed, Touched, Trace } from "../result.js";
import type { Allocation } from "./allocation.js";
import type { Site } from "./faults.js";
import type { AccessMode } from "./races.js";
import type { Run } from "./run.js";
import { type FatPointer, isKnown, type Numbers } from "./values.js";

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };
type Writer = NonNullable<Trace["writer"]> & { readonly item: number };

interface Seen extends Mutable<Observed> {
  /** `first` and `last` come from the watched work-item. */
  watched: boolean;
}

export interface TraceOptions {
  readonly nodes: number;
  readonly watch?: { readonly argument: number; readonly byte: number };
  /** The work-item that wrote the watched byte in an earlier run. */
  readonly writer?: Writer;
  statementOf(site: Site): number;
}

function isSame(a: Value, b: Value): boolean {
  if (typeof a !== "object" || typeof b !== "object") return Object.is(a, b);
  return a.every((lane, index) => Object.is(lane, b[index]));
}

/** Makes the Trace of one run. */
export class TraceRecorder {
  readonly counts: Uint32Array;
  writer: Writer | undefined = undefined;
  private readonly seen: (Seen | undefined)[];
  private readonly unknown = new Set<number>();
  private readonly touched = new Map<Allocation, Mutable<Touched>>();
  private readonly nonFinite = new Set<number>();
  /** Where each memory argument starts. */
  args: readonly (FatPointer | undefined)[] = [];

  constructor(private readonly options: TraceOptions) {
    this.counts = new Uint32Array(options.nodes);
    this.seen = new Array(options.nodes).fill(undefined);
  }

  observe(run: Run, node: number, value: Numbers): void {
    if (!isKnown(value)) {
      this.unknown.add(node);
      return;
    }
    for (const lane of typeof value === "object" ? value : [value]) {
      if (typeof lane === "number" && !Number.isFinite(lane)) this.nonFinite.add(Math.abs(lane));
    }
    const { writer } = this.options;
    const watched = writer !== undefined && writer.item === run.item.index && writer.group === run.group.index;
    const seen = this.seen[node];
    if (!seen) {
      this.seen[node] = { first: value, last: value, invariant: true, watched };
      return;
    }
    seen.invariant &&= isSame(seen.first, value);
    if (watched && !seen.watched) seen.first = value;
    if (watched || !seen.watched) seen.last = value;
    seen.watched ||= watched;
  }

  touch(run: Run, block: Allocation, offset: number, size: number, mode: AccessMode, site: Site): void {
    let span = this.touched.get(block);
    if (!span) {
      span = { start: offset, end: offset, read: false, written: false };
      this.touched.set(block, span);
    }
    span.start = Math.min(span.start, offset);
    span.end = Math.max(span.end, offset + size);
    span.read ||= mode !== "write";
    if (mode === "read" || mode === "atomic-read") return;
    span.written = true;
    const { watch, statementOf } = this.options;
    const watched = watch && this.args[watch.argument];
    if (watched?.block !== block || !watch) return;
    const byte = watched.offset + watch.byte;
    if (byte < offset || byte >= offset + size) return;
    const globalId = run.grid.globalId(run.group, run.item.localId);
    this.writer = { group: run.group.index, item: run.item.index, globalId, statement: statementOf(site) };
  }

  /** `watcher` has recorded a later run that knew the writer, and so has that work-item's values. */
  trace(watcher?: TraceRecorder): Trace {
    const values = new Map<number, Observed>();
    this.seen.forEach((seen, node) => {
      if (!seen) return;
      const { first, last } = watcher?.seen[node]?.watched ? watcher.seen[node] : seen;
      values.set(node, { first, last, invariant: seen.invariant && !this.unknown.has(node) });
    });
    const touched = this.args.map((argument) => {
      const span = argument && this.touched.get(argument.block);
      if (!span || span.end <= argument.start || span.start >= argument.end) return undefined;
      const start = Math.max(span.start, argument.start) - argument.start;
      return { ...span, start, end: Math.min(span.end, argument.end) - argument.start };
    });
    const { writer, counts, nonFinite } = this;
    if (!writer) return { counts, values, touched, nonFinite };
    const { group, globalId, statement } = writer;
    return { counts, values, touched, nonFinite, writer: { group, globalId, statement } };
  }
}
