/** Lends the memory of pages to one run after another, since new memory costs page faults. */
export class PagePool {
  private readonly freeBySize = new Map<number, ArrayBuffer[]>();
  private readonly lent: ArrayBuffer[] = [];

  /** It holds zeros. */
  take(bytes: number): ArrayBuffer {
    const used = this.freeBySize.get(bytes)?.pop();
    if (used) new Uint8Array(used).fill(0);
    const memory = used ?? new ArrayBuffer(bytes);
    this.lent.push(memory);
    return memory;
  }

  /** The run that took the pages must have ended. */
  takeBackAll(): void {
    for (const memory of this.lent.splice(0)) {
      const free = this.freeBySize.get(memory.byteLength) ?? [];
      this.freeBySize.set(memory.byteLength, free);
      free.push(memory);
    }
  }
}
