// The output folder. We write over no file that we did not write.

import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Case } from "../case/case.js";
import { sourceNameOf } from "../case/source-name.js";
import { InputError } from "../errors.js";
import { METADATA_FOLDER, ORIGIN_FILE, REPORT_FILES, writeFileAtomically } from "../oracle/result-folder-files.js";

export type FileContents = ReadonlyMap<string, string | Uint8Array>;

const WRITTEN = join(METADATA_FOLDER, "report.json");

export async function holdsCase(folder: string, c: Case): Promise<boolean> {
  return c.source === (await readFile(join(folder, sourceNameOf(c.file)), "utf8").catch(() => undefined));
}

/** The case goes beside the report, unless it is there already. Gives the names written. */
type ReportWriter = (report: FileContents, caseFiles: FileContents) => Promise<string[]>;

/** Refuses now what it would have to refuse after all the work. */
export async function openReportFolder(path: string, c: Case): Promise<ReportWriter> {
  const written = await readFile(join(path, WRITTEN), "utf8").catch(() => "[]");
  const ours: readonly string[] = existsSync(join(path, ORIGIN_FILE)) ? REPORT_FILES : JSON.parse(written);
  const isForeign = (name: string) => !ours.includes(name) && existsSync(join(path, name));
  // If the case was read from here, its files are the user's input.
  const isCaseFolder = c.folder !== undefined && resolve(path) === resolve(c.folder);
  const hasSameCase = isCaseFolder || (await holdsCase(path, c));
  const foreign = [...REPORT_FILES, ...(hasSameCase ? [] : [sourceNameOf(c.file), "case.json"])].find(isForeign);
  if (foreign) {
    throw new InputError(`${join(path, foreign)} is not from a report of this case. Move it, or name another folder.`);
  }
  if (existsSync(path) && !statSync(path).isDirectory()) throw new InputError(`${path} is a file. Name a folder.`);
  return async (report, caseFiles) => {
    const hasCase = isCaseFolder || [...caseFiles.keys()].some(isForeign);
    const files = new Map([...(hasCase ? [] : caseFiles), ...report]);
    const kept = ours.filter((name) => !REPORT_FILES.includes(name));
    const put = (name: string, data: string | Uint8Array) =>
      writeFileAtomically(join(path, name), data, join(path, METADATA_FOLDER, "report.part"));
    try {
      await mkdir(join(path, METADATA_FOLDER), { recursive: true });
      await put(WRITTEN, JSON.stringify([...new Set([...ours, ...files.keys()])]));
      for (const name of REPORT_FILES) {
        if (ours.includes(name) && !files.has(name)) await rm(join(path, name), { force: true });
      }
      for (const [name, data] of files) await put(name, data);
      await put(WRITTEN, JSON.stringify([...new Set([...kept, ...files.keys()])]));
    } catch (cause) {
      const remedy = "Make room, or name another folder.";
      throw new InputError(`Cannot write the report to ${path}: ${(cause as Error).message}. ${remedy}`, { cause });
    }
    return [...files.keys()];
  };
}
