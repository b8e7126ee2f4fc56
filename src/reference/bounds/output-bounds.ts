// The bounds of what a run leaves in a buffer.
import { LANES, viewOf } from "../../ir/lanes.js";
import { SCALARS } from "../../ir/types.js";
import { eachRange, pack, type Ranges } from "../ranges.js";
import type { BufferBounds } from "../result.js";
import { type Allocation, INTERVAL_WORD, SHADOW } from "../runtime/allocation.js";
import type { Cause } from "../runtime/values.js";
import { typeCode } from "../stored-types.js";
import type { SiteSource } from "./causes.js";
import { isNarrow, SMALL_ERROR } from "./inexact.js";
import { clearWritten, type OutputWrites } from "./output-writes.js";
import type { StoredIntervals } from "./stored-intervals.js";

const FLOAT_CODE = typeCode("float");
const CHUNK_BYTES = 4096;

export interface OutputBounds {
  readonly bounds: BufferBounds;
  readonly stored: Uint8Array | undefined;
  /** Samples could add nothing. */
  readonly areNarrow: boolean;
  readonly areComplete: boolean;
}

/** Undefined if every byte is exact. The arrays hold only `ranges`. `sources` numbers those of error from 1. */
export function boundsOf(
  block: Allocation,
  writes: OutputWrites,
  sources: Map<SiteSource, number>,
  ranges: Ranges = [0, block.size],
): OutputBounds | undefined {
  const wildWrite = writes.wildWriteOf(block);
  return isKnownIn(block, ranges) && !wildWrite ? undefined : new BoundsBuilder(block, wildWrite, sources, ranges);
}

function isKnownIn(block: Allocation, ranges: Ranges): boolean {
  let isKnown = block.wholeTaint === undefined;
  eachRange(ranges, (start, end) => {
    isKnown &&= block.isKnown(start, end - start);
  });
  return isKnown;
}

/** In its methods, `at` is an offset in the block, and `to` is its place in the arrays. */
class BoundsBuilder implements OutputBounds {
  readonly bounds: BufferBounds;
  stored: Uint8Array | undefined;
  areNarrow = true;
  areComplete: boolean;
  private readonly low: DataView;
  private readonly high: DataView;
  /** The bytes that a wild write may have changed. */
  private readonly isExposed: Uint8Array | undefined;
  /** The shadow, if it alone says what has a bound. */
  private readonly states: DataView | undefined;

  constructor(
    private readonly block: Allocation,
    private readonly wildWrite: Cause | undefined,
    private readonly sources: Map<SiteSource, number>,
    ranges: Ranges,
  ) {
    const [low, high] = [pack(block.bytes, ranges), pack(block.bytes, ranges)];
    this.bounds = { low, high, unbounded: new Uint8Array(low.length), source: new Uint16Array(low.length) };
    this.stored = block.stored && pack(block.stored, ranges);
    this.areComplete = !wildWrite;
    this.low = viewOf(low);
    this.high = viewOf(high);
    this.isExposed = wildWrite && clearWritten(block, new Uint8Array(block.size).fill(1));
    this.states = block.wholeTaint || wildWrite ? undefined : block.shadow && viewOf(block.shadow);
    let to = 0;
    eachRange(ranges, (start, end) => {
      for (let at = start; at < end; ) at = this.addChunk(at, end, to - start);
      to += end - start;
    });
  }

  /** Gives where it has stopped. With many short calls V8 optimizes it once, and not in each part of a launch. */
  private addChunk(start: number, end: number, shift: number): number {
    const { states } = this;
    const { intervals } = this.block;
    let at = start;
    for (const last = Math.min(end, start + CHUNK_BYTES); at < last; ) {
      const word = states !== undefined && at + 4 <= end ? states.getInt32(at, true) : -1;
      if (word === SHADOW.known) at += 4;
      else if (states !== undefined && states.getUint8(at) === SHADOW.known) at++;
      else if (intervals !== undefined && word === INTERVAL_WORD) at += this.addInterval(intervals, at, at + shift);
      else at += this.addValue(at, at + shift);
    }
    return at;
  }

  /** The same as `addValue`, without making an object of the value. */
  private addInterval(intervals: StoredIntervals, at: number, to: number): number {
    const slot = intervals.read(at, this.block.view.getFloat32(at, true));
    const { low, high } = slot;
    this.low.setFloat32(to, low, true);
    this.high.setFloat32(to, high, true);
    this.describe(to, 4, FLOAT_CODE, Object.is(low, high) ? 0 : this.numberOf(intervals.causeOf(slot)));
    this.areNarrow &&= high - low <= SMALL_ERROR * Math.abs(slot.value);
    return 4;
  }

  /** Gives how many bytes it has added. */
  private addValue(at: number, to: number): number {
    const { block, bounds } = this;
    const wildWrite = this.isExposed?.[at] ? this.wildWrite : undefined;
    const inexact = block.wholeTaint ? undefined : block.inexactAt(at);
    if (!inexact) {
      if (wildWrite || !block.isKnown(at, 1)) this.addUnknownByte(at, to, wildWrite);
      return 1;
    }
    const { cell, element } = inexact;
    const { bytes } = SCALARS[element];
    LANES[element].write(this.low, to, cell.low);
    LANES[element].write(this.high, to, cell.high);
    this.describe(to, bytes, typeCode(element), cell.isExact ? 0 : this.numberOf(cell.cause));
    if (wildWrite) bounds.unbounded.fill(1, to, to + bytes);
    this.areNarrow &&= !wildWrite && isNarrow(cell);
    return bytes;
  }

  private addUnknownByte(at: number, to: number, wildWrite: Cause | undefined): void {
    const { block, bounds } = this;
    const cause = (block.has(at, 1, SHADOW.nan) ? block.wholeTaint : block.causeAt(at, 1)) ?? wildWrite;
    this.areComplete &&= !cause;
    if (!cause?.reason) return;
    bounds.unbounded[to] = 1;
    bounds.source[to] = this.numberOf(cause);
    this.areNarrow &&= cause.source === undefined;
  }

  private describe(to: number, bytes: number, code: number, source: number): void {
    this.stored ??= new Uint8Array(this.low.byteLength);
    const { stored, bounds } = this;
    for (let byte = to; byte < to + bytes; byte++) {
      stored[byte] = code;
      bounds.source[byte] = source;
    }
  }

  private numberOf({ source }: Cause): number {
    const { sources } = this;
    if (source && !sources.has(source)) sources.set(source, sources.size + 1);
    return (source && sources.get(source)) ?? 0;
  }
}
