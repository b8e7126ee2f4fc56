// Puts the parts of a run together, in their order.
import type { BufferArgument, ImageArgument } from "../../case/case.js";
import { copyBytes } from "../../copy-bytes.js";
import type { ErrorSource } from "../error-source.js";
import { union } from "../legal-outputs.js";
import { eachRange, type Ranges, unpack } from "../ranges.js";
import { type BufferBounds, MASK } from "../result.js";
import type { OutputSummary, RunSummary, WholeRun } from "../run-summary.js";
import { ByteSet } from "./byte-set.js";
import type { Footprint, Part } from "./part.js";
import type { Span } from "./partition.js";

/** One output of the parts so far. */
class MergedOutput implements OutputSummary {
  bytes: Uint8Array;
  ignoreMask?: Uint8Array;
  stored?: Uint8Array;
  bounds?: BufferBounds;
  readonly footprints: Footprint[] = [];
  private readonly reads: ByteSet;
  private readonly writes: ByteSet;

  constructor(
    private readonly input: Uint8Array,
    private readonly startsUnset: boolean,
  ) {
    this.bytes = input;
    this.reads = new ByteSet(input.length);
    this.writes = new ByteSet(input.length);
  }

  conflictsWith({ reads, writes }: Footprint): boolean {
    return this.writes.intersects(writes) || this.writes.intersects(reads) || this.reads.intersects(writes);
  }

  /** `numbers` has the run's number for each of the part's sources of error. */
  add(footprint: Footprint, { bytes, ignoreMask, stored, bounds }: OutputSummary, numbers: readonly number[]): void {
    const { changed } = footprint;
    const size = this.input.length;
    this.footprints.push(footprint);
    this.reads.add(footprint.reads);
    this.writes.add(footprint.writes);
    if (footprint.written.length > 0 && this.bytes === this.input) this.bytes = copyBytes(this.input);
    if (footprint.written.length > 0) unpack(bytes, changed, this.bytes);
    if (ignoreMask) this.ignoreMask = unpack(ignoreMask, changed, this.ignoreMask ?? new Uint8Array(size));
    if (stored) this.stored = unpack(stored, changed, this.stored ?? new Uint8Array(size));
    if (bounds) this.bounds ??= exactly(this.bytes);
    if (!this.bounds) return;
    unpack(bounds?.low ?? bytes, changed, this.bounds.low);
    unpack(bounds?.high ?? bytes, changed, this.bounds.high);
    if (!bounds) return;
    if (Buffer.from(bounds.unbounded.buffer).includes(1)) unpack(bounds.unbounded, changed, this.bounds.unbounded);
    const isRenumbered = numbers.some((number, index) => number !== index);
    unpack(isRenumbered ? renumbered(bounds.source, numbers) : bounds.source, changed, this.bounds.source);
  }

  /** Whether a wild write takes the bound from any byte that no part has changed. */
  spreadWildWrite(numberOf: (source: ErrorSource) => number): boolean {
    const { bounds, footprints } = this;
    const wildWrite = footprints.find((footprint) => footprint.wildWrite)?.wildWrite;
    if (!wildWrite || !bounds) return false;
    const unchanged = this.unchangedBytes();
    let number = 0;
    for (let at = 0; at < this.input.length; at++) {
      if (unchanged[at] === 0) continue;
      number ||= numberOf(wildWrite);
      bounds.unbounded[at] = 1;
      bounds.source[at] = number;
    }
    return number > 0;
  }

  /** The parts have masked only what they changed. */
  maskUnset(): void {
    if (!this.startsUnset) return;
    const unset = this.unchangedBytes();
    if (unset.includes(MASK.anything)) this.ignoreMask = union(unset, this.ignoreMask);
  }

  /** A mask of those that no part has changed. */
  private unchangedBytes(): Uint8Array {
    const mask = new Uint8Array(this.input.length).fill(MASK.anything);
    for (const { changed } of this.footprints) eachRange(changed, (start, end) => mask.fill(0, start, end));
    return mask;
  }

  readonly clearWritten = (mask: Uint8Array): void => {
    for (const { written } of this.footprints) eachRange(written, (start, end) => mask.fill(0, start, end));
  };
}

