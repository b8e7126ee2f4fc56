import type { Ranges } from "../ranges.js";

/** A set of a buffer's bytes, with a bit for each. */
export class ByteSet {
  private readonly words: Int32Array;

  constructor(size: number) {
    this.words = new Int32Array(Math.ceil(size / 32));
  }

  add(ranges: Ranges): this {
    for (let at = 0; at < ranges.length; at += 2) {
      const [start, last] = [ranges[at], ranges[at + 1] - 1];
      for (let word = start >>> 5; word <= last >>> 5; word++) this.words[word] |= bitsOf(word, start, last);
    }
    return this;
  }

  intersects(ranges: Ranges): boolean {
    for (let at = 0; at < ranges.length; at += 2) {
      const [start, last] = [ranges[at], ranges[at + 1] - 1];
      for (let word = start >>> 5; word <= last >>> 5; word++)
        if (this.words[word] & bitsOf(word, start, last)) return true;
    }
    return false;
  }
}

function bitsOf(word: number, start: number, last: number): number {
  return (word === start >>> 5 ? -1 << start : -1) & (word === last >>> 5 ? -1 >>> ~last : -1);
}
