import type { Case } from "../../case/case.js";
import { isOutOfSpace } from "../../device/retry.js";
import type { Predicate } from "../result.js";
import { type Arbiter, type Proof, type Sighting, Upset } from "./arbiter.js";
import type { Profile, Suspect } from "./guard.js";
import { resultCase } from "./result-case.js";
import type { Strictness } from "./strictness.js";

/** Asks the user's own test. It has no device that we could see the health of. */
export class TestArbiter implements Arbiter {
  driverRuns = 0;

  constructor(
    private readonly predicate: Predicate,
    private readonly sides: Pick<Case, "bad" | "good" | "expect">,
    readonly strictness: Strictness,
  ) {}

  async ask(suspect: Suspect, _best?: Profile, signal?: AbortSignal): Promise<Sighting | undefined> {
    return (await this.strictness.shows((fresh) => this.fails(suspect, fresh, signal)))
      ? { differences: [] }
      : undefined;
  }

  async confirm(suspect: Suspect, signal?: AbortSignal): Promise<boolean> {
    if (await this.ask(suspect, undefined, signal)) return true;
    this.strictness.noteMiss("warm");
    return false;
  }

  async prove(suspect: Suspect, signal?: AbortSignal): Promise<Proof | undefined> {
    const { rate } = this.strictness.precautions;
    return (await this.confirm(suspect, signal)) ? { differences: [], rate } : undefined;
  }

  async fails(suspect: Suspect, _fresh: boolean, signal?: AbortSignal): Promise<boolean> {
    this.driverRuns++;
    try {
      return await this.predicate(this.caseOf(suspect), signal);
    } catch (error) {
      throw isOutOfSpace(error) ? new Upset("the disk is full", { cause: error }) : error;
    }
  }

  async isWell(): Promise<boolean> {
    return true;
  }

  caseOf(suspect: Suspect): Case {
    return resultCase(suspect, this.sides);
  }
}
