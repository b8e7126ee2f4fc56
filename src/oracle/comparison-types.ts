// What a launch should give, and how an output differs from it.
import type { Output } from "../device/device.js";
import type { ScalarName, Type } from "../ir/types.js";
import type { ErrorSource } from "../reference/error-source.js";
import type { ErrorBounds } from "../reference/result.js";

/** One wrong scalar. `name + path` reads as C: `bodies[3].position.y`. */
export interface Difference {
  /** The index among all the kernel's arguments. */
  readonly argument: number;
  readonly name: string;
  readonly path: string;
  /** Where the scalar starts in the argument's data. */
  readonly byte: number;
  readonly type: ScalarName;
  readonly expected: string;
  readonly actual: string;
  readonly significant: boolean;
  /** Where the largest part of the scalar's legal error arises, if it has any. */
  readonly source?: ErrorSource;
}

export interface Comparison {
  /** The first few wrong scalars. If any is significant, one of these is. */
  readonly differences: readonly Difference[];
  /** How many are wrong in all. */
  readonly differing: number;
  /** The first few lines that only one of the two printed, if the text is wrong. */
  readonly printed?: { readonly expected: readonly string[]; readonly actual: readonly string[] };
  /** Whether nothing differs even legally, padding, NaN payloads and the order of lines aside. */
  readonly identical: boolean;
  /** Set if no error bound excludes `differences` or `printed`, and no sample explains them. Says why, as a clause. */
  readonly undecided?: string;
  /** The first few scalars that differ legally: one for each source of error. */
  readonly legal?: readonly Difference[];
}

/** How to read one of an Output's buffers. */
export interface Layout {
  readonly argument: number;
  readonly name: string;
  /** The type of one element. */
  readonly type: Type;
  /** The type of a shader's variable, as WGSL writes it. */
  readonly declared?: string;
  /** Integers that stand for fractions, as in most images, may be off by one. */
  readonly normalized?: boolean;
}

/** What a launch should give. */
export interface Expectation extends Output {
  /** The good side's output is used only where the reference has none. */
  readonly from: "reference" | "good side";
  /** One for each of `buffers`. */
  readonly layouts: readonly Layout[];
  /** For each of `buffers`, nonzero at the bytes that are not known. With the lowest bit set, they may hold anything. */
  readonly ignoreMask: readonly (Uint8Array | undefined)[];
  /** For each of `buffers`, the codes of the types that were stored, where those may not be its layout's. */
  readonly stored?: readonly (Uint8Array | undefined)[];
  /** Without them, every known scalar is exact. */
  readonly bounds?: ErrorBounds;
  /** The first construct that the reference could not run, and passed over. */
  readonly unknown?: string;
  /** Samples of other legal outputs, where bounds are wide or absent. */
  readonly alternatives: readonly Output[];
  /** Floats this close, relatively or absolutely, are equal too. */
  readonly tolerance: number;
  readonly signedZeros: boolean;
  /** `pieces`: work-items may share a line. `free`: the text is not compared. */
  readonly text: "lines" | "pieces" | "free";
  /** Set if the text is left out only because it has no error bound. It is then compared in this way, and a difference is undecided. */
  readonly unboundedText?: "lines" | "pieces";
}
