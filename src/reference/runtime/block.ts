import { viewOf } from "../../language/lanes.js";
import type { Type } from "../../language/types.js";
import { Unchecked } from "./faults.js";
import type { Accesses } from "./races.js";
import type { Restriction } from "./restrict.js";
import { type Cause, FREE, type Freedom, graver, Pointer, UNSET } from "./values.js";

/** What is known of one byte. Marks from `FIRST_FREEDOM` on name a freedom. */
export const MARK = { known: 0, unset: 1, nan: 2, pointer: 3, fault: 4 } as const;
const FIRST_FREEDOM = 5;
const FREE_CAUSES = Object.values(FREE);
const MAX_VARIABLE_BYTES = 1 << 28;

export interface BlockOptions {
  readonly name: string;
  readonly space: "private" | "local" | "global" | "constant";
  readonly size: number;
  /** A made-up address, aligned no better than the language promises. */
  readonly address: number;
  readonly alignment: number;
  /** The declared type. Memory from the host has none. */
  readonly type?: Type;
  /** The host's bytes, which are copied before the first write. Without them the block starts unset. */
  readonly data?: Uint8Array;
}

/** One object in memory: a variable, a buffer, an image or a string. */
export class Block {
  readonly name: string;
  readonly space: BlockOptions["space"];
  readonly size: number;
  readonly address: number;
  readonly alignment: number;
  readonly type: Type | undefined;
  bytes: Uint8Array;
  view: DataView;
  /** Absent while every byte is known. */
  marks: Uint8Array | undefined;
  borrowed: boolean;
  readOnly = false;
  /** The host reads it back. */
  output = false;
  /** Counts the ends of the variable's scope. */
  life = 0;
  /** Set once something may have been written anywhere in it. */
  spoiled: Cause | undefined = undefined;
  accesses: Accesses | undefined = undefined;
  restrictions: Restriction[] | undefined = undefined;
  private causes: Map<number, Cause> | undefined = undefined;
  private pointers: Map<number, Pointer> | undefined = undefined;
  private whole: Pointer | undefined = undefined;

  constructor({ name, space, size, address, alignment, type, data }: BlockOptions) {
    if (!data && size > MAX_VARIABLE_BYTES) throw new Unchecked("unsupported", `${name} takes more than 256 MB`);
    this.name = name;
    this.space = space;
    this.size = size;
    this.address = address;
    this.alignment = alignment;
    this.type = type;
    this.bytes = data ?? new Uint8Array(size);
    this.view = viewOf(this.bytes);
    this.marks = data ? undefined : new Uint8Array(size).fill(MARK.unset);
    this.borrowed = data !== undefined;
  }

  get pointer(): Pointer {
    this.whole ??= new Pointer(this, 0, 0, this.size, this.life);
    return this.whole;
  }

  own(): void {
    this.bytes = new Uint8Array(this.bytes);
    this.view = viewOf(this.bytes);
    this.borrowed = false;
  }

  unset(): void {
    this.mark(0, this.size, MARK.unset);
    this.spoiled = undefined;
    this.readOnly = false;
  }

  zero(): void {
    this.unset();
    this.bytes.fill(0);
    this.mark(0, this.size, MARK.known);
  }

  endLife(): void {
    this.life++;
    this.whole = undefined;
    this.unset();
  }

  mark(offset: number, size: number, mark: number): void {
    if (mark === MARK.known && !this.marks) return;
    this.marks ??= new Uint8Array(this.size);
    const { marks } = this;
    if (size > 32) marks.fill(mark, offset, offset + size);
    else for (let i = 0; i < size; i++) marks[offset + i] = mark;
  }

  markCause(offset: number, size: number, cause: Cause): void {
    if (cause.fault) {
      this.causes ??= new Map();
      for (let i = 0; i < size; i++) this.causes.set(offset + i, cause);
      this.mark(offset, size, MARK.fault);
    } else {
      this.mark(offset, size, cause.freedom ? FIRST_FREEDOM + FREE_CAUSES.indexOf(FREE[cause.freedom]) : MARK.unset);
    }
  }

  markPointer(offset: number, size: number, pointer: Pointer): void {
    this.pointers ??= new Map();
    this.pointers.set(offset, pointer);
    this.mark(offset, size, MARK.pointer);
  }

