// A reduction and its report, for people and for programs.

import { join } from "node:path";
import { plural } from "../../case/message-text.js";
import { sourceNameOf } from "../../case/source-name.js";
import { passTitle } from "../../deprecated.js";
import type { Difference, Report, ReportedReduction } from "../../index.js";
import { NOTE_FILE, valueHeadings } from "../../reduce/run/no-driver-bug-note.js";
import { paint, printable } from "../terminal.js";
import { showExplanation } from "./explanation.js";
import { formatSeconds, indent, showNotes, table } from "./text.js";
import { showDifferences } from "./verdict.js";

const LONGEST_SHOWN_KERNEL = 4000;

const LAYERS = { compiler: "the WGSL compiler", driver: "the driver", "cannot tell": "cannot tell" };

const STOPPED = {
  "max-time": "The time ran out, so this is the best so far. The same command goes on from here.",
  aborted: "Interrupted, so this is the best so far. The same command goes on from here.",
  device:
    "The device stopped showing the bug, so this is the last result that showed it. Reset it, and run the same command.",
};

export function reductionJson(result: ReportedReduction, folder: string): object {
  const { case: c, program, origin, ...figures } = result;
  return { ...(result.symptom && { verdict: "driver-bug" }), folder, source: c.source, ...figures };
}

/** `told` are the notes that the user has seen. */
export function showReduction(
  result: ReportedReduction,
  folder: string,
  told: ReadonlySet<string>,
): (string | undefined)[] {
  const { tokensBefore, tokensAfter, seconds, driverRuns, symptom, stopped, report, rate, verdict, summary } = result;
  const { source } = result.case;
  const runs = plural(driverRuns, symptom || verdict ? "driver run" : "test");
  const hasNote = verdict !== undefined && verdict !== "driver-bug" && !stopped;
  const headline = `Reduced from ${tokensBefore} to ${tokensAfter} tokens in ${formatSeconds(seconds)}, with ${runs}`;
  return [
    `${paint("bold", headline)}: ${printable(join(folder, sourceNameOf(result.case.file)))}`,
    source.length <= LONGEST_SHOWN_KERNEL ? indent(source) : undefined,
    verdict === "legal-difference" ? showBothSides(result.differences) : showDifferences(result.differences),
    summary && verdict !== "driver-bug"
      ? `${result.confirmed ? "The result" : "The original"}: ${printable(summary)}`
      : undefined,
    ...(result.explanation ? ["In the original:", ...showExplanation(result.explanation)] : []),
    hasNote ? `For the author, not for a vendor: ${printable(join(folder, NOTE_FILE))}` : undefined,
    rate.failures < rate.runs
      ? `The ${verdict === "legal-difference" || verdict === "undecided" ? "difference" : "bug"} showed in ${rate.failures} of ${rate.runs} runs.`
      : undefined,
    report && showReport(report, folder),
    showNotes([...result.notes, ...(report?.notes ?? [])].filter((note) => !told.has(note))),
    stopped && STOPPED[stopped],
  ];
}

function showBothSides(differences: readonly Difference[]): string | undefined {
  const rows = differences.map(({ name, path, expected, actual }) => [`  ${name}${path}`, expected, actual]);
  return rows.length > 0 ? table(["", ...valueHeadings("legal-difference")], rows) : undefined;
}

export function showReport({ files, repro, layer, patch, settings }: Report, folder: string): string {
  const lines = [
    ["Report:", "report.md", ""],
    ...(repro.file === "repro.mjs" ? [["Page:", "repro.html", " (open it in a browser)"]] : []),
    ["Reproducer:", repro.file, ` (${repro.status})`],
    ["To attach:", "repro.zip", " (only this: the rest of the folder holds your source)"],
    ["Workaround:", "workaround.patch", ` (${patch?.change})`],
  ]
    .filter(([, name]) => files.includes(name))
    .map(([label, name, remark]) => [label, join(folder, name) + remark]);
  const others = settings.map(({ change, setting }) => [patch ? "Or:" : "Workaround:", `${change} ${setting}`]);
  const blame = layer ? [["At fault:", `${LAYERS[layer.layer]}. ${layer.reason}`]] : [];
  return [...blame, ...lines, ...others].map(([label, text]) => `${label.padEnd(12)}${printable(text)}`).join("\n");
}

export function showPasses({ passes }: ReportedReduction): string {
  const rows = passes.map((pass) => {
    const { tests, driverTests, successes, tokensRemoved, seconds } = pass;
    return [passTitle(pass.name), tests, driverTests, successes, tokensRemoved, seconds.toFixed(2)];
  });
  return table(["pass", "tests", "on the driver", "successes", "tokens removed", "seconds"], rows);
}