function exactly(bytes: Uint8Array): BufferBounds {
  const [low, high] = [copyBytes(bytes), copyBytes(bytes)];
  return { low, high, unbounded: new Uint8Array(bytes.length), source: new Uint16Array(bytes.length) };
}

function renumbered(source: Uint16Array, numbers: readonly number[]): Uint16Array {
  for (let at = 0; at < source.length; at++) source[at] = numbers[source[at]];
  return source;
}

export class MergedRun {
  groups = 0;
  steps = 0;
  textLength = 0;
  private readonly spans: Span[] = [];
  private readonly summaries: RunSummary[] = [];
  private readonly outputs: readonly MergedOutput[];
  private readonly sources = new Map<string, { readonly source: ErrorSource; readonly number: number }>();

  constructor(private readonly inputs: readonly (BufferArgument | ImageArgument)[]) {
    this.outputs = inputs.map(
      (input) => new MergedOutput(input.data, input.kind === "buffer" && input.uninitialized === true),
    );
  }

  /** Whether the part, or an earlier one, changed a byte that the other accessed. */
  conflictsWith({ footprints }: Part): boolean {
    return footprints.some((footprint, index) => footprint && this.outputs[index].conflictsWith(footprint));
  }

  /** The earlier parts that accessed any byte that this one did, in a buffer that any of them changed. */
  overlapping({ footprints }: Part): Span[] {
    const found = new Set<number>();
    footprints.forEach((own, index) => {
      const earlier = this.outputs[index].footprints;
      if (!own || [own, ...earlier].every(({ writes }) => writes.length === 0)) return;
      const accessed = new ByteSet(this.inputs[index].data.length).add(own.reads).add(own.writes);
      const overlaps = (ranges: Ranges): boolean => accessed.intersects(ranges);
      for (const [part, { reads, writes }] of earlier.entries()) if ([reads, writes].some(overlaps)) found.add(part);
    });
    return this.spans.filter((_, part) => found.has(part));
  }

  add({ start, end, footprints }: Part, summary: RunSummary): void {
    const numbers = [0, ...summary.sources.map(this.numberOf)];
    for (const [index, footprint] of footprints.entries())
      if (footprint) this.outputs[index].add(footprint, summary.outputs[index], numbers);
    this.spans.push({ start, end });
    this.summaries.push({ ...summary, outputs: [] });
    this.groups += summary.groups;
    this.steps += summary.steps;
    this.textLength += summary.stdout.length;
  }

  finish(): WholeRun {
    const { summaries: all, outputs } = this;
    const joined = (text: (part: RunSummary) => string): string => all.map(text).join("");
    const faults = all.flatMap((part) => part.toleratedFaults);
    for (const output of outputs) output.maskUnset();
    const hasWildWrite = outputs.filter((output) => output.spreadWildWrite(this.numberOf)).length > 0;
    return {
      groups: this.groups,
      steps: this.steps,
      stdout: joined((part) => part.stdout),
      ignoreStdout: all.some((part) => part.ignoreStdout),
      textReasons: [...new Set(all.flatMap((part) => part.textReasons))],
      taintReasons: [...new Set(all.flatMap((part) => part.taintReasons))],
      toleratedFaults: faults.filter((fault) => fault === faults.find(({ kind }) => kind === fault.kind)),
      unknown: all.find((part) => part.unknown)?.unknown,
      choices: anyOf(all.map((part) => part.choices)),
      outputs,
      tests: anyOf(all.map((part) => part.tests)),
      text: { low: joined((part) => part.text.low), high: joined((part) => part.text.high) },
      sources: [...this.sources.values()].map(({ source }) => source),
      areNarrow: !hasWildWrite && all.every((part) => part.areNarrow),
      areComplete: all.every((part) => part.areComplete),
      clearWritten: outputs.map((output) => (output.footprints.length > 0 ? output.clearWritten : undefined)),
    };
  }

  private readonly numberOf = (source: ErrorSource): number => {
    const key = JSON.stringify(source);
    const known = this.sources.get(key) ?? { source, number: this.sources.size + 1 };
    this.sources.set(key, known);
    return known.number;
  };
}

function anyOf<Flags extends Record<string, boolean>>(all: readonly Flags[]): Flags {
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, all.some((flags) => flags[key])])) as Flags;
}
