import { termsOf } from "../../case/source-name.js";
import { type Case, loadCase, type RunResult, run, valuesOf } from "../../index.js";
import { describeWatchdog } from "../../oracle/timeouts.js";
import type { Command } from "../command.js";
import { EXIT } from "../exit.js";
import {
  CASE_OPERAND,
  type CheckFlags,
  checkOptionsOf,
  LAUNCH_OPTIONS,
  type LaunchFlags,
  loadOptionsOf,
  option,
  REFERENCE_OPTIONS,
  SEED,
  whole,
} from "../options.js";
import { indent, showNotes } from "../show/text.js";
import { showFault } from "../show/verdict.js";
import { printable, type Terminal } from "../terminal.js";

const SHOWN_VALUES = 8;
const HEX_CHUNK_BYTES = 2 ** 20;

/** A driver's crash or hang is an outcome like any other. */
const EXIT_FOR_STATUS = {
  ok: EXIT.done,
  crash: EXIT.done,
  timeout: EXIT.done,
  refused: EXIT.badInput,
  unchecked: EXIT.badInput,
  fault: EXIT.kernelFault,
};

export const runCommand: Command<LaunchFlags & CheckFlags & { readonly values?: number }> = {
  name: "run",
  summary: "run a case once on one device, and show what it gives",
  operand: CASE_OPERAND,
  options: [
    option("-d, --device <side>", 'a name from "clshrink devices" (default: the case\'s bad side)'),
    option("--values <count>", `how many values to show of each buffer (default: ${SHOWN_VALUES})`, whole(0)),
    ...[SEED, ...REFERENCE_OPTIONS, ...LAUNCH_OPTIONS],
  ],
  examples: ["case.json --device pocl", "case.json --device reference --json"],
  async action([path], flags, { terminal, signal }) {
    const c = await loadCase(path, loadOptionsOf(flags));
    const result = await run(c, { ...checkOptionsOf(flags, c), signal });
    if (terminal.json) await printJson(result, terminal);
    else await terminal.answer(undefined, [...(await showOutcome(result, c, flags.values)), showNotes(result.notes)]);
    return EXIT_FOR_STATUS[result.outcome.status];
  },
};

/** In pieces, since the hex of a large buffer is longer than a string can be. */
async function printJson({ outcome, side, notes }: RunResult, terminal: Terminal): Promise<void> {
  const { buffers, ...rest } = { stdout: "", buffers: [], ...outcome };
  await terminal.print(`${JSON.stringify({ ...rest, side, notes }).slice(0, -1)},"buffers":[`);
  for (const [index, data] of buffers.entries()) {
    await terminal.print(index > 0 ? ',"' : '"');
    for (let start = 0; start < data.length; start += HEX_CHUNK_BYTES) {
      await terminal.print(Buffer.from(data.subarray(start, start + HEX_CHUNK_BYTES)).toString("hex"));
    }
    await terminal.print('"');
  }
  await terminal.print("]}\n");
}

async function showOutcome({ outcome, side, layouts }: RunResult, c: Case, most = SHOWN_VALUES): Promise<string[]> {
  const say = (text: string) => printable(`${side.device} ${text}`);
  const { kernel } = termsOf(c.file);
  switch (outcome.status) {
    case "ok":
      return [
        say(`ran the ${kernel}.`),
        ...outcome.buffers.map((data, index) => showValues(data, layouts[index], most)),
        outcome.stdout && `It printed:\n${indent(outcome.stdout)}`,
      ];
    case "refused":
      return [say(`refused to ${outcome.stage} the ${kernel}: ${outcome.error}`), indent(outcome.log)];
    case "crash":
      return [say(`crashed in the ${outcome.stage}: ${outcome.signal}`), indent(outcome.log)];
    case "timeout":
      if (outcome.watchdogSeconds) return [say(`failed: ${describeWatchdog(outcome.watchdogSeconds)}.`)];
      return [say(`passed its ${outcome.limit} limit in the ${outcome.stage}.`)];
    case "unchecked":
      return [say(`cannot run the ${kernel}: ${outcome.message}`)];
    case "fault": {
      const { file, line, message } = outcome.fault;
      return [printable(`The ${kernel} is at fault: ${file}:${line}: ${message}`), await showFault(outcome.fault, c)];
    }
  }
}

function showValues(data: Uint8Array, layout: RunResult["layouts"][number], most: number): string {
  const lines = layout.declared ? [`${layout.name}: ${layout.declared}`] : [];
  const room = lines.length + most;
  for (const { path, value } of valuesOf(data, layout)) {
    if (lines.length === room) return indent([...lines, "..."].join("\n"));
    lines.push(`${path} = ${value}`);
  }
  return indent(lines.join("\n"));
}