  /** Whether each of these bytes has this mark. */
  has(offset: number, size: number, mark: number): boolean {
    const { marks } = this;
    if (!marks) return mark === MARK.known;
    for (let i = 0; i < size; i++) if (marks[offset + i] !== mark) return false;
    return true;
  }

  isKnown(offset: number, size: number): boolean {
    return this.spoiled === undefined && this.has(offset, size, MARK.known);
  }

  /** Whether a byte is unset where the mask, laid over the block at `offset`, is nonzero. */
  isUnsetUnder(mask: Uint8Array, offset: number): boolean {
    return mask.some((covers, at) => covers !== 0 && this.marks?.[offset + at] === MARK.unset);
  }

  pointerAt(offset: number): Pointer | undefined {
    return this.marks?.[offset] === MARK.pointer ? this.pointers?.get(offset) : undefined;
  }

  /** The gravest cause among these bytes. `ofPointer` gives that of a byte of a stored pointer. */
  causeAt(offset: number, size: number, ofPointer: (pointer: Pointer) => Cause | undefined): Cause | undefined {
    let cause = this.spoiled;
    for (let at = offset; this.marks && at < offset + size; at++) {
      const mark = this.marks[at];
      if (mark === MARK.pointer) cause = graver(cause, ofPointer(this.pointerAround(at)));
      else if (mark === MARK.fault) cause = graver(cause, this.causes?.get(at));
      else if (mark === MARK.unset) cause = graver(cause, this.spoiled ?? UNSET);
      else if (mark === MARK.nan) cause = graver(cause, FREE.nanBits);
      else if (mark !== MARK.known) cause = graver(cause, FREE_CAUSES[mark - FIRST_FREEDOM]);
    }
    return cause;
  }

  private pointerAround(offset: number): Pointer {
    for (let at = offset; at > offset - 8; at--) {
      const pointer = this.pointerAt(at);
      if (pointer) return pointer;
    }
    return NOWHERE.pointer;
  }

  /** Copies bytes with all that is known of them. */
  copyFrom(source: Block, from: number, to: number, size: number): void {
    if (size > 64) this.bytes.set(source.bytes.subarray(from, from + size), to);
    else for (let i = 0; i < size; i++) this.bytes[to + i] = source.bytes[from + i];
    if (source.spoiled) this.markCause(to, size, source.spoiled);
    else if (source.has(from, size, MARK.known)) this.mark(to, size, MARK.known);
    else if (source.causes || source.pointers) for (let i = 0; i < size; i++) this.copyMark(source, from + i, to + i);
    else {
      this.marks ??= new Uint8Array(this.size);
      this.marks.set(source.marks?.subarray(from, from + size) ?? [], to);
    }
  }

  private copyMark(source: Block, from: number, to: number): void {
    const mark = source.marks?.[from] ?? MARK.known;
    const pointer = mark === MARK.pointer && source.pointers?.get(from);
    if (pointer) this.markPointer(to, 1, pointer);
    else if (mark === MARK.fault) this.markCause(to, 1, source.causes?.get(from) ?? UNSET);
    else this.mark(to, 1, mark);
  }

  /** Nonzero at each byte that may hold anything, or undefined if none may. Adds the reasons to `freedoms`. */
  freeBytes(freedoms: Set<Freedom>): Uint8Array | undefined {
    if (this.spoiled?.freedom) freedoms.add(this.spoiled.freedom);
    if (this.spoiled) return new Uint8Array(this.size).fill(1);
    const { marks } = this;
    let any = false;
    for (let at = 0; marks && at < marks.length; at++) {
      const mark = marks[at];
      if (mark === MARK.known) continue;
      const freedom = mark >= FIRST_FREEDOM && FREE_CAUSES[mark - FIRST_FREEDOM].freedom;
      if (freedom) freedoms.add(freedom);
      marks[at] = mark === MARK.nan ? 0 : 1;
      any ||= mark !== MARK.nan;
    }
    return any ? marks : undefined;
  }
}

/** What a null pointer points into. */
export const NOWHERE = new Block({ name: "null", space: "private", size: 0, address: 0, alignment: 2 ** 30 });
