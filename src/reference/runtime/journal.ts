// Undoes what generated code has done to shared memory, when it bails out.
import type { Allocation } from "./allocation.js";

/** Thrown by generated code that meets what only the closures handle. It is no Error, since a stack is slow to take. */
export const BAILOUT = Symbol("bailout");

/** Beyond this many saved numbers, the closures run the work-group, and need no journal. */
const MOST_NUMBERS = 1 << 25;
const MOST_ACTIONS = 1 << 20;

/** The changes to global memory since the last `commit`. Private and local memory start afresh in a rerun. */
export class Journal {
  /** The blocks that have been passed as `restrict` parameters. */
  readonly restricted = new Set<Allocation>();
  /** Set for the rest of the launch once a read that was not recorded has led to a bailout. */
  recordsAllReads = false;
  /** Each change has a target, and numbers: what was there, and then its place and its length. */
  private readonly targets: (Allocation | Int32Array)[] = [];
  private count = 0;
  private numbers = new Int32Array(1 << 12);
  private end = 0;
  private readonly actions: (() => void)[] = [];

  /** Lets go of the blocks of the run before. */
  startRun(): void {
    this.restricted.clear();
    this.targets.length = 0;
    this.commit();
  }

  /** It saves the value and the state of each word, or of each byte if the size is no multiple of 4. */
  beforeChange(block: Allocation, offset: number, size: number): void {
    if (block.restrictedCalls > 0) throw BAILOUT;
    if (block.space !== "global") return;
    const { view, shadow } = block;
    const step = (size & 3) === 0 ? 4 : 1;
    let to = this.add(block, offset, size, step === 4 ? size >> 1 : 2 * size);
    const { numbers } = this;
    for (let at = offset; at < offset + size; at += step, to += 2) {
      numbers[to] = step === 4 ? view.getInt32(at, true) : view.getUint8(at);
      numbers[to + 1] = shadow === undefined ? 0 : step === 4 ? block.shadowView().getInt32(at, true) : shadow[at];
    }
  }

  /** For some cells in a record of accesses. */
  beforeStamps(plane: Int32Array, start: number, end: number): void {
    let to = this.add(plane, start, end - start, end - start);
    const { numbers } = this;
    for (let at = start; at < end; at++) numbers[to++] = plane[at];
  }

  onUndo(action: () => void): void {
    if (this.actions.push(action) > MOST_ACTIONS) throw BAILOUT;
  }

  commit(): void {
    this.count = this.end = 0;
    if (this.actions.length > 0) this.actions.length = 0;
  }

  undo(): void {
    const { numbers } = this;
    for (let entry = this.count - 1, end = this.end; entry >= 0; entry--) {
      const target = this.targets[entry];
      const [start, length] = [numbers[end - 2], numbers[end - 1]];
      const saved = target instanceof Int32Array ? length : (length & 3) === 0 ? length >> 1 : 2 * length;
      end -= saved + 2;
      if (target instanceof Int32Array) target.set(numbers.subarray(end, end + saved), start);
      else restore(target, start, length, numbers.subarray(end, end + saved));
    }
    for (const action of this.actions.reverse()) action();
    for (const block of this.restricted) block.restrictedCalls = 0;
    this.commit();
  }

  /** Gives where to put the `saved` numbers. */
  private add(target: Allocation | Int32Array, start: number, length: number, saved: number): number {
    const { end } = this;
    if (end + saved + 2 > this.numbers.length) this.grow(end + saved + 2);
    this.numbers[end + saved] = start;
    this.numbers[end + saved + 1] = length;
    this.end = end + saved + 2;
    this.targets[this.count++] = target;
    return end;
  }

  private grow(length: number): void {
    if (length > MOST_NUMBERS) throw BAILOUT;
    const larger = new Int32Array(2 * length);
    larger.set(this.numbers);
    this.numbers = larger;
  }
}

function restore(block: Allocation, start: number, length: number, saved: Int32Array): void {
  for (let at = start, from = 0; from < saved.length; from += 2) {
    if ((length & 3) !== 0) {
      block.bytes[at] = saved[from];
      block.setShadow(at++, 1, saved[from + 1]);
      continue;
    }
    block.view.setInt32(at, saved[from], true);
    if (block.shadow) block.shadowView().setInt32(at, saved[from + 1], true);
    at += 4;
  }
}
