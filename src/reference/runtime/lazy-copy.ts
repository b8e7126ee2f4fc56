import { PAGE_BITS, PAGE_BYTES } from "./page-table.js";

/** A copy of a buffer that gets each page when it is first accessed, since a part of a launch accesses few. */
export class LazyCopy {
  readonly bytes: Uint8Array;
  private readonly isCopied: Uint8Array;

  constructor(private readonly original: Uint8Array) {
    this.bytes = new Uint8Array(original.length);
    this.isCopied = new Uint8Array((original.length >>> PAGE_BITS) + 1);
  }

  /** Until this is called for them, bytes may hold anything. */
  prepare(offset: number, size: number): void {
    const last = (offset + size - 1) >>> PAGE_BITS;
    for (let page = offset >>> PAGE_BITS; page <= last && size > 0; page++)
      if (this.isCopied[page] === 0) this.copy(page);
  }

  /** Drops all changes. */
  reset(): void {
    this.isCopied.fill(0);
  }

  private copy(page: number): void {
    const start = page * PAGE_BYTES;
    this.bytes.set(this.original.subarray(start, start + PAGE_BYTES), start);
    this.isCopied[page] = 1;
  }
}
