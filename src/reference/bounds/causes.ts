// Why the values of a bounds run are inexact, and which of its tests could go either way.
import type { Lane } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import type { ErrorKind, ErrorSource } from "../error-source.js";
import { quoteSite, type Site } from "../runtime/faults.js";
import type { Cause, Cell } from "../runtime/values.js";
import { type Bounded, between, highOf, type Inexact, isExact, lowOf, magnitudeOf, maxErrorOf } from "./inexact.js";

/** An ErrorSource, by the sites of the running program. */
export interface SiteSource {
  readonly kind: Exclude<ErrorKind, "fusing-across-statements">;
  readonly site: Site;
  readonly product?: Site;
  readonly flips?: { readonly kind: "test" | "rounding"; readonly site: Site };
}

/** A bound this narrow, relatively or absolutely, is hardly wider than what drivers can really give. */
const NARROW = 2 ** -10;

/** Each cause is made once, since every inexact value has one. */
export class ErrorCauses {
  /** Whether some test or rounding could go either way, and whether a narrow bound showed that. */
  readonly seen = { open: false, narrow: false };
  /** Called before a test or a rounding is found to be open. */
  beforeStep: (() => void) | undefined = undefined;
  /** Those that generated code knows by their index. */
  readonly numbered: Cause[] = [];
  private readonly numbers = new Map<Cause, number>();
  private readonly bySite = new Map<Site, Cause[]>();
  private readonly flipped = new Map<Cause, Map<Site, Cause>>();

  /** With `flips`, each test or rounding that a narrow bound leaves open goes the other way. */
  constructor(private readonly flips = false) {}

  at(kind: SiteSource["kind"], site: Site, product?: Site): Cause {
    const known = this.bySite.get(site) ?? [];
    for (const cause of known) if (cause.source?.kind === kind && cause.source.product === product) return cause;
    const cause = { reason: kind === "unbounded" ? kind : "inexact", source: { kind, site, product } } as const;
    this.bySite.set(site, [...known, cause]);
    return cause;
  }

  numberOf(cause: Cause): number {
    const number = this.numbers.get(cause) ?? this.numbered.push(cause) - 1;
    this.numbers.set(cause, number);
    return number;
  }

  /** Notes a result that the errors of `operands` can change by a step. Gives its cause, or undefined to flip it. */
  step(kind: "test" | "rounding", site: Site, operands: readonly Bounded[]): Cause | undefined {
    this.beforeStep?.();
    const scale = Math.max(1, ...operands.map(magnitudeOf));
    const isNarrow = operands.every((operand) => highOf(operand) - lowOf(operand) <= NARROW * scale);
    this.seen.open = true;
    this.seen.narrow ||= isNarrow;
    if (isNarrow && this.flips) return undefined;
    const cause = widestCause(operands) ?? this.at("denormal", site);
    if (!cause.source || cause.source.flips) return cause;
    const known = this.flipped.get(cause) ?? new Map<Site, Cause>();
    const flipped = known.get(site) ?? { ...cause, source: { ...cause.source, flips: { kind, site } } };
    this.flipped.set(cause, known.set(site, flipped));
    return flipped;
  }

  /** The result of a test that gives `value` in this run, and may give `other`. */
  openTest(value: Lane, other: Lane, site: Site, operands: readonly Bounded[]): Cell {
    const cause = this.step("test", site, operands);
    return cause ? between(value, cause, Number(other), Number(other)) : other;
  }
}

/** That of the operand with the largest error. Undefined if all are exact. */
export function widestCause(operands: readonly Bounded[]): Cause | undefined {
  let widest: Inexact | undefined;
  for (const operand of operands) {
    if (!isExact(operand) && (!widest || maxErrorOf(operand) > maxErrorOf(widest))) widest = operand as Inexact;
  }
  return widest?.cause;
}

export function describeSource({ kind, site, product, flips }: SiteSource): ErrorSource {
  const isApart = kind === "fusing" && product !== undefined && !nodesOf(site.node).includes(product.node);
  return {
    kind: isApart ? "fusing-across-statements" : kind,
    at: site.at,
    expression: quoteSite(site),
    ...(product && { product: product.at }),
    ...(flips && { flips: { kind: flips.kind, at: flips.site.at, expression: quoteSite(flips.site) } }),
  };
}
