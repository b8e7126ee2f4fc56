// The files of a result folder that both a reduction and a report use.
import { existsSync } from "node:fs";
import { open, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Place } from "../ir/tree.js";
import { moveIntoPlace } from "../move-into-place.js";
import type { CheckOptions, Rate } from "./verdict-types.js";

/** The folder, inside a result's, that holds our own state. Its files name the user's original. */
export const METADATA_FOLDER = ".clshrink";
export const ORIGIN_FILE = join(METADATA_FOLDER, "origin.json");

export const REPORT_FILES: readonly string[] = [
  "report.md",
  "report.html",
  "repro.c",
  "repro.py",
  "piglit.cl",
  "repro.html",
  "repro.mjs",
  "repro.zip",
  "workaround.patch",
  "repair.patch",
  "size.svg",
];

/** Where a result came from, and with which options. */
export interface Origin extends Pick<CheckOptions, "allow" | "tolerance" | "unboundedUlps" | "timeout"> {
  /** JSON has no RegExp. */
  readonly match?: { readonly source: string; readonly flags: string };
  readonly casePath?: string;
  /** The absolute path that the files in `lines` are relative to. */
  readonly folder?: string;
  /** The lines of the user's source that the result still has something of. */
  readonly lines: readonly Place[];
  readonly history: readonly { readonly seconds: number; readonly tokens: number }[];
  readonly rate: Rate;
}

/** Undefined unless a reduction wrote the folder. */
export async function readOrigin(folder: string): Promise<Origin | undefined> {
  const path = join(folder, ORIGIN_FILE);
  return existsSync(path) ? JSON.parse(await readFile(path, "utf8")) : undefined;
}

/** After a kill, a power cut or a full disk, the file is the old one or the new one. */
export async function writeFileAtomically(path: string, data: string | Uint8Array, draft = `${path}.part`) {
  try {
    const file = await open(draft, "w");
    try {
      await file.writeFile(data);
      await file.sync();
    } finally {
      await file.close();
    }
    moveIntoPlace(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}
