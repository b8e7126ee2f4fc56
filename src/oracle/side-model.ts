import { kernelLaunchOf, type Launch } from "../case/case.js";
import type { DeviceInfo, Output } from "../device/device.js";
import type { Dialect } from "../ir/analysis.js";
import type { Program } from "../ir/tree.js";
import type { Language } from "../languages/language.js";
import type { Reference } from "../reference/reference.js";
import type { DefinedResult, ReferenceRequest, ReferenceResult } from "../reference/result.js";
import type { Expectation } from "./comparison-types.js";
import { layoutsOf } from "./inspect-kernel.js";
import type { LanguageChecks } from "./language-checks.js";
import { SIGNIFICANT_DIFFERENCE } from "./value-tolerance.js";
import type { CheckOptions, ParsedLaunch } from "./verdict-types.js";

export interface SideModelOptions extends Pick<CheckOptions, "allow" | "tolerance" | "unboundedUlps"> {
  /** The side's own build options. */
  readonly options?: string;
  /** The other side's, which may allow larger float errors. */
  readonly otherOptions?: string;
  readonly info?: DeviceInfo;
  readonly embedded?: boolean;
  readonly subGroupSize?: number;
  readonly macros?: ReadonlyMap<string, string>;
}

export type RunScope = Pick<
  ReferenceRequest,
  "maxSteps" | "stepsArePerThread" | "expectedSteps" | "groups" | "once" | "skipSamples" | "trace" | "listFaults"
>;

export function addOptions(...options: readonly (string | undefined)[]): string {
  return options.filter(Boolean).join(" ");
}

export function isPartial({ coverage }: DefinedResult): boolean {
  return coverage.groups < coverage.of;
}

/** Parses and interprets launches as one side does, with its options and macros. It runs no driver. */
export class SideModel {
  private constructor(
    private readonly reference: Reference,
    private readonly language: Language,
    readonly checks: LanguageChecks,
    readonly options: SideModelOptions,
  ) {}

  static async open(reference: Reference, language: Language, options: SideModelOptions = {}): Promise<SideModel> {
    return new SideModel(reference, language, await language.checks(), options);
  }

  with(options: SideModelOptions): SideModel {
    return new SideModel(this.reference, this.language, this.checks, { ...this.options, ...options });
  }

  /** Over how many threads the reference splits a long launch. */
  get threads(): number {
    return this.reference.threads;
  }

  dialectOf(launch: Launch): Dialect {
    return this.language.dialectOf(addOptions(launch.options, this.options.options), this.options.info);
  }

  read(launch: Launch, printedFrom?: Program): ParsedLaunch {
    const { language, checks } = this;
    const { program, text, files } = printedFrom
      ? { program: printedFrom, text: launch.source, files: new Map([[launch.file, launch.source]]) }
      : language.read({ ...launch, options: addOptions(launch.options, this.options.options) }, this.options.macros);
    return { launch, analysis: language.analyse(program, this.dialectOf(launch)), text, files, checks };
  }

  interpret({ launch, analysis }: ParsedLaunch, scope: RunScope, signal?: AbortSignal): Promise<ReferenceResult> {
    const { allow, embedded, subGroupSize, unboundedUlps } = this.options;
    const { file, earlier } = launch;
    const { program, dialect } = analysis;
    const own = { ...kernelLaunchOf(launch), earlier, options: this.allOptions(launch) };
    const request = { file, program, dialect, launch: own, allow, embedded, subGroupSize, unboundedUlps, ...scope };
    return this.reference.interpret(request, signal);
  }

  /** The expected output, from the reference's run. */
  expect(parsed: ParsedLaunch, defined: DefinedResult): Expectation {
    const { ignoreMask, stored, bounds, unknown, alternatives } = defined;
    const expectation = this.expectLike(parsed, defined);
    return {
      ...expectation,
      from: "reference",
      ignoreMask,
      stored,
      bounds,
      unknown,
      alternatives,
      text: defined.ignoreStdout ? "free" : expectation.text,
      unboundedText: defined.stdoutUnbounded && expectation.text !== "free" ? expectation.text : undefined,
      tolerance: this.options.tolerance ?? 0,
    };
  }

  /** The expected output, from a side's run, where the reference cannot tell which differences are legal. */
  expectLike(parsed: ParsedLaunch, { buffers, stdout }: Output): Expectation {
    return {
      from: "good side",
      buffers,
      stdout,
      layouts: layoutsOf(parsed),
      ignoreMask: [],
      alternatives: [],
      tolerance: this.options.tolerance ?? SIGNIFICANT_DIFFERENCE,
      signedZeros: !this.options.embedded && this.checks.keepsSignedZeros(this.allOptions(parsed.launch)),
      text: this.checks.printedTextMode(parsed, stdout),
    };
  }

  private allOptions(launch: Launch): string {
    return addOptions(launch.options, this.options.options, this.options.otherOptions);
  }
}
