import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import type { Sighting } from "./arbiter.js";

export interface Spent {
  readonly seconds: number;
  readonly driverRuns: number;
}

interface Entry extends Spent {
  readonly key: string;
  readonly sighting: Sighting | null;
}

/** The verdict on each candidate that was tested, a line of JSON each, so that a resumed run repeats none. */
export class Journal {
  /** What had been spent at the last entry of earlier runs. */
  readonly spent?: Spent;
  private readonly verdicts = new Map<string, Sighting | null>();
  private unwritten = "";

  /** With no path, nothing is kept beyond this run. */
  constructor(private readonly path?: string) {
    const lines = path && existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    for (const entry of lines.flatMap(parseLine)) {
      this.verdicts.set(entry.key, entry.sighting);
      this.spent = entry;
    }
  }

  /** Null if it did not show the bug, and undefined if it was never tested. */
  get(key: string): Sighting | null | undefined {
    return this.verdicts.get(key);
  }

  add(entry: Entry): void {
    this.verdicts.set(entry.key, entry.sighting);
    if (!this.path) return;
    // The line break comes first, to end a line that a kill or a full disk has torn.
    this.unwritten += `\n${JSON.stringify(entry)}`;
    try {
      appendFileSync(this.path, this.unwritten);
      this.unwritten = "";
    } catch {
      // It goes out with the next entry. What ails the disk is reported when the result is written.
    }
  }

  clear(): void {
    this.verdicts.clear();
    this.unwritten = "";
    if (this.path) rmSync(this.path, { force: true });
  }
}

function parseLine(line: string): Entry[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}
