// Contended sites hold for a whole launch, so every part must start with the same ones, whatever its thread ran before.
// Each thread has its own sites, and finds them by running the parts that first showed them.
import type { RunSpec } from "../run-summary.js";
import type { Site } from "../runtime/faults.js";
import type { Contention } from "../runtime/run.js";
import type { Span } from "./partition.js";

/** A part that finds contended sites which those before it have not. */
export interface ContendedPart {
  readonly spec: RunSpec;
  readonly span: Span;
  readonly budget: number;
}

const ASPECTS = ["read", "write"] as const;

export class SharedContention {
  private parts = 0;
  private sites: (readonly Site[])[] = [[], []];

  /** `contention` is that of this thread's runs. */
  constructor(private readonly contention: Contention) {
    this.restore();
  }

  /** Takes on the sites of the parts that are new in the list. */
  update(parts: readonly ContendedPart[], run: (part: ContendedPart) => void): void {
    for (; this.parts < parts.length; this.parts++) {
      run(parts[this.parts]);
      this.sites = ASPECTS.map((aspect) => [...this.contention[aspect]]);
    }
  }

  /** Drops the sites that a part has added, and says whether there were any. */
  restore(): boolean {
    const hasMore = ASPECTS.some((aspect, index) => this.contention[aspect].size > this.sites[index].length);
    if (!hasMore) return false;
    for (const [index, aspect] of ASPECTS.entries()) {
      this.contention[aspect].clear();
      for (const site of this.sites[index]) this.contention[aspect].add(site);
    }
    return true;
  }
}
