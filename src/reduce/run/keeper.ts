import { setTimeout as sleep } from "node:timers/promises";
import { isOutOfSpace } from "../../device/retry.js";
import { InputError } from "../../errors.js";
import type { ResultFolder } from "./result-folder.js";
import type { State } from "./state.js";

const RETRY_MILLISECONDS = 250;
const LONGEST_REST_MILLISECONDS = 1000;

/** Writes the latest state behind the search's back. A full disk only delays it. */
export class Keeper {
  private wanted?: () => State;
  private writing?: Promise<void>;
  private trouble?: unknown;
  private giveUpAt = Infinity;

  constructor(
    private readonly folder: ResultFolder | undefined,
    private readonly tell: (message: string) => void,
    private readonly signal?: AbortSignal,
  ) {}

  /** A state that is overtaken while an earlier one is being written is never even made. */
  keep(state: () => State): void {
    if (!this.folder) return;
    this.wanted = state;
    this.writing ??= this.write(this.folder).finally(() => {
      this.writing = undefined;
      if (this.wanted && !this.trouble) this.keep(this.wanted);
    });
  }

  /** Ends when all is on disk. Throws if there is still no room after `patience` seconds. */
  async flush(patience: number): Promise<void> {
    this.giveUpAt = performance.now() + patience * 1000;
    while (this.writing) await this.writing;
    this.giveUpAt = Infinity;
    if (!this.trouble) return;
    const cause = this.trouble instanceof Error ? this.trouble.message : String(this.trouble);
    throw new InputError(
      `${this.folder?.path}: cannot write the result (${cause}). Mend that, and the same command will resume.`,
      { cause: this.trouble },
    );
  }

  private async write(folder: ResultFolder): Promise<void> {
    for (let state = this.wanted; state; state = this.wanted) {
      try {
        const began = performance.now();
        await folder.save(state());
        this.trouble = undefined;
        if (this.wanted === state) this.wanted = undefined;
        // Writing a large tree takes the main thread, which the search needs too.
        else if (this.giveUpAt === Infinity)
          await sleep(Math.min(LONGEST_REST_MILLISECONDS, 3 * (performance.now() - began)));
      } catch (error) {
        if (!this.trouble && isOutOfSpace(error))
          this.tell(`The disk is full. ${folder.path} is written once it has room.`);
        this.trouble = error;
        if (!isOutOfSpace(error) || this.signal?.aborted || performance.now() > this.giveUpAt) return;
        await sleep(RETRY_MILLISECONDS);
      }
    }
  }
}
