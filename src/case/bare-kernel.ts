// A case from a kernel's file alone.

import { dirname, posix, resolve } from "node:path";
import type { Analysis } from "../ir/analysis.js";
import type { FunctionDeclaration } from "../ir/tree.js";
import { analyseSource, type KernelSource } from "./analyse-source.js";
import { argumentsFrom } from "./arguments.js";
import type { Launch } from "./case.js";
import type { Loaded } from "./case-file.js";
import { type Draft, draftLaunch } from "./draft.js";
import { readText } from "./files.js";
import { type Locator, locatorFor } from "./locator.js";
import { checkLoadOptions, type LoadOptions, optionsFor, pathWithin, withOwnFolder } from "./options.js";
import { dispatchOf, draftShader } from "./shader/draft.js";
import { kernelOf, kernelsOf } from "./signature.js";
import { isShader } from "./source-name.js";

function chooseKernel({ program }: Analysis, name: string | undefined, where: Locator): FunctionDeclaration {
  if (name) return kernelOf(program, name);
  const kernels = kernelsOf(program);
  if (kernels.length === 1) return kernels[0];
  if (kernels.length === 0) throw where.error("there is no kernel in this file. Check the path and the -D options.");
  const names = kernels.map((kernel) => kernel.name).join(", ");
  throw where.error(`there are ${kernels.length} kernels in this file. Name one with --kernel: ${names}.`);
}

/** Reads a kernel's file, for a case whose paths start at `folder`. */
export async function readSource(
  path: string,
  folder: string,
  typedOptions: string | undefined,
  where: Locator,
): Promise<KernelSource> {
  const source = await readText(path, where);
  const file = pathWithin(folder, resolve(path));
  return {
    source,
    file,
    folder,
    options: isShader(file)
      ? (typedOptions ?? "")
      : withOwnFolder(optionsFor(folder, typedOptions), source, posix.dirname(file)),
  };
}

export function draftFrom(source: KernelSource, options: LoadOptions, where: Locator): Draft {
  const analysis = analyseSource(source);
  return draftLaunch(chooseKernel(analysis, options.kernel, where), analysis, options, where);
}

export async function launchFrom(source: KernelSource, draft: Draft, where: Locator): Promise<Launch> {
  const entries = draft.args.map((drafted) => ("entry" in drafted ? drafted.entry : null));
  const made = await argumentsFrom(entries, ".", where.at("args"));
  const args = draft.args.map((drafted, index) => ("argument" in drafted ? drafted.argument : made[index]));
  return { ...source, ...draft, args };
}

export async function readBareKernel(path: string, options: LoadOptions): Promise<Loaded> {
  const where = locatorFor(path);
  const source = await loadSource(path, options);
  checkLoadOptions(path, options, where);
  if (isShader(path)) return { case: await dispatchOf(draftShader(source, options, where), where), where };
  return { case: await launchFrom(source, draftFrom(source, options, where), where), where };
}

/** Reads a kernel's file with no launch, for a reduction by the user's own test. */
export function loadSource(path: string, options: Pick<LoadOptions, "options"> = {}): Promise<KernelSource> {
  return readSource(path, resolve(dirname(path)), options.options, locatorFor(""));
}
