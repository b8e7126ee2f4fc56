import { copyBytes } from "../../copy-bytes.js";
import { viewOf } from "../../ir/lanes.js";
import { SCALARS, type ScalarName, type Type } from "../../ir/types.js";
import type { Inexact } from "../bounds/inexact.js";
import type { BoundsRun } from "../bounds/intervals.js";
import { StoredIntervals } from "../bounds/stored-intervals.js";
import type { EvaluationRules } from "../language-runtime.js";
import { MASK } from "../result.js";
import { typeCode, typeOfCode } from "../stored-types.js";
import { Unchecked } from "./faults.js";
import type { LazyCopy } from "./lazy-copy.js";
import type { PagePool } from "./page-pool.js";
import type { Accesses } from "./races.js";
import type { Restriction } from "./restrict.js";
import { type Cause, causeOf, FatPointer, join, TAINT, type TaintReason, UNSET } from "./values.js";

/**
 * The state of one byte. States from `FIRST_REASON` on name a TaintReason. The first byte of an inexact value has
 * `INEXACT` plus the code of its type, and the others have `INEXACT` itself.
 */
export const SHADOW = { known: 0, unset: 1, nan: 2, pointer: 3, cause: 4 } as const;
const FIRST_REASON = 5;
const INEXACT = 64;
/** The first byte of a `float` whose bound is in `intervals`, and all four as a word. */
const INTERVAL = 96;
export const INTERVAL_WORD = INTERVAL + INEXACT * 0x01010100;
const REASONS = Object.keys(TAINT) as TaintReason[];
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

export type Words = Readonly<Record<"values" | "states", Int32Array>>;

