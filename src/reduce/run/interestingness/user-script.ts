// The user's own test, run as C-Reduce runs it: with no arguments, in a new folder that holds the candidate.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:fs";
import { access, mkdir, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Case } from "../../../case/case.js";
import { caseFiles, formatCaseFile } from "../../../case/save.js";
import { sourceNameOf } from "../../../case/source-name.js";
import { killGroup } from "../../../device/cleanup.js";
import { killOnExit, scratchFolder } from "../../../device/scratch.js";
import { InputError } from "../../../errors.js";
import { timerDelay } from "../../../timer.js";

const DEFAULT_SECONDS = 300;
const MAX_OUTPUT_LENGTH = 2000;

interface ScriptOptions {
  /** The name that the script expects the kernel under. */
  readonly name: string;
  /** Whether case.json and the data are written beside it. */
  readonly withCase: boolean;
  readonly timeout?: number;
}

export class UserScript {
  /** How the last run ended, and the end of what it printed. */
  lastOutput = "";

  private constructor(
    readonly path: string,
    private readonly options: ScriptOptions,
  ) {}

  static async open(given: string, options: ScriptOptions): Promise<UserScript> {
    const path = resolve(given);
    const found = await stat(path).catch(() => undefined);
    if (!found?.isFile()) throw new InputError(`${given}: the test is not a file. Give the path of a script.`);
    await access(path, constants.X_OK).catch(() => {
      throw new InputError(`${given}: the test is not executable. Run "chmod +x" on it.`);
    });
    return new UserScript(path, options);
  }

  async accepts(candidate: Case, signal?: AbortSignal, withCase = this.options.withCase): Promise<boolean> {
    const folder = scratchFolder();
    const [work, temporary] = [join(folder, "work"), join(folder, "tmp")];
    try {
      await Promise.all([mkdir(work), mkdir(temporary)]);
      await Promise.all(
        [...this.filesOf(candidate, withCase)].map(([name, content]) => writeFile(join(work, name), content)),
      );
      return await this.run(work, temporary, signal);
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private filesOf(candidate: Case, withCase: boolean): Map<string, string | Uint8Array> {
    const { name } = this.options;
    const files = withCase ? caseFiles(candidate) : new Map<string, string | Uint8Array>();
    if (withCase)
      files.set("case.json", formatCaseFile({ ...JSON.parse(String(files.get("case.json"))), source: name }));
    files.delete(sourceNameOf(candidate.file));
    return files.set(name, candidate.source);
  }

  private async run(cwd: string, temporary: string, signal?: AbortSignal): Promise<boolean> {
    signal?.throwIfAborted();
    const env = { ...process.env, PWD: cwd, TMPDIR: temporary, TEMP: temporary, TMP: temporary };
    const shell = /\.(bat|cmd)$/i.test(this.path);
    const command = shell ? `"${this.path}"` : this.path;
    const child = spawn(command, {
      cwd,
      env,
      shell,
      detached: true,
      windowsHide: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    killOnExit(child);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output = (output + chunk).slice(-MAX_OUTPUT_LENGTH);
      });
    }
    const stop = () => child.pid !== undefined && killGroup(child.pid);
    const seconds = this.options.timeout ?? DEFAULT_SECONDS;
    const timer = setTimeout(stop, timerDelay(seconds));
    signal?.addEventListener("abort", stop);
    try {
      const [status] = await once(child, "exit").catch((error: Error) => {
        throw new InputError(
          `${this.path}: the test cannot be started (${error.message}). ` +
            'Check the program that its "#!" line names, and that its lines do not end in CRLF.',
        );
      });
      signal?.throwIfAborted();
      const ending = status === null ? `was killed, or ran past ${seconds} s` : `ended with status ${status}`;
      this.lastOutput = `It ${ending}.\n${output}`.trim();
      return status === 0;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      child.stdout.destroy();
      child.stderr.destroy();
    }
  }
}
