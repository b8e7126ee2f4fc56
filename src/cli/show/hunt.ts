// What a hunt adds to the table of verdicts.
import { join } from "node:path";
import { describeDrift, describeFirstWrong, describeWatch } from "../../hunt/describe-hunt.js";
import type { Hunt } from "../../index.js";
import type { CaptureFlags, SideFlags } from "../options.js";
import { paint, printable } from "../terminal.js";
import { showExplanation } from "./explanation.js";
import { commandLine, showNotes } from "./text.js";

const WRONG_ALIKE =
  "A fault may also come from an input that an earlier launch got wrong on both sides. " +
  "To rule that out, name another driver with --good.";

export function showHunt(hunt: Hunt, command: readonly string[], flags: CaptureFlags & SideFlags) {
  const { watch, drift, page } = hunt;
  const labelled = (label: string, text: string) => `${paint("bold", label)} ${printable(text)}`;
  const isChanged = (flags.patch ?? flags.source ?? flags.unoptimized) !== undefined;
  return [
    ...drift.flatMap((kernel, rank) => [
      labelled(`Drift ${rank + 1}:`, describeDrift(kernel)),
      ...showExplanation(kernel.explanation),
    ]),
    watch?.hostMistakes.map(({ message }) => labelled("Host mistake:", message)).join("\n"),
    showNotes(watch?.kernels.flatMap(({ kernel, note }) => (note ? `${kernel}: ${note}` : [])) ?? []),
    watch && printable(`${isChanged ? "With the change: " : ""}${describeWatch(watch)}`),
    mayHaveWrongInput(hunt) && flags.good === undefined ? WRONG_ALIKE : undefined,
    hunt.firstWrong && paint("bold", printable(describeFirstWrong(hunt))),
    showNextRuns(hunt, command, flags),
    page && labelled("All launches:", page),
  ];
}

function mayHaveWrongInput({ cases }: Hunt): boolean {
  return cases.some(({ verdict, launch = 1 }) => verdict === "kernel-fault" && launch > 1);
}

/** The commands that try the workarounds on the application. */
function showNextRuns({ cases, firstWrong }: Hunt, command: readonly string[], flags: CaptureFlags & SideFlags) {
  if (!firstWrong) return undefined;
  const words = (flag: string, values: string | readonly string[] = []) =>
    [values].flat().flatMap((one) => [flag, one]);
  const patches = cases.flatMap(({ folder = "", reduction, sameAs }) => {
    const files = !sameAs && reduction?.report?.patch ? reduction.report.files : [];
    return ["repair.patch", "workaround.patch"]
      .filter((name) => files.includes(name))
      .map((name) => join(folder, name));
  });
  const earlier = (["source", "patch", "unoptimized"] as const).flatMap((flag) => words(`--${flag}`, flags[flag]));
  const sides = (["device", "bad", "good"] as const).flatMap((flag) => words(`--${flag}`, flags[flag]));
  const change = [
    ...earlier,
    ...(patches.length > 0 ? words("--patch", patches) : ["--unoptimized", firstWrong.kernel]),
  ];
  const line = (...own: string[]) => `  ${printable(commandLine(["clshrink", ...own, ...change, "--", ...command]))}`;
  const output = `${flags.output.replace(/[\\/]+$/, "")}-changed`;
  return [
    `To see whether any launch still differs ${patches.length > 0 ? "with the workaround" : "with that kernel unoptimized"}:`,
    line("hunt", "-o", output, ...sides),
    "To run the program so:",
    line("exec"),
  ].join("\n");
}
