// What the search and the code that runs the tests know of each other.
import type { Launch } from "../case/case.js";
import type { Output } from "../device/device.js";
import type { Program } from "../ir/tree.js";
import type { Trace } from "../reference/result.js";

/** A self-contained launch, with the tree that its source was printed from. It has none when text is reduced. */
export interface TestCase {
  readonly launch: Launch;
  readonly program?: Program;
}

export type WrongByte = { readonly argument: number; readonly byte: number };

/** Why a candidate never reached a driver. */
export type Rejection = { readonly kind: "ill-typed" | "invalid"; readonly why: string };

/** What the reference and the bad side left. */
export type Outputs = Readonly<Record<"expected" | "actual", Output>>;

export type TestResult =
  | {
      readonly kind: "same-bug";
      /** The first wrong byte, if the symptom is a wrong value. */
      readonly wrong?: WrongByte;
      /** Only from `probe`, and only if both have just run it to its end. */
      readonly outputs?: Outputs;
    }
  | { readonly kind: "no-bug" }
  | Rejection;

/** A trace, and what the run left in each buffer and image. */
export interface TracedRun extends Pick<Output, "buffers"> {
  readonly trace: Trace;
}

/** All that the search knows of devices. `passes` are the titles of those that made the test case. */
export interface Evaluator {
  /** The checks of `test` that need no driver. Gives the number of tolerated faults, or undefined if it is invalid. */
  validate(testCase: TestCase, signal?: AbortSignal, passes?: readonly string[]): Promise<number | undefined>;
  /** The interestingness test. Many run at a time. */
  test(testCase: TestCase, signal?: AbortSignal, passes?: readonly string[]): Promise<TestResult>;
  /** Tests one that can never be the best, and so may have output that is unset or varies. An invalid one gives `no-bug`. */
  probe(testCase: TestCase, signal?: AbortSignal): Promise<TestResult>;
  /** Says that this is now the best, so that no later candidate may have more faults or run far longer. */
  adopt(testCase: TestCase): void;
  /** What the reference ran and with which values, in all work-groups that time allows, or in the given ones. */
  trace(
    testCase: TestCase,
    watch?: WrongByte,
    groups?: readonly number[],
    signal?: AbortSignal,
  ): Promise<TracedRun | undefined>;
}
