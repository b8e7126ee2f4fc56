// A check's result, for people and for programs.

import { resolve } from "node:path";
import { plural } from "../../case/message-text.js";
import { termsOf } from "../../case/source-name.js";
import {
  type BareSource,
  type CheckResult,
  type Difference,
  type Fault,
  loadSource,
  type Outcome,
  type SideResult,
} from "../../index.js";
import { bothRefused } from "../../oracle/classify-symptom.js";
import { EXIT, EXIT_FOR_VERDICT } from "../exit.js";
import { paint, printable, type Terminal } from "../terminal.js";
import { showExplanation } from "./explanation.js";
import { repairJson, showRepair } from "./repair.js";
import { indent, showNotes, table, tail } from "./text.js";

const LOG_LINES = 20;
const LONGEST_SOURCE_LINE = 200;
const COLOURS = {
  "driver-bug": "red",
  "kernel-fault": "yellow",
  undecided: "yellow",
  "legal-difference": "green",
  agree: "green",
} as const;

/** Prints the verdict, and gives its exit status. */
export async function answerWithVerdict(check: CheckResult, c: BareSource, terminal: Terminal): Promise<number> {
  // Nothing was checked, so a script must not take this for "no driver bug".
  const error = check.verdict === "legal-difference" && bothRefused(check.results) ? check.summary : undefined;
  await terminal.answer({ ...verdictJson(check), ...repairJson(check), error }, [
    paint(COLOURS[check.verdict], printable(check.summary)),
    ...(check.verdict === "kernel-fault" ? [await showFault(check.fault, c)] : []),
    ...("result" in check ? showSideResult(check.result) : []),
    ...showExplanation(check.explanation),
    showNotes(check.notes),
    showRepair(check),
  ]);
  return error ? EXIT.badInput : EXIT_FOR_VERDICT[check.verdict];
}

function verdictJson(check: CheckResult): object {
  const { verdict, summary, explanation, sides, evidence, notes } = check;
  if (verdict === "kernel-fault") return { verdict, summary, fault: check.fault, sides, notes };
  const common = { verdict, summary, reason: "reason" in check ? check.reason : undefined };
  if (!("result" in check)) return { ...common, explanation, rate: check.rate, sides, evidence, notes };
  const { wrong, symptom, rate } = check;
  const { differences, differing, printed, outcome } = check.result;
  const log = logOf(outcome);
  return { ...common, wrong, symptom, differences, differing, printed, log, rate, sides, evidence, notes };
}

function logOf(outcome: Outcome): string | undefined {
  return outcome.status === "crash" || outcome.status === "refused" ? outcome.log : undefined;
}

export function showDifferences(differences: readonly Difference[], differing = differences.length): string {
  if (differences.length === 0) return "";
  const rows = differences.map(({ name, path, expected, actual }) => [`  ${name}${path}`, expected, actual]);
  const more = differing > rows.length ? `\n  and ${plural(differing - rows.length, "more value")}` : "";
  return table(["", "expected", "actual"], rows) + more;
}

function showSideResult({ differences, differing, printed, outcome }: SideResult): string[] {
  const lines = (title: string, text: readonly string[] = []) =>
    text.length > 0 ? `${title}\n${indent(text.join("\n"))}` : "";
  return [
    showDifferences(differences, differing),
    lines("Expected, and not printed:", printed?.expected),
    lines("Printed instead:", printed?.actual),
    indent(tail(logOf(outcome) ?? "", LOG_LINES)),
  ];
}

/** The source line, the work-item and the hint. */
export async function showFault({ kind, file, line, workItem, hint }: Fault, c: BareSource): Promise<string> {
  const holder = file === c.file ? c : await loadSource(resolve(c.folder ?? ".", file)).catch(() => undefined);
  const text = holder?.source
    .split(/\r\n?|\n/)
    [line - 1]?.trim()
    .slice(0, LONGEST_SOURCE_LINE);
  const where = `${kind}, in ${termsOf(file).item} (${workItem.join(", ")}).`;
  return `${text ? `${indent(`${line} | ${text}`)}\n\n` : ""}Fault: ${where}\nHint: ${printable(hint)}`;
}
