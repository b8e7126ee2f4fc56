import { eachRange, type Ranges } from "../ranges.js";
import { type Allocation, SHADOW } from "../runtime/allocation.js";
import { LazyCopy } from "../runtime/lazy-copy.js";
import { PagePool } from "../runtime/page-pool.js";
import type { Run } from "../runtime/run.js";

/** What the parts on one thread use in turn for one output. To allocate a large buffer's anew takes longer than a part. */
export class OutputMemory {
  private copy?: LazyCopy;
  private shadow?: Uint8Array;
  private readonly pages = new PagePool();

  lendTo(block: Allocation, run: Run): void {
    this.pages.takeBackAll();
    block.pagePool = this.pages;
    block.shadow = this.shadow;
    // A part that does not end well leaves changes in it that nothing lists.
    this.shadow = undefined;
    const { accesses } = block;
    if (this.copy) this.lendCopy(block);
    else if (accesses)
      // Many a buffer that may be written never is. A struct that was read before may yet be copied from its place.
      block.copyLazily = () => {
        const copy = this.lendCopy(block);
        eachRange(run.skipsRaces ? [0, block.size] : accesses.rangesOf("read"), (start, end) =>
          copy.prepare(start, end - start),
        );
      };
  }

  /** Takes the shadow back from a part that has ended well. */
  restore({ startsUnset }: Allocation, shadow: Uint8Array | undefined, changed: Ranges): void {
    eachRange(changed, (start, end) => shadow?.fill(startsUnset ? SHADOW.unset : SHADOW.known, start, end));
    this.shadow = shadow;
  }

  private lendCopy(block: Allocation): LazyCopy {
    this.copy ??= new LazyCopy(block.bytes);
    this.copy.reset();
    block.lazyCopy = this.copy;
    block.setBytes(this.copy.bytes);
    return this.copy;
  }
}
