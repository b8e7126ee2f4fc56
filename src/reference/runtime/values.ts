// The values of a running kernel.
import type { ImageArgument, SamplerArgument } from "../../case/case.js";
import type { Lane, ScalarName, Value } from "../../ir/types.js";
import type { SiteSource } from "../bounds/causes.js";
import type { Fault } from "../result.js";
import { blankVector } from "../vectors.js";
import type { Allocation } from "./allocation.js";
import type { Restriction } from "./restrict.js";

/** The ways in which a well-defined value may be anything at all, as the notes put it. */
export const UNSPECIFIED_CAUSES = {
  unbounded: "a built-in with no error bound (such as linear filtering)",
  inexact: "a rounding error",
  order: "the order of atomic operations",
  nonFinite: "a NaN or an infinity, which the language, the build options or the profile do not promise",
  domain: "a built-in at a point where drivers give quite different values, such as atan2(0, 0)",
  nanBits: "the bits of a NaN",
  localSize: "the local size, which the launch leaves to the driver",
  subGroups: "the sub-groups, which the driver chooses",
  rounding: "a value that other legal rounding leaves unspecified",
  address: "an address",
  unionTail: "the bytes of a union beyond the member that was initialised",
  padding: "the padding of a struct",
  allowed: "a fault that is allowed",
  unknown: "a construct that the reference cannot run",
} as const;

export type TaintReason = keyof typeof UNSPECIFIED_CAUSES;

/** Why a value is not known. One with neither a reason nor a fault was never set. */
export interface Cause {
  readonly reason?: TaintReason;
  /** Reported if the value reaches an output, a branch or an address. */
  readonly fault?: Fault;
  /** The pointer whose address the value was made from. */
  readonly origin?: FatPointer;
  /** In a bounds run, where the largest part of the error arises. */
  readonly source?: SiteSource;
}

export const UNSET: Cause = {};
export const TAINT = Object.fromEntries(
  Object.keys(UNSPECIFIED_CAUSES).map((reason) => [reason, { reason }]),
) as Readonly<Record<TaintReason, Cause>>;

/** A lane that a correct driver need not agree on. `value` is what it is in this run. */
export class Tainted {
  /** True for a known value that only carries something else along. */
  readonly isExact: boolean = false;

  constructor(
    readonly value: Lane,
    readonly cause: Cause,
  ) {}
}

/** A place in a block, with the bounds of the sub-object that it was derived from. */
export class FatPointer {
  constructor(
    readonly block: Allocation,
    readonly offset: number,
    readonly start: number,
    readonly end: number,
    /** The block's generation when the pointer was made. */
    readonly generation: number,
    readonly history?: History,
  ) {}

  get address(): number {
    return this.block.address + this.offset;
  }

  plus(bytes: number): FatPointer {
    return new FatPointer(this.block, this.offset + bytes, this.start, this.end, this.generation, this.history);
  }

  /** The sub-object of `size` bytes that starts `bytes` further on. */
  part(bytes: number, size: number): FatPointer {
    const offset = this.offset + bytes;
    const start = Math.max(offset, this.start);
    const end = Math.min(offset + size, this.end);
    return new FatPointer(this.block, offset, start, end, this.generation, this.history);
  }

  widened(): FatPointer {
    const { block, history } = this;
    const [start, end] = history?.window ?? [0, block.size];
    return new FatPointer(block, this.offset, start, end, this.generation, history);
  }

  with(history: History): FatPointer {
    return new FatPointer(this.block, this.offset, this.start, this.end, this.generation, {
      ...this.history,
      ...history,
    });
  }
}

/** The rarely needed part of a pointer's provenance. */
export interface History {
  /** Why the address is not known. */
  readonly cause?: Cause;
  /** It was converted to point to another type. */
  readonly punned?: boolean;
  /** The `restrict` parameters that it is based on. */
  readonly basedOn?: readonly Restriction[];
  /** The bounds of the sub-buffer that it came from. */
  readonly window?: readonly [number, number];
  /** Says which index on the way to it was out of bounds. */
  readonly badIndex?: string;
}

export interface Image {
  readonly format: ImageArgument;
  readonly block: Allocation;
}

export type Cell = Lane | Tainted;
export type Numbers = Cell | readonly Cell[];
/** A struct or union is a Pointer to where it lies, until it is copied. An event is a number. */
export type RuntimeValue = Numbers | FatPointer | Image | SamplerArgument | undefined;

export function isVector(value: RuntimeValue): value is readonly Cell[] {
  return Array.isArray(value);
}

export function cellsOf(value: Numbers): readonly Cell[] {
  return isVector(value) ? value : [value];
}

export function laneOf(cell: Cell): Lane {
  return typeof cell === "object" ? cell.value : cell;
}

export function causeOf(cell: Cell): Cause | undefined {
  return typeof cell === "object" && !cell.isExact ? cell.cause : undefined;
}

const PRIORITY: Partial<Record<TaintReason, number>> = { inexact: 0, unbounded: 1, unknown: 3 };

function priorityOf({ reason }: Cause): number {
  return reason ? (PRIORITY[reason] ?? 2) : 4;
}

/** Of two causes, the one that a result of both carries: a fault before any reason, and a rounding error last. */
export function join(a: Cause | undefined, b: Cause | undefined): Cause | undefined {
  return a === undefined || (b !== undefined && b !== a && priorityOf(b) > priorityOf(a)) ? b : a;
}

export function taint(cell: Cell, cause: Cause | undefined): Cell {
  return cause ? new Tainted(laneOf(cell), join(causeOf(cell), cause) ?? cause) : cell;
}

export function taintAll(value: RuntimeValue, cause: Cause | undefined): RuntimeValue {
  if (!cause) return value;
  if (isVector(value)) return value.map((cell) => taint(cell, cause));
  if (value instanceof FatPointer) return value.with({ cause: join(value.history?.cause, cause) });
  return typeof value === "number" || typeof value === "bigint" || value instanceof Tainted
    ? taint(value, cause)
    : value;
}

export function isKnown(value: Numbers): value is Value {
  if (!isVector(value)) return typeof value !== "object";
  for (let lane = 0; lane < value.length; lane++) if (typeof value[lane] === "object") return false;
  return true;
}

export function splat(cell: Cell, lanes: number): Numbers {
  if (lanes === 1) return cell;
  const cells = blankVector<Cell>(lanes);
  for (let lane = 0; lane < lanes; lane++) cells[lane] = cell;
  return cells;
}

/** These lanes of a vector. The fourth of a 3-vector is `absent`. */
export function swizzled(cells: readonly Cell[], lanes: readonly number[], absent: Cell): Cell[] {
  const picked = blankVector<Cell>(lanes.length);
  for (let i = 0; i < lanes.length; i++) picked[i] = cells[lanes[i]] ?? absent;
  return picked;
}

/** The value as it is in this run, known or not. */
export function untainted(value: Numbers): Value {
  return isVector(value) ? value.map(laneOf) : laneOf(value);
}

export function causeOfAll(values: readonly Numbers[]): Cause | undefined {
  let cause: Cause | undefined;
  for (const value of values) for (const cell of cellsOf(value)) cause = join(cause, causeOf(cell));
  return cause;
}

export function isUnknown(cause: Cause | undefined): boolean {
  return cause?.reason === "unknown";
}

/** A whole number as a lane of this type. */
export function laneFor(value: number, element: ScalarName): Lane {
  return element === "long" || element === "ulong" ? BigInt(value) : value;
}
