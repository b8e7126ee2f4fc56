// The folders in which compilers and drivers are looked for, beside the system's own.
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { userCacheFolder } from "../../user-folders.js";
import type { Environment } from "../worker-process.js";

const DEPTH = 2;
/** The parts of a prefix, which hold no other prefix. */
const NOT_ENTERED = /^(?:\..*|bin|conda-meta|etc|include|lib(?:64)?|node_modules|share)$/;

export function pathsIn(list = ""): string[] {
  return list
    .split(delimiter)
    .filter(Boolean)
    .map((path) => resolve(path));
}

export function searchRoots({ CLSHRINK_WEBGPU_PATH }: Environment): string[] {
  return CLSHRINK_WEBGPU_PATH ? pathsIn(CLSHRINK_WEBGPU_PATH) : [join(userCacheFolder(), "webgpu")];
}

/** Each may be a prefix, with `bin`, `share` or `node_modules` in it. */
export function searchFolders(environment: Environment): string[] {
  return [
    ...searchRoots(environment).flatMap((root) => foldersBelow(root, DEPTH)),
    ...pathsIn(environment.CONDA_PREFIX),
  ];
}

/** Empty for what is no folder, or may not be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function foldersBelow(folder: string, depth: number): string[] {
  if (!existsSync(`${folder}/`)) return [];
  const inside = depth > 0 ? namesIn(folder).filter((name) => !NOT_ENTERED.test(name)) : [];
  return [folder, ...inside.flatMap((name) => foldersBelow(join(folder, name), depth - 1))];
}