/** One object in memory: a variable, a buffer, an image or a string. */
export class Allocation {
  readonly name: string;
  readonly space: BlockOptions["space"];
  readonly size: number;
  readonly address: number;
  readonly alignment: number;
  readonly type: Type | undefined;
  bytes: Uint8Array;
  view: DataView;
  /** Absent while every byte is known. */
  shadow: Uint8Array | undefined;
  borrowed: boolean;
  /** If present, it has the bytes, and each access must prepare them first. */
  lazyCopy: LazyCopy | undefined = undefined;
  /** If present, it is called in place of copying all the borrowed bytes. */
  copyLazily: (() => void) | undefined = undefined;
  /** If present, the records of its accesses and its bounds take their pages from it. */
  pagePool: PagePool | undefined = undefined;
  /** The host's bytes count as unset. */
  startsUnset = false;
  readOnly = false;
  writeOnly = false;
  /** The host reads it back. */
  output = false;
  /** Counts the ends of the variable's scope. */
  generation = 0;
  /** Set once something may have been written anywhere in it. */
  wholeTaint: Cause | undefined = undefined;
  accesses: Accesses | undefined = undefined;
  restrictions: Restriction[] | undefined = undefined;
  /** For an output, the code of the type last stored in each byte. Absent while all are as its parameter says. */
  stored: Uint8Array | undefined = undefined;
  /** The bounds that generated code has stored. */
  intervals: StoredIntervals | undefined = undefined;
  /** How many calls in generated code have it as a `restrict` parameter. */
  restrictedCalls = 0;
  /** What `shadowView` has given. */
  shadowAsView: DataView | undefined = undefined;
  /** Its bytes and its shadow as words, if it is a private object of generated code. */
  words: Words | undefined = undefined;
  /** If present, it gets the start and the end of what is given a cause. An open branch gives one with no access. */
  causeRanges: number[] | undefined = undefined;
  private inexact: Map<number, Inexact> | undefined = undefined;
  private causes: Map<number, Cause> | undefined = undefined;
  private pointers: Map<number, FatPointer> | undefined = undefined;
  private whole: FatPointer | undefined = undefined;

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
    this.shadow = data ? undefined : new Uint8Array(size).fill(SHADOW.unset);
    this.borrowed = data !== undefined;
  }

  get pointer(): FatPointer {
    this.whole ??= new FatPointer(this, 0, 0, this.size, this.generation);
    return this.whole;
  }

  /** The shadow, to read or write several states at once. */
  shadowView(): DataView {
    return this.shadowAsView ?? this.viewShadow();
  }

  private viewShadow(): DataView {
    this.shadow ??= new Uint8Array(this.size);
    this.shadowAsView = viewOf(this.shadow);
    return this.shadowAsView;
  }

  copyOnWrite(): void {
    if (this.copyLazily) this.copyLazily();
    else this.setBytes(copyBytes(this.bytes));
  }

  prepareWrite(offset: number, size: number): void {
    if (this.borrowed) this.copyOnWrite();
    this.lazyCopy?.prepare(offset, size);
  }

  setBytes(bytes: Uint8Array): void {
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.borrowed = false;
  }

  unset(): void {
    this.setShadow(0, this.size, SHADOW.unset);
    this.wholeTaint = undefined;
    this.readOnly = false;
  }

  /** What a variable without an initialiser starts as. */
  reset({ variablesStartAtZero }: EvaluationRules): void {
    if (variablesStartAtZero) this.zero();
    else this.unset();
  }

  zero(): void {
    const { bytes, size } = this;
    if (size > 32) bytes.fill(0);
    else for (let i = 0; i < size; i++) bytes[i] = 0;
    this.setShadow(0, size, SHADOW.known);
    this.wholeTaint = undefined;
    this.readOnly = false;
  }

  endLifetime(): void {
    this.endPointers();
    this.unset();
  }

  /** Makes every pointer to it dangle. */
  endPointers(): void {
    this.generation++;
    this.whole = undefined;
  }

  setShadow(offset: number, size: number, state: number): void {
    if (state === SHADOW.known && !this.shadow) return;
    this.shadow ??= new Uint8Array(this.size);
    const { shadow } = this;
    if (size > 32) shadow.fill(state, offset, offset + size);
    else for (let i = 0; i < size; i++) shadow[offset + i] = state;
  }

  setCause(offset: number, size: number, cause: Cause): void {
    this.causeRanges?.push(offset, offset + size);
    if (cause.fault || cause.source) {
      this.causes ??= new Map();
      for (let i = 0; i < size; i++) this.causes.set(offset + i, cause);
      this.setShadow(offset, size, SHADOW.cause);
    } else if (cause.reason) this.setShadow(offset, size, FIRST_REASON + REASONS.indexOf(cause.reason));
    else this.setShadow(offset, size, SHADOW.unset);
  }

  setInexact(offset: number, element: ScalarName, cell: Inexact): void {
    this.inexact ??= new Map();
    this.inexact.set(offset, cell);
    this.setShadow(offset, SCALARS[element].bytes, INEXACT);
    this.setShadow(offset, 1, INEXACT + typeCode(element));
  }

  /** Zeros, for what is kept about one page. */
  newPage(bytes: number): ArrayBuffer {
    return this.pagePool?.take(bytes) ?? new ArrayBuffer(bytes);
  }

  intervalsFor(run: BoundsRun): StoredIntervals {
    if (this.intervals?.run !== run) this.intervals = new StoredIntervals(run, this);
    return this.intervals;
  }

  hasIntervalAt(offset: number): boolean {
    return this.shadow?.[offset] === INTERVAL && this.has(offset + 1, 3, INEXACT);
  }

  /** The inexact value that starts here, unless a part of it has been overwritten. */
  inexactAt(offset: number): { readonly cell: Inexact; readonly element: ScalarName } | undefined {
    const { intervals } = this;
    if (intervals && this.hasIntervalAt(offset))
      return { cell: intervals.inexactAt(offset, this.view.getFloat32(offset, true)), element: "float" };
    const state = this.shadow?.[offset] ?? SHADOW.known;
    const element = state > INEXACT ? typeOfCode(state - INEXACT) : undefined;
    const cell = element && this.has(offset + 1, SCALARS[element].bytes - 1, INEXACT) && this.inexact?.get(offset);
    return cell ? { cell, element } : undefined;
  }

  noteStored(offset: number, size: number, code: number): void {
    this.stored ??= new Uint8Array(this.size);
    const { stored } = this;
    if (size > 32) stored.fill(code, offset, offset + size);
    else for (let i = 0; i < size; i++) stored[offset + i] = code;
  }

  setPointer(offset: number, size: number, pointer: FatPointer): void {
    this.pointers ??= new Map();
    this.pointers.set(offset, pointer);
    this.setShadow(offset, size, SHADOW.pointer);
  }

  /** Whether each of these bytes has this state. */
  has(offset: number, size: number, state: number): boolean {
    const { shadow } = this;
    if (!shadow) return state === SHADOW.known;
    for (let i = 0; i < size; i++) if (shadow[offset + i] !== state) return false;
    return true;
  }

  isKnown(offset: number, size: number): boolean {
    return this.wholeTaint === undefined && this.has(offset, size, SHADOW.known);
  }

  /** Whether a byte is unset where the mask, laid over the block at `offset`, is nonzero. */
  isUnsetUnder(mask: Uint8Array, offset: number): boolean {
    return mask.some((covers, at) => covers !== 0 && this.shadow?.[offset + at] === SHADOW.unset);
  }

  pointerAt(offset: number): FatPointer | undefined {
    return this.shadow?.[offset] === SHADOW.pointer ? this.pointers?.get(offset) : undefined;
  }

  /** The joined cause of these bytes. `ofPointer` gives that of a byte of a stored pointer. */
  causeAt(offset: number, size: number, ofPointer?: (pointer: FatPointer) => Cause | undefined): Cause | undefined {
    let cause = this.wholeTaint;
    for (let at = offset; this.shadow && at < offset + size; at++) {
      const state = this.shadow[at];
      if (state === SHADOW.pointer) cause = join(cause, ofPointer?.(this.pointerAround(at)));
      else if (state === SHADOW.cause) cause = join(cause, this.causes?.get(at));
      else if (state === SHADOW.unset) cause = join(cause, this.wholeTaint ?? UNSET);
      else if (state === SHADOW.nan) cause = join(cause, TAINT.nanBits);
      else if (state >= INEXACT) cause = join(cause, this.inexactCauseAround(at));
      else if (state !== SHADOW.known) cause = join(cause, TAINT[REASONS[state - FIRST_REASON]]);
    }
    return cause;
  }

  private inexactCauseAround(offset: number): Cause | undefined {
    let start = offset;
    while (this.shadow?.[start] === INEXACT) start--;
    const cell = this.inexactAt(start)?.cell;
    return cell ? causeOf(cell) : TAINT.inexact;
  }

  private pointerAround(offset: number): FatPointer {
    for (let at = offset; at > offset - 8; at--) {
      const pointer = this.pointerAt(at);
      if (pointer) return pointer;
    }
    return NOWHERE.pointer;
  }

  /** Copies bytes with all that is known of them. */
  copyFrom(source: Allocation, from: number, to: number, size: number): void {
    if (size > 64) this.bytes.set(source.bytes.subarray(from, from + size), to);
    else for (let i = 0; i < size; i++) this.bytes[to + i] = source.bytes[from + i];
    if (source.wholeTaint) this.setCause(to, size, source.wholeTaint);
    else if (source.has(from, size, SHADOW.known)) this.setShadow(to, size, SHADOW.known);
    else if (source.causes || source.pointers || source.inexact || source.intervals)
      for (let i = 0; i < size; i++) this.copyShadow(source, from + i, to + i);
    else {
      this.shadow ??= new Uint8Array(this.size);
      this.shadow.set(source.shadow?.subarray(from, from + size) ?? [], to);
    }
  }

  private copyShadow(source: Allocation, from: number, to: number): void {
    const state = source.shadow?.[from] ?? SHADOW.known;
    if (state === INTERVAL) {
      this.copyInterval(source, from, to);
      return;
    }
    const pointer = state === SHADOW.pointer && source.pointers?.get(from);
    const cell = state > INEXACT && source.inexact?.get(from);
    if (cell) this.inexact = (this.inexact ?? new Map()).set(to, cell);
    if (pointer) this.setPointer(to, 1, pointer);
    else if (state === SHADOW.cause) this.setCause(to, 1, source.causes?.get(from) ?? UNSET);
    else this.setShadow(to, 1, state);
  }

  private copyInterval(source: Allocation, from: number, to: number): void {
    const intervals = source.intervals as StoredIntervals;
    if ((to & 3) === 0) {
      this.intervalsFor(intervals.run).write(to, intervals.read(from, source.view.getFloat32(from, true)));
      this.setShadow(to, 1, INTERVAL);
      return;
    }
    const cell = source.inexactAt(from)?.cell;
    if (cell) this.inexact = (this.inexact ?? new Map()).set(to, cell);
    if (cell) this.setShadow(to, 1, INEXACT + typeCode("float"));
    else this.setCause(to, 1, TAINT.inexact);
  }

  /** A `MASK` for each byte, or undefined if all are known. Adds the reasons to `taintReasons`. It consumes the shadow. */
  takeIgnoreMask(taintReasons: Set<TaintReason>): Uint8Array | undefined {
    const { shadow, wholeTaint } = this;
    if (wholeTaint?.reason) taintReasons.add(wholeTaint.reason);
    const least = wholeTaint ? maskOf(wholeTaint.reason) : 0;
    if (!shadow) return wholeTaint && new Uint8Array(this.size).fill(least);
    let any = false;
    for (let at = 0; at < shadow.length; at++) {
      const state = shadow[at];
      const reason = state >= FIRST_REASON ? REASONS[state - FIRST_REASON] : undefined;
      if (reason && reason !== "padding") taintReasons.add(reason);
      shadow[at] = least | (state === SHADOW.known || state === SHADOW.nan ? 0 : maskOf(reason));
      any ||= shadow[at] !== 0;
    }
    return any ? shadow : undefined;
  }
}

function maskOf(reason: TaintReason | undefined): number {
  return reason === "unbounded" || reason === "unknown" ? MASK[reason] : MASK.anything;
}

/** What a null pointer points into. */
export const NOWHERE = new Allocation({ name: "null", space: "private", size: 0, address: 0, alignment: 2 ** 30 });
