// What the work-items of a bounds run have written.

import { eachRange } from "../ranges.js";
import { MASK } from "../result.js";
import type { Allocation } from "../runtime/allocation.js";
import type { Cause } from "../runtime/values.js";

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

/** Gives the mask, with zeros where a plain store was the only change. */
export function clearWritten({ accesses }: Allocation, mask: Uint8Array): Uint8Array {
  eachRange(accesses?.rangesOf("write") ?? [], (start, end) => mask.fill(0, start, end));
  eachRange(accesses?.rangesOf("atomic-write") ?? [], (start, end) => mask.fill(MASK.anything, start, end));
  return mask;
}
