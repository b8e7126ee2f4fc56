import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { archived } from "./archive.js";
import { argumentsFrom } from "./arguments.js";
import type { Case, KernelLaunch, Side } from "./case.js";
import { pathFrom, readText } from "./files.js";
import { parseJson } from "./json.js";
import { type Locator, locatorFor } from "./locator.js";
import { sizesFrom, wholeFrom } from "./numbers.js";
import { mapIncludePaths, pathWithin } from "./options.js";
import { CASE_FILE, SIDE, SYMPTOMS, VERSION, validate, wordFrom } from "./schema.js";
import { optionsWith } from "./shader/constants.js";
import { constantsFrom, dispatchFrom } from "./shader/read.js";
import { OPENCL_KEYS, SHADER_CASE_FILE } from "./shader/schema.js";
import { isShader } from "./source-name.js";

/** A case as it was read, and where to point if its launch turns out to be wrong. */
export interface Loaded {
  readonly case: Case;
  readonly where: Locator;
}

function checkVersion(value: unknown, where: Locator): void {
  const version = typeof value === "object" && value && "version" in value ? value.version : VERSION;
  if (typeof version === "object" || wholeFrom(`${version}`, 1, where) <= VERSION) return;
  throw where.error(`this file has version ${version}, and this clshrink reads version ${VERSION}. Update clshrink.`);
}

function optionsFrom(written: string | string[] = ""): string {
  return [written].flat().join(" ");
}

function sideFrom(written: unknown, where: Locator): Side {
  const { device, options, env } = validate(
    SIDE,
    typeof written === "string" ? { device: written } : written,
    where,
    {},
  );
  if (device.trim() === "")
    throw where.at("device").error("the name is empty. Give one that `clshrink devices` lists.");
  return {
    device: device.trim(),
    ...(options !== undefined && { options: optionsFrom(options) }),
    ...(env && { env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, `${value}`])) }),
  };
}

type WrittenLaunch = Pick<z.output<typeof CASE_FILE>, keyof KernelLaunch>;

async function launchFrom(written: WrittenLaunch, folder: string, where: Locator): Promise<KernelLaunch> {
  const { kernel, global, local, offset, args } = written;
  return {
    kernel: kernel.trim(),
    global: sizesFrom(global, 1, where.at("global")),
    ...(local != null && { local: sizesFrom(local, 1, where.at("local")) }),
    ...(offset != null && { offset: sizesFrom(offset, 0, where.at("offset")) }),
    args: await argumentsFrom(args, folder, where.at("args")),
  };
}

type CommonKeys = Pick<z.output<typeof CASE_FILE>, "source" | "bad" | "good" | "expect">;

async function sourceAndSidesFrom({ source, bad, good, expect }: CommonKeys, folder: string, where: Locator) {
  const sourcePath = pathFrom(folder, source, where.at("source"));
  return {
    source: await readText(sourcePath, where.at("source")),
    file: pathWithin(folder, sourcePath),
    folder,
    ...(bad != null && { bad: sideFrom(bad, where.at("bad")) }),
    ...(good != null && { good: sideFrom(good, where.at("good")) }),
    ...(expect != null && { expect: wordFrom(expect, SYMPTOMS, where.at("expect")) }),
  };
}

async function kernelCaseFrom(value: unknown, folder: string, where: Locator): Promise<Case> {
  const written = validate(CASE_FILE, value, where);
  const earlier: KernelLaunch[] = [];
  for (const [index, one] of (written.earlier ?? []).entries())
    earlier.push(await launchFrom(one, folder, where.at("earlier", index)));
  return {
    ...(await sourceAndSidesFrom(written, folder, where)),
    options: mapIncludePaths(optionsFrom(written.options), (path) => path.replaceAll("\\", "/")),
    ...(await launchFrom(written, folder, where)),
    ...(earlier.length > 0 && { earlier }),
  };
}

async function shaderCaseFrom(value: unknown, folder: string, where: Locator): Promise<Case> {
  const written = validate(SHADER_CASE_FILE, value, where, OPENCL_KEYS);
  return {
    ...(await sourceAndSidesFrom(written, folder, where)),
    options: optionsWith(constantsFrom(written.constants, where.at("constants")), optionsFrom(written.options)),
    ...(await dispatchFrom(written, folder, where)),
  };
}

/** The source's name decides. If that is missing, the other keys say in which language's terms to ask for it. */
function describesShader(value: unknown): boolean {
  if (typeof value !== "object" || !value) return false;
  return "source" in value && typeof value.source === "string" ? isShader(value.source) : "workgroups" in value;
}

export async function readCaseFile(path: string): Promise<Loaded> {
  const { value, where } = parseJson(await readText(path, locatorFor("")), path);
  // Before the keys are checked, since a later version may have others.
  checkVersion(value, where.at("version"));
  const caseFrom = describesShader(value) ? shaderCaseFrom : kernelCaseFrom;
  const c = await caseFrom(value, resolve(dirname(path)), where);
  // No driver could look for headers in an archive.
  return { case: (await archived(path)) ? { ...c, folder: undefined } : c, where };
}
