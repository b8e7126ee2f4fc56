// Says which layer has the bug, from runs that each changed one of them.
import type { Symptom } from "../../../oracle/verdict-types.js";
import type { FaultyLayer } from "../../../report/survey.js";

/** The wrong side with one layer changed. */
export interface Trial {
  readonly name: string;
  readonly changed: "compiler" | "driver";
  readonly effect: "shows" | "right" | "neither";
  /** Whether the new layer shares code with the old, as two versions of naga or two of Mesa's drivers do. */
  readonly isRelated: boolean;
  /** Whether the compiler writes another language for this driver, with other code of its own. */
  readonly isOtherBackend?: boolean;
}

/** Where the failure itself names its origin. */
function originOf(symptom: Symptom): string | undefined {
  if (symptom.kind === "crash" && /panic at naga|internal compiler error/.test(symptom.signal))
    return "The crash names a place in the compiler's own source.";
  const isInvalid = symptom.kind === "refusal" && symptom.stage === "build" && symptom.error === "GPUValidationError";
  return isInvalid ? "A validation error arises before any driver sees the shader." : undefined;
}

function describe(trials: readonly Trial[], changed: Trial["changed"]): string {
  const named = (effect: Trial["effect"]) =>
    trials.filter((trial) => trial.changed === changed && trial.effect === effect).map(({ name }) => name);
  const clauses = [
    named("shows").length > 0 && `stays on ${named("shows").join(", ")}`,
    named("right").length > 0 && `is gone on ${named("right").join(", ")}`,
  ].filter(Boolean);
  return clauses.length > 0
    ? `With another ${changed}, the bug ${clauses.join(", and ")}.`
    : `No other ${changed} could be compared.`;
}

/**
 * That a change of one layer ends the bug proves little: another compiler writes other code, which may miss a driver's
 * bug, and another driver may forgive wrong code. So the bug must also stay with an unrelated stand-in for the other.
 */
export function faultyLayer(symptom: Symptom, trials: readonly Trial[]): FaultyLayer {
  const some = (changed: Trial["changed"], effect: Trial["effect"], test: (trial: Trial) => boolean = () => true) =>
    trials.some((trial) => trial.changed === changed && trial.effect === effect && test(trial));
  const [isUnrelated, getsSameCode] = [(trial: Trial) => !trial.isRelated, (trial: Trial) => !trial.isOtherBackend];
  const seen = `${describe(trials, "compiler")} ${describe(trials, "driver")}`;
  const origin = originOf(symptom);
  if (origin) return { layer: "compiler", reason: `${origin} ${seen}` };
  const dependsOnDriver = some("driver", "right", getsSameCode);
  const [crossesDrivers, crossesCompilers] = [
    some("driver", "shows", isUnrelated),
    some("compiler", "shows", isUnrelated),
  ];
  if (crossesDrivers && !dependsOnDriver && some("compiler", "right")) return { layer: "compiler", reason: seen };
  if (crossesCompilers && dependsOnDriver) return { layer: "driver", reason: seen };
  const undecided = (why: string) => ({ layer: "cannot tell", reason: `${seen} ${why}` }) as const;
  if (crossesDrivers && crossesCompilers)
    return undecided("Either unrelated compilers or unrelated drivers share the mistake.");
  if (dependsOnDriver && !crossesDrivers && !some("compiler", "right"))
    return undecided("That points to the driver, but no unrelated compiler was seen to have the bug on it.");
  if (some("compiler", "right") && !crossesCompilers && !dependsOnDriver)
    return undecided("That points to the compiler, but no unrelated driver was seen to have the bug with it.");
  return undecided("That does not set the two layers apart.");
}
