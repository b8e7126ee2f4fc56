import { triage } from "../../index.js";
import type { Command } from "../command.js";
import {
  CHECK_OPTIONS,
  type CheckFlags,
  checkOptionsOf,
  outputOption,
  RUNS,
  SEARCH_OPTIONS,
  type SearchFlags,
  searchOptionsOf,
} from "../options.js";
import { ProgressView } from "../progress.js";
import { showNotes } from "../show/text.js";
import { answerWithTriage } from "../show/triage.js";

const UNSEEN = "The Intercept Layer does not record clEnqueueTask or command buffers, so such launches are missing.";

export const triageCommand: Command<CheckFlags & SearchFlags & { readonly output: string }> = {
  name: "triage",
  summary: "check a folder of cases, and reduce and report each driver bug",
  operand: ["<folder>", "case files, .cl, .wgsl and .sim files or Intercept Layer folders, at any depth"],
  options: [outputOption("where the results go").makeOptionMandatory(), RUNS, ...SEARCH_OPTIONS, ...CHECK_OPTIONS],
  examples: ["cases -o out", "nightly -o out --device nvidia --max-time 2m"],
  async action([folder], flags, { terminal, signal }) {
    const { output, report } = flags;
    const view = new ProgressView(terminal);
    view.begin("checking the cases");
    const options = { ...checkOptionsOf(flags), ...searchOptionsOf(flags), output, report, signal };
    const result = await triage(folder, { ...options, onProgress: view.show });
    const isDump = result.cases.some(({ path }) => /Enqueue_\d+_[^\\/]+$/.test(path));
    return answerWithTriage(result, terminal, view.told, { paragraphs: [showNotes(isDump ? [UNSEEN] : [])] });
  },
};
