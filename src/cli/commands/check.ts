import { writeFile } from "node:fs/promises";
import { plural } from "../../case/message-text.js";
import { isShader } from "../../case/source-name.js";
import { check, InputError, loadCase, type RepairedCase } from "../../index.js";
import { product } from "../../ir/product.js";
import type { Command } from "../command.js";
import {
  CASE_OPERAND,
  CHECK_OPTIONS,
  type CheckFlags,
  checkOptionsOf,
  EXPLAIN_OPTIONS,
  type ExplainFlags,
  explainOptionsOf,
  LAUNCH_OPTIONS,
  type LaunchFlags,
  loadOptionsOf,
  option,
  RUNS,
  SEED,
} from "../options.js";
import { ProgressView } from "../progress.js";
import { answerWithVerdict } from "../show/verdict.js";

export const checkCommand: Command<LaunchFlags & CheckFlags & ExplainFlags & { readonly patch?: string }> = {
  name: "check",
  summary: "say whether a case shows a driver bug, or a fault of the kernel",
  operand: CASE_OPERAND,
  options: [
    option("--patch <file>", "write the patch that repairs the kernel, or makes the sides agree, to a new file"),
    RUNS,
    SEED,
    ...CHECK_OPTIONS,
    ...EXPLAIN_OPTIONS,
    ...LAUNCH_OPTIONS,
  ],
  examples: [
    "case.json",
    "kernel.cl --device nvidia --global 256 --local 64",
    'case.json --bad rusticl --good "pocl -cl-opt-disable"',
  ],
  async action([path], flags, { terminal, signal }) {
    const c = await loadCase(path, loadOptionsOf(flags));
    // A shader's case counts workgroups until its source has been read.
    const unit = isShader(c.file) && !c.local ? "workgroup" : "work-item";
    new ProgressView(terminal).showActivity(`checking ${plural(product(c.global), unit)}`);
    const result = await check(c, { ...checkOptionsOf(flags, c), ...explainOptionsOf(flags), signal });
    const patch = result.explanation?.fixes.find((fix) => fix.patch)?.patch ?? result.repaired?.patch;
    const notes = flags.patch === undefined ? [] : [await savePatch(flags.patch, patch)];
    return answerWithVerdict({ ...result, notes: [...result.notes, ...notes] }, c, terminal);
  },
};

/** Gives a sentence on what was done. */
async function savePatch(path: string, patch: RepairedCase["patch"]): Promise<string> {
  if (!patch) return `There is no patch, so ${path} was not written.`;
  await writeFile(path, patch.text, { encoding: patch.encoding, flag: "wx" }).catch((error: Error) => {
    throw new InputError(`Cannot write the patch: ${error.message}. Name a new file in a folder that exists.`);
  });
  const folder = patch.folder === "." ? "the case's folder" : `${patch.folder} from the case's folder`;
  return `Apply ${path} with \`patch -p1\` in ${folder}.`;
}
