// The kernel, its launch, and what goes wrong.
import { plural } from "../../case/message-text.js";
import { SCALARS } from "../../ir/types.js";
import { describeSymptom } from "../../oracle/classify-symptom.js";
import type { BugContext, DriverBug } from "../bug-context.js";
import { code, type DocumentBlock, type Inline, joined } from "../document.js";
import type { ReportFacts } from "../facts.js";
import type { Redact } from "../privacy.js";
import {
  earlierSpecsOf,
  type KernelParameter,
  numbersOf,
  type ReproducerSpec,
  repeatsOneValue,
} from "../reproducer-spec.js";

const SHOWN_VALUES = 16;
const SHOWN_LOG_LINES = 30;
/** Trackers take 65,536 characters. */
const LONGEST_KERNEL = 40_000;

function capitalized(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

export function kernelSection({ standalone: { source, file }, context }: ReportFacts): DocumentBlock[] {
  const { kernel } = context.terms;
  const body: DocumentBlock =
    source.length > LONGEST_KERNEL
      ? { paragraph: [`The ${kernel} is too long to show here. It is `, code(file), " in the archive."] }
      : { listing: source, language: context.reports.syntax };
  return [{ heading: capitalized(kernel) }, body];
}

export function launchSection({ spec, context: { reports, terms } }: ReportFacts): DocumentBlock[] {
  const launches = [...earlierSpecsOf(spec), spec];
  if (launches.length === 1) return [{ heading: capitalized(terms.launch) }, ...reports.describeLaunch(spec)];
  return launches.flatMap((one, index) => [
    { heading: `Launch ${index + 1} of ${launches.length}, from one build` },
    ...reports.describeLaunch(one),
  ]);
}

/** An item of a list, or none. */
export function describeEnvironment(env: ReproducerSpec["env"]): Inline[] {
  const variables = Object.entries(env).map(([name, value]) => code(`${name}=${value}`));
  return variables.length > 0 ? [["Environment: ", joined(variables)]] : [];
}

export function describeData(data: Uint8Array, { type }: KernelParameter): Inline {
  const { element, values } = numbersOf(data.subarray(0, SHOWN_VALUES * SCALARS.ulong.bytes), type);
  if (repeatsOneValue(data, element)) return ["all ", code(`${values[0]}`)];
  const rest = data.length / SCALARS[element].bytes - SHOWN_VALUES;
  return [code(values.slice(0, SHOWN_VALUES).join(", ")), rest > 0 ? ` and ${Math.ceil(rest)} more` : ""];
}

export function resultSection({ context, redact }: ReportFacts): DocumentBlock[] {
  const { bug } = context;
  return [{ heading: "Expected and actual" }, ...wrongValues(bug), ...wrongText(bug), ...failure(context, redact)];
}

function wrongValues({ result, expectation }: DriverBug): DocumentBlock[] {
  const { differences, differing } = result;
  if (differences.length === 0) return [];
  const rows = differences.map(({ name, path, expected, actual }) => [code(name + path), expected, actual]);
  const count = `${plural(differing, "value")} ${differing === 1 ? "is" : "are"} wrong`;
  const shown = differing > rows.length ? `, of which ${rows.length} are shown` : "";
  const origin = expectation?.from === "reference" ? "the reference interpreter's" : "those of the side that is right";
  return [
    { table: [["Element", "Expected", "Actual"], ...rows] },
    { paragraph: `${count}${shown}. The expected values are ${origin}.` },
  ];
}

function wrongText({ result }: DriverBug): DocumentBlock[] {
  if (!result.printed) return [];
  const lines = (label: string, text: readonly string[]): DocumentBlock[] =>
    text.length > 0 ? [{ paragraph: label }, { listing: text.join("\n") }] : [];
  return [
    ...lines("Lines that should be printed, and are not:", result.printed.expected),
    ...lines("Lines that are printed, and should not be:", result.printed.actual),
  ];
}

function failure({ bug: { result, symptom }, terms, session }: BugContext, redact: Redact): DocumentBlock[] {
  const { outcome } = result;
  if (outcome.status === "ok") return [];
  const waited = outcome.status === "timeout" && outcome.seconds?.[outcome.stage];
  const log = "log" in outcome ? redact(outcome.log).trim().split("\n").slice(0, SHOWN_LOG_LINES).join("\n") : "";
  const stopper = outcome.watchdogSeconds ? " by Windows' watchdog" : "";
  const actual = `the ${terms.driver} ${describeSymptom(symptom, terms.kernel)}${waited ? `, and was stopped${stopper} after ${Math.round(waited)} s` : ""}`;
  const error = session.parsed.analysis.problems.find(({ severity }) => severity === "error");
  const expected = error
    ? `is refused with an error, since it is not valid (${redact(error.message)})`
    : `builds, and the ${terms.launch} ends`;
  return [
    { list: [`Expected: the ${terms.kernel} ${expected}.`, `Actual: ${actual}.`] },
    ...(log ? [{ listing: log }] : []),
  ];
}
