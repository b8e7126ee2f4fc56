// The user's own test, run as C-Reduce runs it: with no arguments, in a new folder that holds the candidate.
import type { SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:fs";
import { access, mkdir, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Case } from "../../../case/case.js";
import { caseFiles, formatCaseFile } from "../../../case/save.js";
import { sourceNameOf } from "../../../case/source-name.js";
import { removeFolder } from "../../../device/cleanup.js";
import { killGroup } from "../../../device/process-group.js";
import { scratchFolder, spawnChild } from "../../../device/scratch.js";
import { IS_WINDOWS } from "../../../device/windows/api.js";
import { batchCommand, isBatchFile } from "../../../device/windows/batch-file.js";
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
    if (IS_WINDOWS && !isBatchFile(path) && !/\.(exe|com)$/i.test(path)) {
      throw new InputError(`${given}: Windows cannot start this test. Give a .cmd file that runs it, or an .exe.`);
    }
    if (!IS_WINDOWS && isBatchFile(path))
      throw new InputError(`${given}: only Windows runs a batch file. Give a shell script.`);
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
      removeFolder(folder);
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

  private start(cwd: string, env: NodeJS.ProcessEnv) {
    const options: SpawnOptions = { cwd, env, stdio: ["ignore", "pipe", "pipe"] };
    try {
      if (!isBatchFile(this.path)) return spawnChild(this.path, [], options);
      const { shell, line, variables } = batchCommand([this.path]);
      return spawnChild(shell, [line], { ...options, env: { ...env, ...variables }, windowsVerbatimArguments: true });
    } catch (error) {
      return this.cannotStart(error as Error);
    }
  }

  private cannotStart({ message }: Error): never {
    const remedy = IS_WINDOWS
      ? "Check that it is a program for this machine."
      : 'Check the program that its "#!" line names, and that its lines do not end in CRLF.';
    throw new InputError(`${this.path}: the test cannot be started (${message}). ${remedy}`);
  }

  private async run(cwd: string, temporary: string, signal?: AbortSignal): Promise<boolean> {
    signal?.throwIfAborted();
    const env = { ...process.env, PWD: cwd, TMPDIR: temporary, TEMP: temporary, TMP: temporary };
    const child = this.start(cwd, env);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output = (output + chunk).slice(-MAX_OUTPUT_LENGTH);
      });
    }
    let isStopped = false;
    const stop = () => {
      isStopped = true;
      if (child.pid !== undefined) killGroup(child.pid);
    };
    const seconds = this.options.timeout ?? DEFAULT_SECONDS;
    const timer = setTimeout(stop, timerDelay(seconds));
    signal?.addEventListener("abort", stop);
    try {
      const [code] = await once(child, "exit").catch((error: Error) => this.cannotStart(error));
      // On Windows a killed process has an exit code too, which may be 0.
      const status = isStopped ? null : code;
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
