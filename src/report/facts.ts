import type { Place } from "../ir/tree.js";
import type { BugContext } from "./bug-context.js";
import type { Reproducer, Verification } from "./language-reports.js";
import type { OriginalResult } from "./original.js";
import type { Redact } from "./privacy.js";
import type { ReproducerSpec } from "./reproducer-spec.js";
import type { StandaloneCase } from "./standalone.js";
import type { Survey } from "./survey.js";
import type { Trigger } from "./triggers/triggers.js";

/** What a report says. Logs and messages go through `redact` before they are shown. */
export interface ReportFacts extends OriginalResult {
  readonly context: BugContext;
  readonly standalone: StandaloneCase;
  readonly spec: ReproducerSpec;
  readonly reproducers: readonly Reproducer[];
  readonly survey: Survey;
  readonly repro: Verification;
  readonly triggers: readonly Trigger[];
  /** Whether the workaround is for another, larger kernel. */
  readonly isReduced: boolean;
  /** The lines of the original that the case still has something of. */
  readonly surviving: readonly Place[];
  readonly redact: Redact;
}
