// Undoes what generated code has done to shared memory, when it bails out.
import type { Allocation } from "./allocation.js";

/** Thrown by generated code that meets what only the closures handle. It is no Error, since a stack is slow to take. */
export const BAILOUT = Symbol("bailout");

/** Beyond this many entries, the closures run the work-group, and need no journal. */
const MOST_ENTRIES = 1 << 24;

/** The changes to global memory since the last `commit`. Private and local memory start afresh in a rerun. */
export class Journal {
  /** The blocks that have been passed as `restrict` parameters. */
  readonly restricted = new Set<Allocation>();
  /** Each change has a target, and three numbers: a place in it, and the two values that were there. */
  private readonly targets: (Allocation | Int32Array)[] = [];
  private numbers = new Int32Array(3 << 10);
  private count = 0;
  private readonly actions: (() => void)[] = [];

  /** `launch` is what the runs of a launch have learnt. */
  constructor(readonly launch: { recordsAllReads: boolean }) {}

  beforeChange(block: Allocation, offset: number, size: number): void {
    if (block.restrictedCalls > 0) throw BAILOUT;
    if (block.space !== "global") return;
    const { view, shadow } = block;
    let at = offset;
    for (; at + 4 <= offset + size; at += 4)
      this.add(block, at, view.getInt32(at, true), shadow ? block.shadowView().getInt32(at, true) : 0);
    // The place of a single byte is negative.
    for (; at < offset + size; at++) this.add(block, ~at, view.getUint8(at), shadow ? shadow[at] : 0);
  }

  /** For the stamp and the site of one cell in a record of accesses. */
  beforeStamp(plane: Int32Array, cell: number): void {
    this.add(plane, cell, plane[cell], plane[cell + 1]);
  }

  onUndo(action: () => void): void {
    if (this.actions.push(action) > MOST_ENTRIES / 16) throw BAILOUT;
  }

  commit(): void {
    this.count = 0;
    if (this.actions.length > 0) this.actions.length = 0;
  }

  undo(): void {
    for (let entry = this.count - 1; entry >= 0; entry--) {
      const target = this.targets[entry];
      const [at, first, second] = this.numbers.subarray(3 * entry, 3 * entry + 3);
      if (target instanceof Int32Array) target.set([first, second], at);
      else if (at < 0) {
        target.bytes[~at] = first;
        target.setShadow(~at, 1, second);
      } else {
        target.view.setInt32(at, first, true);
        if (target.shadow) target.shadowView().setInt32(at, second, true);
      }
    }
    for (const action of this.actions.reverse()) action();
    for (const block of this.restricted) block.restrictedCalls = 0;
    this.commit();
  }

  private add(target: Allocation | Int32Array, at: number, first: number, second: number): void {
    const start = 3 * this.count;
    if (start === this.numbers.length) this.grow();
    const { numbers } = this;
    numbers[start] = at;
    numbers[start + 1] = first;
    numbers[start + 2] = second;
    this.targets[this.count++] = target;
  }

  private grow(): void {
    if (this.count >= MOST_ENTRIES) throw BAILOUT;
    const larger = new Int32Array(2 * this.numbers.length);
    larger.set(this.numbers);
    this.numbers = larger;
  }
}
