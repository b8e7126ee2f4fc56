// The bounds of what a run leaves in its buffers.

import { LANES, viewOf } from "../../ir/lanes.js";
import { SCALARS } from "../../ir/types.js";
import { eachRange, pack, type Ranges } from "../ranges.js";
import { type BufferBounds, MASK } from "../result.js";
import { type Allocation, INTERVAL_WORD, SHADOW } from "../runtime/allocation.js";
import type { Cause } from "../runtime/values.js";
import { typeCode } from "../stored-types.js";
import type { SiteSource } from "./causes.js";
import { isNarrow, SMALL_ERROR } from "./inexact.js";

const FLOAT_CODE = typeCode("float");

interface Writes {
  /** The offset and the size of each write of the present work-items. */
  recent: number[];
  /** Set if some work-item might have written elsewhere in the block. */
  wildWrite?: Cause;
}

/**
 * A work-item whose branch or index is open may write anywhere in a buffer. But it would race with any other that does
 * not share a barrier with it, so what those others wrote keeps its bound.
 */
export class OutputWrites {
  /** The printed text, with each inexact number at one end of its bound. */
  readonly text = { low: "", high: "" };
  private readonly blocks = new Map<Allocation, Writes>();

  noteText(format: (end: "low" | "high") => string): void {
    this.text.low += format("low");
    this.text.high += format("high");
  }

  note(block: Allocation, offset: number, size: number): void {
    this.of(block).recent.push(offset, size);
  }

  /** Call it when work-items have ended that share no barrier with those to come. */
  confine(outputs: readonly Allocation[]): void {
    for (const block of outputs) {
      const cause = block.wholeTaint;
      const writes = cause?.source ? this.of(block) : this.blocks.get(block);
      if (!writes) continue;
      if (cause?.source) {
        const { recent } = writes;
        for (let at = 0; at < recent.length; at += 2) block.setCause(recent[at], recent[at + 1], cause);
        // Nothing writes to a block that is not checked for races.
        if (block.accesses) writes.wildWrite ??= cause;
        block.wholeTaint = undefined;
      }
      writes.recent = [];
    }
  }

  /** Why the bytes that no plain store alone has changed have no bound. */
  wildWriteOf(block: Allocation): Cause | undefined {
    return this.blocks.get(block)?.wildWrite;
  }

  private of(block: Allocation): Writes {
    const writes = this.blocks.get(block) ?? { recent: [] };
    this.blocks.set(block, writes);
    return writes;
  }
}

/** Numbers the sources of error from 1, in the order of their first use. */
function numberOf({ source }: Cause, numbers: Map<SiteSource, number>): number {
  if (source && !numbers.has(source)) numbers.set(source, numbers.size + 1);
  return (source && numbers.get(source)) ?? 0;
}

function isKnownIn(block: Allocation, ranges: Ranges): boolean {
  let isKnown = block.wholeTaint === undefined;
  eachRange(ranges, (start, end) => {
    isKnown &&= block.isKnown(start, end - start);
  });
  return isKnown;
}

/** Undefined if every byte is exact. `areNarrow` says that samples could add nothing. The arrays hold only `ranges`. */
export function boundsOf(
  block: Allocation,
  writes: OutputWrites,
  sources: Map<SiteSource, number>,
  ranges: Ranges = [0, block.size],
) {
  const anyWildWrite = writes.wildWriteOf(block);
  if (isKnownIn(block, ranges) && !anyWildWrite) return undefined;
  const isExposed = anyWildWrite && clearWritten(block, new Uint8Array(block.size).fill(1));
  let stored = block.stored && pack(block.stored, ranges);
  const [low, high] = [pack(block.bytes, ranges), pack(block.bytes, ranges)];
  const bounds: BufferBounds = {
    low,
    high,
    unbounded: new Uint8Array(low.length),
    source: new Uint16Array(low.length),
  };
  const [lowView, highView] = [viewOf(low), viewOf(high)];
  const intervals = block.wholeTaint || anyWildWrite ? undefined : block.intervals;
  const shadow = block.wholeTaint || anyWildWrite ? undefined : block.shadow;
  const states = shadow && viewOf(shadow);
  let [areNarrow, areComplete, done] = [true, !anyWildWrite, 0];
  eachRange(ranges, (start, end) => {
    let to = done;
    done += end - start;
    for (let at = start; at < end; at++, to++) {
      const word = states !== undefined && at + 4 <= end ? states.getInt32(at, true) : -1;
      if (word === SHADOW.known) {
        at += 3;
        to += 3;
        continue;
      }
      if (shadow !== undefined && shadow[at] === SHADOW.known) continue;
      if (intervals !== undefined && word === INTERVAL_WORD) {
        // The same as for any inexact value below, without making an object of it.
        const slot = intervals.read(at, block.view.getFloat32(at, true));
        const { low: least, high: most } = slot;
        lowView.setFloat32(to, least, true);
        highView.setFloat32(to, most, true);
        const source = Object.is(least, most) ? 0 : numberOf(intervals.causeOf(slot), sources);
        stored ??= new Uint8Array(low.length);
        for (let byte = to; byte < to + 4; byte++) {
          stored[byte] = FLOAT_CODE;
          bounds.source[byte] = source;
        }
        areNarrow &&= most - least <= SMALL_ERROR * Math.abs(slot.value);
        at += 3;
        to += 3;
        continue;
      }
      const wildWrite = isExposed?.[at] ? anyWildWrite : undefined;
      const inexact = block.wholeTaint ? undefined : block.inexactAt(at);
      if (inexact) {
        const { cell, element } = inexact;
        const { bytes } = SCALARS[element];
        LANES[element].write(lowView, to, cell.low);
        LANES[element].write(highView, to, cell.high);
        const [code, source] = [typeCode(element), cell.isExact ? 0 : numberOf(cell.cause, sources)];
        stored ??= new Uint8Array(low.length);
        for (let byte = to; byte < to + bytes; byte++) {
          stored[byte] = code;
          bounds.source[byte] = source;
          if (wildWrite) bounds.unbounded[byte] = 1;
        }
        areNarrow &&= !wildWrite && isNarrow(cell);
        at += bytes - 1;
        to += bytes - 1;
      } else if (wildWrite || block.wholeTaint || !block.has(at, 1, SHADOW.known)) {
        const cause = (block.has(at, 1, SHADOW.nan) ? block.wholeTaint : block.causeAt(at, 1)) ?? wildWrite;
        areComplete &&= !cause;
        if (!cause?.reason) continue;
        bounds.unbounded[to] = 1;
        bounds.source[to] = numberOf(cause, sources);
        areNarrow &&= cause.source === undefined;
      }
    }
  });
  return { bounds, stored, areNarrow, areComplete };
}

/** Gives the mask, with zeros where a plain store was the only change. */
export function clearWritten({ accesses }: Allocation, mask: Uint8Array): Uint8Array {
  eachRange(accesses?.rangesOf("write") ?? [], (start, end) => mask.fill(0, start, end));
  eachRange(accesses?.rangesOf("atomic-write") ?? [], (start, end) => mask.fill(MASK.anything, start, end));
  return mask;
}
