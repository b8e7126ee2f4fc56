import { eachRange, type Ranges } from "../ranges.js";
import { type Allocation, SHADOW } from "../runtime/allocation.js";
import { LazyCopy } from "../runtime/lazy-copy.js";
import { Restart } from "../runtime/run.js";

/** What the parts on one thread use in turn for one output. To allocate a large buffer's anew takes longer than a part. */
export class OutputMemory {
  private copy?: LazyCopy;
  private shadow?: Uint8Array;

  lendTo(block: Allocation): void {
    const { copy } = this;
    block.shadow = this.shadow;
    this.shadow = undefined;
    if (copy) {
      copy.reset();
      block.lazyCopy = copy;
      block.own(copy.bytes);
    } else if (block.accesses) {
      // Many a buffer that may be written never is. The part starts again, since it has not prepared what it has read.
      block.beforeCopy = () => {
        this.copy = new LazyCopy(block.bytes);
        throw new Restart();
      };
    }
  }

  /** Takes the shadow back from a part that has ended well. */
  restore({ startsUnset }: Allocation, shadow: Uint8Array | undefined, changed: Ranges): void {
    eachRange(changed, (start, end) => shadow?.fill(startsUnset ? SHADOW.unset : SHADOW.known, start, end));
    this.shadow = shadow;
  }
}
