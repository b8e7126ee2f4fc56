import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Case } from "./case.js";
import { readCaseFile } from "./case-file.js";
import { checkLaunch } from "./launch.js";

/** For a bare kernel these make the launch. For any other case they change it. */
export interface LoadOptions {
  readonly kernel?: string;
  readonly global?: readonly number[];
  readonly local?: readonly number[];
  /** Build options, added to the case's own. */
  readonly options?: string;
  /** The seed of a bare kernel's data. */
  readonly seed?: number;
}

function override(c: Case, { kernel, global, local, options }: LoadOptions): Case {
  return {
    ...c,
    ...(kernel && { kernel }),
    ...(global && { global }),
    ...(local && { local }),
    ...(options && { options: `${c.options} ${options}`.trim() }),
  };
}

/** Reads a case file, or a folder that holds one. */
export async function loadCase(path: string, options: LoadOptions = {}): Promise<Case> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const loaded = await readCaseFile(isFolder ? join(path, "case.json") : path);
  return checkLaunch(override(loaded.case, options), loaded.spot);
}
