// The reference's requests and results. They hold only data, so they can cross threads.
import type { Launch } from "../case/case.js";
import type { Output } from "../device/device.js";
import type { Dialect } from "../ir/analysis.js";
import type { Place, Program } from "../ir/tree.js";
import type { Value } from "../ir/types.js";
import type { ErrorSource } from "./error-source.js";
import type { FaultListing } from "./runtime/fault-list.js";

/** Every kind of fault, with its class. The names are those of `--allow` and of the JSON output. */
export const FAULTS = {
  uninitialized: "undefined",
  "out-of-bounds": "undefined",
  misaligned: "undefined",
  "null-pointer": "undefined",
  "dangling-pointer": "undefined",
  "unrelated-pointers": "undefined",
  "address-dependent": "undefined",
  "constant-write": "undefined",
  "write-only-read": "undefined",
  "image-bounds": "undefined",
  restrict: "undefined",
  aliasing: "undefined",
  "data-race": "undefined",
  "barrier-divergence": "undefined",
  "signed-overflow": "undefined",
  unsequenced: "undefined",
  "missing-return": "undefined",
  "printf-format": "undefined",
  "division-by-zero": "unspecified",
  "conversion-range": "unspecified",
  "builtin-domain": "unspecified",
  "endless-loop": "endless",
} as const;

export type FaultKind = keyof typeof FAULTS;

export interface Fault extends Place {
  readonly kind: FaultKind;
  /** What happened, with the values. For a race it names both accesses. */
  readonly message: string;
  readonly hint: string;
  /** The global id. */
  readonly workItem: readonly number[];
}

export interface ReferenceRequest {
  /** The name of the source file, which decides the language. */
  readonly file?: string;
  readonly program: Program;
  readonly dialect: Dialect;
  /** Its `options` include those of both sides, since each may relax the float mode. */
  readonly launch: Omit<Launch, "source" | "file" | "folder">;
  readonly embedded?: boolean;
  /** The device's, for this kernel. Without it, what depends on it is unknown. */
  readonly subGroupSize?: number;
  /** Faults to record and continue from, where that is possible. */
  readonly allow?: readonly FaultKind[];
  /** The error, in ULPs, to assume for what the specification gives no bound. */
  readonly unboundedUlps?: number;
  /** A step is a statement or a loop iteration. No new work-group starts once they are spent. */
  readonly maxSteps: number;
  /** A launch that is split over threads gets `maxSteps` for each of them. */
  readonly stepsArePerThread?: boolean;
  /** Those of the whole launch, as an earlier run has shown them. A long launch is then split from its start. */
  readonly expectedSteps?: number;
  /** The work-groups to run first, by linear index. With `only`, no others run. */
  readonly groups?: { readonly first: readonly number[]; readonly only?: boolean };
  /** Skip the runs that find `bounds` and `alternatives`. */
  readonly once?: boolean;
  /** Find the bounds, but take no samples, even if those are wide. */
  readonly skipSamples?: boolean;
  /** Go on after a fault, and give a `listing` of all. */
  readonly listFaults?: boolean;
  /**
   * Record a Trace. Its values are those of the work-item that last wrote this byte of this argument. To save memory,
   * `ignoreMask` then says nothing of the groups that were not run.
   */
  readonly trace?: { readonly watch?: { readonly argument: number; readonly byte: number } };
}

export interface Observed {
  readonly first: Value;
  readonly last: Value;
  /** Whether every evaluation, in every work-item, gave the same value. */
  readonly invariant: boolean;
}

/** The bytes from `start` up to `end` span every access to a memory argument. */
export interface Touched {
  readonly start: number;
  readonly end: number;
  readonly read: boolean;
  readonly written: boolean;
}

/** Nodes are named by their position in `nodesOf(program)`. */
export interface Trace {
  /** How often each statement and block was entered. */
  readonly counts: Uint32Array;
  /** For each scalar or vector expression that gave a defined value: in the watched work-item, else in any. */
  readonly values: ReadonlyMap<number, Observed>;
  /** By argument index, for buffers and local memory. */
  readonly touched: readonly (Touched | undefined)[];
  /** Which of NaN and Infinity, of either sign, some expression gave. */
  readonly nonFinite: ReadonlySet<number>;
  /** The last write to the watched byte: the group's linear index, the global id, and the statement. */
  readonly writer?: { readonly group: number; readonly globalId: readonly number[]; readonly statement: number };
}

/** Why a byte of output is not known, as bits. Only a difference in a byte with `anything` is surely legal. */
export const MASK = { anything: 1, unbounded: 2, unknown: 4 } as const;

/** What a correct driver may leave in one buffer. Each array has an entry for each of its bytes. */
export interface BufferBounds {
  /** The buffer with each scalar at its least, and at its greatest. */
  readonly low: Uint8Array;
  readonly high: Uint8Array;
  /** Nonzero where those two do not hold. */
  readonly unbounded: Uint8Array;
  /** One more than an index into `sources`, or zero. */
  readonly source: Uint16Array;
}

export interface ErrorBounds {
  /** Undefined for a buffer that is exact. */
  readonly buffers: readonly (BufferBounds | undefined)[];
  readonly sources: readonly ErrorSource[];
}

export interface DefinedResult extends Output {
  readonly status: "ok";
  /** For each of `buffers`, a `MASK` at the bytes that are not known: unset, unbounded, or of a group not run. */
  readonly ignoreMask: readonly (Uint8Array | undefined)[];
  /** For each of `buffers`, the codes of the types that were stored, where those may not be its parameter's. */
  readonly stored: readonly (Uint8Array | undefined)[];
  /** The `printf` text may differ in any way. */
  readonly ignoreStdout: boolean;
  /** No bound holds for the text, though a difference in it may yet be a bug. */
  readonly stdoutUnbounded?: boolean;
  /** The first construct that the reference could not run, and passed over. */
  readonly unknown?: string;
  /** Absent if the kernel leaves no choice, or with `once`. */
  readonly bounds?: ErrorBounds;
  /** Samples: outputs under other legal choices of rounding, fusing and order. Empty if all bounds are narrow. */
  readonly alternatives: readonly Output[];
  /** The kernel leaves a choice, but `once` or `skipSamples` left out the bounds or the alternatives. */
  readonly hasUntriedChoices: boolean;
  /** Allowed faults, and unspecified values that did no harm: the first of each kind. */
  readonly toleratedFaults: readonly Fault[];
  /** Why outputs are not compared, in words. */
  readonly notes: readonly string[];
  readonly coverage: { readonly groups: number; readonly of: number };
  readonly steps: number;
  readonly trace?: Trace;
}

export type ReferenceResult =
  | DefinedResult
  | { readonly status: "fault"; readonly fault: Fault; readonly listing?: FaultListing }
  /** `invalid` is a type error; `waits` is a loop that waits for another work-item. */
  | {
      readonly status: "unchecked";
      readonly cause: "invalid" | "unsupported" | "steps" | "waits";
      readonly message: string;
    };
