// Tries variants of one case: first whether they mean the same, then whether the driver gets them right.
import { isRight } from "../../oracle/classify-symptom.js";
import { compare } from "../../oracle/compare.js";
import type { Expectation } from "../../oracle/comparison-types.js";
import { getOrAdd } from "../../oracle/resources.js";
import type { ParsedLaunch } from "../../oracle/verdict-types.js";
import { KernelFiles, tryParse } from "../../source/kernel-files.js";
import type { TextEdit } from "../../source/source-file.js";
import { type BugContext, choiceOf, inTime } from "../bug-context.js";
import type { SettingChange } from "../language-reports.js";

/** What differs from the case. */
export interface Variant {
  readonly edits?: readonly TextEdit[];
  readonly local?: readonly number[];
  /** In place of the case's and the side's together. */
  readonly options?: string;
  /** In place of the wrong side's alone, for options that the other side would not take. */
  readonly sideOptions?: string;
}

/** `changes`: the driver fails in another way. `invalid`: the variant does not mean the same. */
export type VariantEffect = "vanishes" | "stays" | "changes" | "invalid" | "not tried";

export class VariantRunner {
  readonly source: KernelFiles;
  readonly settings: readonly SettingChange[];
  private readonly effects = new Map<string, Promise<VariantEffect>>();
  private readonly parsedVariants = new Map<string, Promise<ParsedLaunch | undefined>>();
  private readonly deadline: number;

  /** No variant is started after so many seconds. */
  constructor(
    readonly context: BugContext,
    seconds: number,
  ) {
    this.deadline = Date.now() + 1000 * seconds;
    this.source = new KernelFiles(context.session.parsed);
    this.settings = context.reports.settingsOf(this.source, context.wrong);
  }

  get speculation(): number {
    return this.context.speculation;
  }

  get isOutOfTime(): boolean {
    return Date.now() >= this.deadline || this.context.limits.deadline.aborted;
  }

  /** Whether the variant means the same as the case. Once time is up, it is never run, so nobody need know. */
  async isValid(variant: Variant): Promise<boolean> {
    return this.isOutOfTime || (await inTime(this.prepare(variant), this.context.limits, true)) !== undefined;
  }

  effectOf(variant: Variant): Promise<VariantEffect> {
    return cached(this.effects, variant, async () => (this.isOutOfTime ? "not tried" : this.runInTime(variant)));
  }

  /** Runs a fix once more, in a process that has run nothing else. */
  async confirm(variant: Variant): Promise<boolean> {
    return (await this.runInTime(variant, true)) === "vanishes";
  }

  private runInTime(variant: Variant, fresh?: boolean): Promise<VariantEffect> {
    return inTime(this.run(variant, fresh), this.context.limits, "not tried" as const);
  }

  private async run(variant: Variant, fresh?: boolean): Promise<VariantEffect> {
    const { context } = this;
    const parsed = await this.prepare(variant);
    if (!parsed) return "invalid";
    const side = choiceOf(context.wrong, variant.options === undefined ? variant.sideOptions : "");
    for (let run = 0; run < context.repeats; run++) {
      const result = await context.runSide(parsed, side, fresh);
      if (result.refusalReason) return "invalid";
      if (!isRight(result)) return context.showsBug(result) ? "stays" : "changes";
    }
    return "vanishes";
  }

  private prepare(variant: Variant): Promise<ParsedLaunch | undefined> {
    return cached(this.parsedVariants, variant, async () => {
      const { edits = [], sideOptions: _, ...changes } = variant;
      const { session } = this.context;
      const parsed = tryParse(() => session.read({ ...this.source.editedLaunch(edits), ...changes }));
      const isWellTyped = parsed && problemCount(parsed) <= problemCount(session.parsed);
      return isWellTyped && (await this.meansTheSame(parsed)) ? parsed : undefined;
    });
  }

  /** The reference decides, or the other side where the reference cannot run the case. */
  private async meansTheSame(parsed: ParsedLaunch): Promise<boolean> {
    const { context } = this;
    const { expectation, evidence } = context.bug;
    if (expectation?.from !== "reference") return isRight(await context.runSide(parsed, choiceOf(context.other)));
    const own = (await context.session.interpret(parsed, context.limits.signal)).expectation;
    if (!own) return false;
    const isPartial = evidence.coverage && evidence.coverage.groups < evidence.coverage.of;
    const { differing, printed } = compare(isPartial ? coveredByBoth(expectation, own) : expectation, own);
    return differing === 0 && !printed;
  }
}

function problemCount({ analysis }: ParsedLaunch): number {
  return analysis.problems.filter(({ severity }) => severity !== "unknown").length;
}

function cached<Value>(cache: Map<string, Value>, variant: Variant, find: () => Value): Value {
  return getOrAdd(cache, JSON.stringify(variant), find);
}

function coveredByBoth(expectation: Expectation, other: Expectation): Expectation {
  const masks = other.ignoreMask.map((mask, buffer) =>
    mask?.map((byte, at) => byte | (expectation.ignoreMask[buffer]?.[at] ?? 0)),
  );
  return { ...expectation, ignoreMask: masks.map((mask, buffer) => mask ?? expectation.ignoreMask[buffer]) };
}
