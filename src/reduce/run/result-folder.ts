// The folder that always holds a whole result, whenever the process is killed.

import { existsSync, readFileSync } from "node:fs";
import { mkdir, readdir, realpath, rm, rmdir } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import type { Launch } from "../../case/case.js";
import { caseFiles, formatCaseFile } from "../../case/save.js";
import { sourceNameOf } from "../../case/source-name.js";
import { InputError } from "../../errors.js";
import { METADATA_FOLDER, ORIGIN_FILE, REPORT_FILES, writeFileAtomically } from "../../oracle/result-folder-files.js";
import { digest } from "../digest.js";
import { lockFolder } from "./lock.js";
import { migrateFromV1 } from "./migrate-v1.js";
import { NOTE_FILE } from "./no-driver-bug-note.js";
import { decodeState, encodeState, FORMAT_VERSION, type SavedState } from "./saved-state.js";

const STATE_FILE = join(METADATA_FOLDER, "state.json");
const DATA_FOLDER = join(METADATA_FOLDER, "data");
const RESULT_FILE = /^(kernel\.cl|shader\.wgsl|case\.json|arg\d+\.bin)$/;

type FileContent = string | Uint8Array;

export class ResultFolder {
  /** The digest of each file of the result that is known to be on disk. */
  private readonly published = new Map<string, string>();

  private constructor(
    readonly path: string,
    private readonly input: Launch,
    private readonly withCase: boolean,
    private readonly release: () => Promise<void>,
  ) {}

  /** Throws unless the folder is new, empty or one of ours, and no other run has it. */
  static async claim(path: string, input: Launch, withCase: boolean): Promise<ResultFolder> {
    const made = await mkdir(path, { recursive: true }).catch((error: Error) => {
      throw new InputError(`${path}: cannot make the output folder (${error.message}). Choose another.`);
    });
    const source = input.folder && resolve(input.folder, input.file);
    const home = source && (await realpath(dirname(source)).catch(() => undefined));
    if (home === (await realpath(path))) {
      throw new InputError(`${path}: the output folder holds the input, which is never changed. Choose another.`);
    }
    const names = await readdir(path);
    if (names.length > 0 && !names.includes(METADATA_FOLDER)) {
      throw new InputError(
        `${path}: the output folder holds other files, such as ${names[0]}. Choose a new or empty one.`,
      );
    }
    const unlock = await lockFolder(path);
    if (!unlock) throw new InputError(`${path}: another run is using this folder. Wait for it, or choose another.`);
    return new ResultFolder(path, input, withCase, async () => {
      if (made && (await readdir(path).catch(() => [""])).length === 0) await rmdir(path);
      await unlock();
    });
  }

  get cachePath(): string {
    return join(this.path, METADATA_FOLDER, "cache.jsonl");
  }

  /** What an earlier run on this input left. */
  load(input: string): SavedState | undefined {
    const file = join(this.path, STATE_FILE);
    if (!existsSync(file)) return undefined;
    const remedy = "Choose another output folder, or delete this one.";
    try {
      const text = readFileSync(file, "utf8");
      const found: Partial<SavedState> = JSON.parse(text);
      if (found.version !== FORMAT_VERSION && found.version !== 1)
        throw new InputError("another version of clshrink wrote this result");
      if (found.input !== input) throw new InputError("the input has changed since this result was made from it");
      const own = this.inputData();
      const state = decodeState(
        text,
        (name) => own.get(name) ?? new Uint8Array(readFileSync(join(this.path, DATA_FOLDER, `${name}.bin`))),
      );
      return found.version === 1 ? migrateFromV1(state, this.cachePath) : state;
    } catch (error) {
      const cause =
        error instanceof InputError ? error.message : `its saved state is damaged (${(error as Error).message})`;
      throw new InputError(`${this.path}: ${cause}. ${remedy}`);
    }
  }

  /** Without this call, the first save deletes the report of an earlier run. */
  async keepReportIfUnchanged(): Promise<void> {
    for (const name of await readdir(this.path))
      if (RESULT_FILE.test(name)) this.published.set(name, digest(readFileSync(join(this.path, name))));
  }

  /** One call at a time. If it throws, the folder holds the result before or this one. */
  async save(state: SavedState, note?: string): Promise<void> {
    await mkdir(join(this.path, DATA_FOLDER), { recursive: true });
    const { text, data } = encodeState(state);
    const own = this.inputData();
    const needed = new Set<string>();
    for (const [name, bytes] of data) if (!own.has(name)) needed.add(await this.store(bytes, ".bin"));
    await this.write(STATE_FILE, text);
    await this.publish(
      this.withCase
        ? caseFiles(state.best.launch)
        : new Map([[sourceNameOf(state.best.launch.file), state.best.launch.source]]),
    );
    await this.write(ORIGIN_FILE, JSON.stringify(state.origin));
    await (note ? this.write(NOTE_FILE, note) : this.remove([NOTE_FILE]));
    const stored = await readdir(join(this.path, DATA_FOLDER));
    await this.remove(stored.filter((name) => !needed.has(name)).map((name) => join(DATA_FOLDER, name)));
  }

  close(): Promise<void> {
    return this.release();
  }

  /** The input is at hand whenever a run resumes, so its data needs no copy. */
  private inputData(): Map<string, Uint8Array> {
    const args = [this.input, ...(this.input.earlier ?? [])].flatMap((launch) => launch.args);
    return new Map(args.flatMap((given) => ("data" in given ? [[digest(given.data), given.data]] : [])));
  }

  private async publish(files: ReadonlyMap<string, FileContent>): Promise<void> {
    const changed = [...files].filter(([name, content]) => this.published.get(name) !== digest(content));
    if (changed.length === 0) return;
    await this.remove(REPORT_FILES);
    if (changed.length > 1 && existsSync(join(this.path, "case.json"))) {
      await this.pointToCopies(files, new Map(changed));
      if (!changed.some(([name]) => name === "case.json")) changed.push(["case.json", files.get("case.json") ?? ""]);
    }
    for (const [name, content] of changed) {
      this.published.delete(name);
      await this.write(name, content);
      this.published.set(name, digest(content));
    }
    await this.remove((await readdir(this.path)).filter((name) => RESULT_FILE.test(name) && !files.has(name)));
  }

  /** Two files cannot be replaced at once. So case.json first points to copies of the new ones. */
  private async pointToCopies(
    files: ReadonlyMap<string, FileContent>,
    changed: ReadonlyMap<string, FileContent>,
  ): Promise<void> {
    const copies = new Map<string, string>();
    for (const [name, content] of changed) {
      if (name !== "case.json") copies.set(name, `${METADATA_FOLDER}/data/${await this.store(content, extname(name))}`);
    }
    const redirected = JSON.parse(String(files.get("case.json")), (key, value) =>
      key === "source" || key === "file" ? (copies.get(value) ?? value) : value,
    );
    this.published.delete("case.json");
    await this.write("case.json", formatCaseFile(redirected));
  }

  private async store(content: FileContent, extension: string): Promise<string> {
    const name = digest(content) + extension;
    if (!existsSync(join(this.path, DATA_FOLDER, name))) await this.write(join(DATA_FOLDER, name), content);
    return name;
  }

  private write(name: string, content: FileContent): Promise<void> {
    return writeFileAtomically(join(this.path, name), content, join(this.path, METADATA_FOLDER, "draft"));
  }

  private async remove(names: readonly string[]): Promise<void> {
    await Promise.all(names.map((name) => rm(join(this.path, name), { force: true })));
  }
}
