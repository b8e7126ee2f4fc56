import { existsSync } from "node:fs";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { analyseSource, type KernelSource } from "./analyse-source.js";
import { draftFrom, launchFrom, readSource } from "./bare-kernel.js";
import { checkLaunch } from "./check-launch.js";
import type { StoreData } from "./data-entry.js";
import { type Locator, locatorFor } from "./locator.js";
import { checkLoadOptions, type LoadOptions } from "./options.js";
import { entryOf, formatCaseFile } from "./save.js";
import { checkDispatch } from "./shader/check.js";
import { dispatchOf, draftShader } from "./shader/draft.js";
import { bindingEntryOf, shaderCaseJson } from "./shader/save.js";
import { isShader } from "./source-name.js";

export interface InitOptions extends LoadOptions {
  /** The case file to write, or a folder for it. By default, case.json beside the kernel. */
  readonly output?: string;
}

async function targetOf(kernelPath: string, output = dirname(kernelPath)): Promise<string> {
  const found = await stat(output).catch(() => undefined);
  return (found ? found.isDirectory() : !/\.jsonc?$/i.test(output)) ? join(output, "case.json") : output;
}

async function writeNewFiles(files: ReadonlyMap<string, string | Uint8Array>, folder: string): Promise<void> {
  const taken = [...files.keys()].findLast((path) => existsSync(path));
  if (taken) throw new InputError(`${taken} exists already. Remove it, or name another place with -o.`);
  try {
    await mkdir(folder, { recursive: true });
    for (const [path, data] of files) await writeFile(path, data, { flag: "wx" });
  } catch (cause) {
    throw new InputError(`Cannot write in ${folder}: ${(cause as Error).message}. Name another place with -o.`);
  }
}

type StoreAs = (name: string) => StoreData;

async function kernelJson(source: KernelSource, options: LoadOptions, where: Locator, storeAs: StoreAs) {
  const draft = draftFrom(source, options, where);
  checkLaunch(await launchFrom(source, draft, where), where);
  const { kernel, global, local } = draft;
  const args = draft.args.map(({ name, ...drafted }, index) => ({
    name,
    ...("entry" in drafted ? drafted.entry : entryOf(drafted.argument, storeAs(`${kernel}-${name || index}`))),
  }));
  return { source: source.file, kernel, options: source.options, global, local, args };
}

async function shaderJson(source: KernelSource, options: LoadOptions, where: Locator, storeAs: StoreAs) {
  const draft = draftShader(source, options, where);
  checkDispatch(await dispatchOf(draft, where), analyseSource(draft));
  const args = draft.args.map(({ name, ...drafted }) => ({
    name,
    ...("entry" in drafted ? drafted.entry : bindingEntryOf(drafted.argument, storeAs(`${draft.kernel}-${name}`))),
  }));
  return shaderCaseJson(draft, source.file, args);
}

/** Writes a case file for a kernel, with seeded data from its signature, and returns its path. No file is replaced. */
export async function initCase(path: string, options: InitOptions = {}): Promise<string> {
  const target = await targetOf(path, options.output);
  const folder = dirname(target);
  const where = locatorFor(path);
  const source = await readSource(path, resolve(folder), options.options, locatorFor(""));
  checkLoadOptions(path, options, where);
  const files = new Map<string, string | Uint8Array>();
  const storeAs = (name: string) => (data: Uint8Array) => {
    files.set(join(folder, `${name}.bin`), data);
    return `${name}.bin`;
  };
  files.set(target, formatCaseFile(await (isShader(path) ? shaderJson : kernelJson)(source, options, where, storeAs)));
  await writeNewFiles(files, folder);
  return target;
}
