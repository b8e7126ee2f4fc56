import { type Case, withNewViews } from "../case/case.js";
import { openSession } from "./session.js";
import type { CheckOptions, CheckResult } from "./verdict.js";

/** Builds the user's own text on both sides, holds each against the reference, and says whose fault a difference is. */
export async function check(c: Case, options: CheckOptions = {}): Promise<CheckResult> {
  const session = await openSession(withNewViews(c), options);
  try {
    return await session.check();
  } finally {
    await session.close();
  }
}
