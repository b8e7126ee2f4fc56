// The bounds of the `float`s that generated code has stored in a block.
import { floatUlp } from "../numerics/floats.js";
import type { Allocation } from "../runtime/allocation.js";
import { PAGE_BYTES, PageTable } from "../runtime/page-table.js";
import type { Cause } from "../runtime/values.js";
import type { Inexact } from "./inexact.js";
import { type BoundsRun, causeOfCode, inexactOf, move, Slot } from "./intervals.js";

const ROW_LENGTH = 5;
const ROUNDING_UP = 1 + 2 ** -23;

/**
 * Private and local memory keep a slot for each word. Global memory is large, so it keeps a row of numbers, in pages
 * that are allocated on first use. A row forgets which errors the value shares, and how much its product has lost.
 */
export class StoredIntervals {
  private readonly slots: (Slot | undefined)[] | undefined;
  private readonly pages: PageTable<Float32Array>;
  /** The rows of partial sums lie apart, since most runs have none. */
  private readonly sumPages: PageTable<Float32Array>;
  private readonly scratch = new Slot();
  /** Neighbours mostly have the same cause. */
  private last: { readonly cause: number; readonly product: number; readonly decoded: Cause } | undefined = undefined;

  constructor(
    readonly run: BoundsRun,
    private readonly block: Allocation,
  ) {
    const { size, space } = block;
    this.slots = space === "global" ? undefined : new Array(size >> 2).fill(undefined);
    this.pages = new PageTable(size);
    this.sumPages = new PageTable(size);
  }

  /** `value` is the one in memory. The slot must not be changed, and holds until the next call. */
  read(offset: number, value: number): Slot {
    return this.slots === undefined ? this.readRow(offset, value) : (this.slots[offset >> 2] as Slot);
  }

  write(offset: number, from: Slot): void {
    const { slots } = this;
    if (slots === undefined) this.writeRow(offset, from);
    else {
      slots[offset >> 2] ??= new Slot();
      move(slots[offset >> 2] as Slot, from);
    }
  }

  inexactAt(offset: number, value: number): Inexact {
    return inexactOf(this.run, this.read(offset, value));
  }

  causeOf({ cause, product }: Slot): Cause {
    if (this.last?.cause !== cause || this.last.product !== product)
      this.last = { cause, product, decoded: causeOfCode(this.run, cause, product) };
    return this.last.decoded;
  }

  private readRow(offset: number, value: number): Slot {
    const page = this.pages.at(offset) as Float32Array;
    const row = rowOf(offset);
    const to = this.scratch;
    to.value = value;
    to.low = page[row];
    to.high = page[row + 1];
    to.cause = page[row + 2] | 0;
    to.product = page[row + 3] | 0;
    to.fuseSite = page[row + 4] | 0;
    to.excess = to.terms = 0;
    const sums = this.sumPages.at(offset);
    if (sums !== undefined) {
      to.terms = sums[row] | 0;
      to.absoluteSum = sums[row + 1];
      to.sumsExactly = sums[row + 2] === 1;
    }
    if (to.fuseSite === 0) return to;
    to.fuseHigh = floatUlp(Math.max(-to.low, to.high)) / 2;
    to.fuseLow = -to.fuseHigh;
    return to;
  }

  private writeRow(offset: number, from: Slot): void {
    const page = this.pages.at(offset) ?? this.addPage(this.pages, offset);
    const row = rowOf(offset);
    page[row] = from.low;
    page[row + 1] = from.high;
    page[row + 2] = from.cause;
    page[row + 3] = from.product;
    page[row + 4] = from.fuseSite;
    const sums = this.sumPages.at(offset);
    if (sums !== undefined || from.terms !== 0) writeSum(sums ?? this.addPage(this.sumPages, offset), row, from);
  }

  private addPage(pages: PageTable<Float32Array>, offset: number): Float32Array {
    const rows = Math.min(PAGE_BYTES, this.block.size + 3) >> 2;
    return pages.add(offset, new Float32Array(this.block.newPage(rows * ROW_LENGTH * Float32Array.BYTES_PER_ELEMENT)));
  }
}

/** No number is rounded down. */
function writeSum(page: Float32Array, row: number, { terms, absoluteSum, sumsExactly }: Slot): void {
  page[row] = terms * ROUNDING_UP;
  page[row + 1] = Math.fround(absoluteSum) < absoluteSum ? absoluteSum * ROUNDING_UP : absoluteSum;
  page[row + 2] = Number(sumsExactly);
}

function rowOf(offset: number): number {
  return ((offset & (PAGE_BYTES - 1)) >> 2) * ROW_LENGTH;
}
