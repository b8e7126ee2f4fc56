import { isAbsolute, relative, resolve, sep } from "node:path";
import { joinOptions, splitOptions } from "./build-options.js";
import type { Locator } from "./locator.js";
import { isShader } from "./source-name.js";

/** What may be said beside a case's path. For a bare kernel it makes the launch; for any other case it changes it. */
export interface LoadOptions {
  readonly kernel?: string;
  readonly global?: readonly number[];
  readonly local?: readonly number[];
  /** For a shader, in place of `global` and `local`. */
  readonly workgroups?: readonly number[];
  /** Build options, added to the case's own. Their paths are relative to the working folder. */
  readonly options?: string;
  /** The seed of a bare kernel's data. */
  readonly seed?: number;
}

/** A path as a case has it: from `folder`, with forward slashes. */
export function pathWithin(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/") || ".";
}

/** Replaces the path of each `-I` and `-include`, or drops the option. The text is kept where nothing changes. */
export function mapIncludePaths(options: string, change: (path: string, flag: string) => string | undefined): string {
  const words = splitOptions(options).values();
  const result: string[] = [];
  let isChanged = false;
  for (const word of words) {
    const flag = ["-I", "-include"].find((known) => word.startsWith(known));
    if (!flag) {
      result.push(word);
      continue;
    }
    const path = word.slice(flag.length) || (words.next().value ?? "");
    const changed = change(path, flag);
    isChanged ||= changed !== path;
    if (changed !== undefined) result.push(...(flag === "-I" ? [flag + changed] : [flag, changed]));
  }
  return isChanged ? joinOptions(result) : options;
}

/** Options as typed in the working folder, for a case whose paths start at `folder`. */
export function optionsFor(folder: string, typed = ""): string {
  return mapIncludePaths(typed, (path) => (isAbsolute(path) ? path : pathWithin(folder, resolve(path))));
}

/** Has headers looked for in `folder` first, unless the options name it already. */
export function withSearchFolder(options: string, folder: string): string {
  const option = `-I${folder}`;
  return splitOptions(options).includes(option) ? options : `${joinOptions([option])} ${options}`.trim();
}

/** A driver is given text, not a file, so it must be told to look for headers beside the kernel. */
export function withOwnFolder(options: string, source: string, kernelFolder = "."): string {
  return /#\s*include/.test(source) ? withSearchFolder(options, kernelFolder) : options;
}

/** Throws for an option that does not fit the source's language, and for a seed that is none. */
export function checkLoadOptions(file: string, options: LoadOptions, where: Locator): void {
  const { seed = 0, global, local, workgroups } = options;
  if (!Number.isSafeInteger(seed) || seed < 0) throw where.error(`${seed} is no seed. Give a whole number, 0 or more.`);
  if (isShader(file) && (global || local))
    throw where.error(
      `--${global ? "global" : "local"} is for OpenCL. A shader has its @workgroup_size, so give --workgroups.`,
    );
  if (!isShader(file) && workgroups) throw where.error("--workgroups is for WGSL. Give --global and --local.");
}
