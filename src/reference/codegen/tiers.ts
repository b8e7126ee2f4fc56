// Decides when a run goes over from closures to generated code.

import { product } from "../../ir/product.js";
import type { FunctionDeclaration } from "../../ir/tree.js";
import { nodesOf } from "../../ir/walk.js";
import type { CompiledUnit } from "../compile/unit.js";
import { isExhaustion } from "../runtime/faults.js";
import { BAILOUT, Journal } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import { FatPointer, type RuntimeValue } from "../runtime/values.js";
import { type FloatStyle, NotGenerated } from "./emitter.js";
import { type Entry, GeneratedKernel } from "./module.js";
import { Bailouts, GeneratedRunner } from "./runner.js";

/** Generating code, and V8's work on it, take about as long as this many steps in closures. */
const LONG_RUN = { plain: 1_000_000, bounds: 200_000 };

/** That of one run. */
export interface GeneratedCode {
  /** Each takes what those before it have bailed out of. */
  readonly runners: readonly GeneratedRunner[];
  /** Work-items share local memory or barriers, so a whole work-group is tried and undone. */
  readonly byGroup: boolean;
}

/** The generated code of one launch, which its runs share. */
export class Tiers {
  private readonly kernels = new Map<FloatStyle, GeneratedKernel>();
  private readonly journal = new Journal();
  private readonly bailouts = new Map<FloatStyle, Bailouts>();
  private expectedSteps = 0;
  private sharesState: boolean | undefined;
  /** For tests: `closures`, or `generated` to use that from the first work-item on. */
  private readonly forced = process.env.CLSHRINK_REFERENCE_TIER;

  constructor(
    private readonly unit: CompiledUnit,
    private readonly kernel: FunctionDeclaration,
    /** How many work-groups the launch is to run. */
    private readonly groups: number,
  ) {}

  /** For a thread that runs parts, which may each be too short to show that. */
  assumeLong(): void {
    this.expectedSteps = Infinity;
  }

  /** Whether the launch is long, to judge by the work-groups that have ended. */
  isDue({ steps, groups, choices }: Run, maxSteps: number): boolean {
    if (this.forced) return this.forced === "generated";
    if (groups.length > 0)
      this.expectedSteps = Math.max(this.expectedSteps, Math.min(maxSteps, (steps / groups.length) * this.groups));
    return this.expectedSteps >= (choices.causes ? LONG_RUN.bounds : LONG_RUN.plain);
  }

  /** Undefined for a run that needs the closures throughout. */
  generatedFor(run: Run, args: readonly RuntimeValue[]): GeneratedCode | undefined {
    const { choices } = run;
    const { embedded } = choices.floatMode;
    if (run.recorder || run.faults || run.options.allow.has("data-race")) return undefined;
    if (choices.causes && embedded) return undefined;
    if (args.some((arg) => arg instanceof FatPointer && arg.block.restrictions)) return undefined;
    const plain = choices.isUsual && !embedded ? "nearest" : "general";
    const styles: FloatStyle[] = choices.causes ? ["intervals", "affine"] : [plain];
    this.journal.startRun();
    const runnerOf = (style: FloatStyle): GeneratedRunner => {
      const bailouts = this.bailouts.get(style) ?? new Bailouts();
      this.bailouts.set(style, bailouts);
      return new GeneratedRunner(run, style, () => this.entryOf(run, args, style), this.journal, bailouts);
    };
    this.sharesState ??= this.cooperates();
    return {
      runners: styles.map(runnerOf),
      // The choices of a sample start afresh with each work-group.
      byGroup: this.sharesState || styles[0] === "general",
    };
  }

  private entryOf(run: Run, args: readonly RuntimeValue[], style: FloatStyle): Entry | undefined {
    const { choices, grid } = run;
    const { read, write } = run.options.contention;
    try {
      const generated =
        this.kernels.get(style) ??
        new GeneratedKernel(this.unit, this.kernel, args, style, choices.floatMode, grid.guessed);
      this.kernels.set(style, generated);
      if ([...read, ...write].some((site) => generated.accessSites.has(site))) return undefined;
      return generated.bind(run, args, product(grid.local));
    } catch (error) {
      if (error === BAILOUT || error instanceof NotGenerated || isExhaustion(error)) return undefined;
      throw error;
    }
  }

  private cooperates(): boolean {
    const { unit, kernel } = this;
    const { analysis } = unit;
    const usesLocalMemory = unit
      .functionsOf(kernel)
      .flatMap(nodesOf)
      .some((node) => {
        if (node.kind !== "Variable" && node.kind !== "Name") return false;
        const type = analysis.typeOf(node);
        return (
          analysis.storageOf(node)?.space === "local" || (type.kind === "pointer" && type.storage.space === "local")
        );
      });
    return usesLocalMemory || unit.waits(kernel);
  }
}
