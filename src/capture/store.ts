import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Case } from "../case/case.js";
import { caseFiles } from "../case/save.js";
import { InputError } from "../errors.js";
import { moveIntoPlace } from "../move-into-place.js";

const DATA_FOLDER = "data";

export interface CapturedCase {
  readonly folder: string;
  readonly kernel: string;
  /** The short name of the device that the application used. */
  readonly device: string;
  /** A case from a `build` that crashed, hung or was refused has made-up arguments. */
  readonly stage: "build" | "launch";
}

/** `flush` waits for the disk, since the next call into the driver may freeze the machine. */
export function writeFiles(
  folder: string,
  files: Iterable<readonly [string, string | Uint8Array]>,
  flush = true,
): void {
  for (const [name, data] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data, { flush });
  }
}

/** The output folder: a numbered folder for each case, and one for the data that they share. */
export class CaseStore {
  /** With the shared files that each needs. */
  private readonly saved = new Map<CapturedCase, { number: number; data: readonly string[] }>();
  /** The size of each shared file. */
  private readonly shared = new Map<string, number>();

  constructor(
    private readonly folder: string,
    readonly maxBytes: number,
  ) {
    let names: string[];
    try {
      mkdirSync(folder, { recursive: true });
      names = readdirSync(folder);
    } catch (cause) {
      throw new InputError(`Cannot write in ${folder}: ${(cause as Error).message}. Name another folder with -o.`);
    }
    if (names.length > 0) throw new InputError(`${folder} holds other files. Name a new or empty folder with -o.`);
  }

  get cases(): CapturedCase[] {
    return [...this.saved.keys()];
  }

  /** Undefined if the data would pass the size limit. */
  save(
    c: Case,
    headers: ReadonlyMap<string, Uint8Array>,
    stage: CapturedCase["stage"],
    number = ([...this.saved.values()].at(-1)?.number ?? 0) + 1,
  ): CapturedCase | undefined {
    const data = new Map<string, Uint8Array>();
    const share = (bytes: Uint8Array) => {
      const name = `${createHash("sha256").update(bytes).digest("hex").slice(0, 20)}.bin`;
      data.set(name, bytes);
      return `../${DATA_FOLDER}/${name}`;
    };
    const files = caseFiles(c, stage === "launch" ? share : undefined);
    const fresh = [...data].filter(([name]) => !this.shared.has(name));
    const sizes = [...this.shared.values(), ...fresh.map(([, bytes]) => bytes.length)];
    if (sizes.reduce((total, size) => total + size, 0) > this.maxBytes) return undefined;

    let name = `${String(number).padStart(4, "0")}-${c.kernel.replace(/[^\p{L}\d_]/gu, "_").slice(0, 80)}`;
    while (existsSync(join(this.folder, name))) name += "_";
    const captured = { folder: join(this.folder, name), kernel: c.kernel, device: c.bad?.device ?? "", stage };
    // Under a hidden name until it is whole.
    const unfinished = join(this.folder, `.${name}`);
    try {
      writeFiles(join(this.folder, DATA_FOLDER), fresh);
      writeFiles(unfinished, [...headers, ...files]);
      moveIntoPlace(unfinished, captured.folder);
    } catch (error) {
      rmSync(unfinished, { recursive: true, force: true });
      for (const [file] of fresh) this.removeShared(file);
      throw error;
    }
    for (const [file, bytes] of fresh) this.shared.set(file, bytes.length);
    this.saved.set(captured, { number, data: [...data.keys()] });
    return captured;
  }

  remove(captured: CapturedCase): void {
    const data = this.saved.get(captured)?.data ?? [];
    this.saved.delete(captured);
    rmSync(captured.folder, { recursive: true, force: true });
    const needed = new Set([...this.saved.values()].flatMap((other) => other.data));
    for (const file of data) if (!needed.has(file)) this.removeShared(file);
  }

  private removeShared(file: string): void {
    this.shared.delete(file);
    rmSync(join(this.folder, DATA_FOLDER, file), { force: true });
  }
}
