// What the interpreter needs from a language: its built-ins, and the rules in which languages differ.

import type { SamplerArgument } from "../case/case.js";
import type { Analysis, Overload } from "../ir/analysis.js";
import type { Frontend } from "../ir/frontend.js";
import type { Assign, Binary, Call, Expression, FunctionDeclaration, Loop, Node, Variable } from "../ir/tree.js";
import type { Type } from "../ir/types.js";
import type { Emitter, Parts } from "./codegen/emitter.js";
import type { AtomicSum } from "./compile/atomic-sums.js";
import type { Builder } from "./compile/builder.js";
import type { CompiledUnit, SiteTraits } from "./compile/unit.js";
import type { FloatMode } from "./numerics/error-model.js";
import type { FaultKind, ReferenceRequest } from "./result.js";
import type { Site } from "./runtime/faults.js";
import type { Collective, Evaluate, Frame } from "./runtime/frame.js";
import type { Run } from "./runtime/run.js";
import type { RuntimeValue } from "./runtime/values.js";

export interface LanguageRuntime extends Pick<Frontend, "analyse" | "print"> {
  readonly rules: EvaluationRules;
  readonly wording: Wording;
  floatModeOf(request: ReferenceRequest): FloatMode;
  /** Whether this directive turns the fusing of products on or off. */
  contractionBy?(node: Node): boolean | undefined;
  /** The sizes that the kernel's source prescribes. */
  requiredSizes?(kernel: FunctionDeclaration, analysis: Analysis): { local?: number[]; subGroupSize?: number };
  /** Raises the faults that lie in the arguments alone. `owners` has the argument whose memory each parameter gets. */
  checkArguments?(run: Run, unit: CompiledUnit, params: readonly Variable[], owners: readonly number[]): void;
  /** Where resources take the launch's arguments: what gives the kernel's parameters in the running work-item. */
  inputsOf?(unit: CompiledUnit, kernel: FunctionDeclaration): (run: Run) => readonly RuntimeValue[];
  /** Compiles an expression that C lacks, such as a constructor. Undefined for any other. */
  expressionFor?(b: Builder, node: Expression): Evaluate | undefined;
  /** An operator that C lacks, such as a matrix product. Its operands are not converted. */
  operatorFor?(b: Builder, node: Binary | Assign): Combine | undefined;
  /** Undefined for a built-in that the reference cannot run. */
  builtinFor(call: CallSite): Builtin | undefined;
  /** Writes the code for what `expressionFor` compiles, or throws NotGenerated. */
  generateExpression?(e: Emitter, node: Expression): Parts | undefined;
  /** Writes the code for a call of a built-in that is no collective, or throws NotGenerated. */
  generateCall(e: Emitter, call: CallSite, args: readonly Parts[]): Parts;
  isCollective(name: string): boolean;
  /** Whether a collective only makes the whole work-group wait, and orders its accesses. */
  isBarrier(name: string): boolean;
  collectiveFor(call: CallSite): Collective | undefined;
  /** A `work-item` built-in gives the same result throughout a work-item. Undefined if it may write to memory. */
  effectOf(name: string): "work-item" | "reads" | "prints" | undefined;
  /** Recognises a loop that adds to a float atomically. */
  atomicSumOf?(analysis: Analysis, loop: Loop): AtomicSum | undefined;
  stringBytes?(literal: string): Iterable<number>;
  samplerFromBits?(bits: number): SamplerArgument;
}

export interface EvaluationRules {
  /** Otherwise it is a fault. */
  readonly signedOverflowWraps: boolean;
  /** Dividing an integer by 0, or the least by -1, is as dividing by 1. Otherwise the result is unspecified. */
  readonly divisionIsTotal: boolean;
  /** Otherwise private and local variables start unset. */
  readonly variablesStartAtZero: boolean;
  /** Otherwise an assignment's value comes before its target, and unsequenced accesses are a fault. */
  readonly evaluatesLeftToRight: boolean;
  /** An array is copied like a struct, and each index must lie within its length. Otherwise it decays to a pointer. */
  readonly arraysAreValues: boolean;
  /** Otherwise the store of a struct may leave anything in its padding. */
  readonly storesKeepPadding: boolean;
  /** A store to one lane races with any access to the vector. Otherwise that is left unchecked. */
  readonly laneStoresWriteVector: boolean;
  /** Otherwise a test of vectors gives integers, with -1 for true. */
  readonly testsGiveBools: boolean;
  /** Otherwise a pointer can be misaligned. */
  readonly accessesAreAligned: boolean;
}

/** The language's words in the messages about faults. */
export interface Wording {
  readonly workItem: string;
  readonly workGroup: string;
  readonly lane: string;
  /** Those that differ from `HINTS`. */
  readonly hints: Partial<Record<FaultKind, string>>;
  /** Those that differ from `UNSPECIFIED_CAUSES`. */
  readonly causes?: Readonly<Record<string, string>>;
}

/** Gives the result of an operator from the values of its operands. */
export type Combine = (frame: Frame, left: RuntimeValue, right: RuntimeValue) => RuntimeValue;

/** One call of a built-in in the source. */
export interface CallSite {
  readonly overload: Overload;
  readonly node: Call;
  /** Whether anything uses its result. */
  readonly used: boolean;
  site(traits?: SiteTraits): Site;
  typeOf(node: Node): Type;
}

/** A built-in, bound to a call. Its arguments have the types of the parameters. */
export type Builtin = (args: readonly RuntimeValue[], run: Run) => RuntimeValue;
