// What a language supplies for a report.

import type { Place } from "../ir/tree.js";
import type { ExternalCheck, OpenSide } from "../oracle/verdict-types.js";
import type { KernelFiles } from "../source/kernel-files.js";
import type { TextEdit } from "../source/source-file.js";
import type { BugContext } from "./bug-context.js";
import type { DocumentBlock, Inline } from "./document.js";
import type { Redact } from "./privacy.js";
import type { ReproducerSpec } from "./reproducer-spec.js";
import type { StandaloneCase } from "./standalone.js";
import type { Survey } from "./survey.js";
import type { Variant } from "./triggers/variant-runner.js";

export interface Reproducer {
  readonly name: string;
  readonly text: string;
  /** With code in backticks. */
  readonly description: string;
  /** What it cannot express or check. */
  readonly gaps?: readonly string[];
}

export type Verification =
  | { readonly status: "not built" | "not run"; readonly reason: string }
  | {
      readonly status: "shows the bug" | "does not show the bug";
      /** What it printed on the wrong side. */
      readonly output: string;
      /** Whether it exits 0 on the other side. Absent unless that is a right driver on this machine. */
      readonly passesElsewhere?: boolean;
    };

export interface RewriteSite {
  readonly at: Place;
  /** The variable or function that is changed. A reduction keeps such names. */
  readonly name?: string;
  readonly edits: readonly TextEdit[];
}

/** It edits text, so it also serves the original. A site may be wrong: the reference checks it before a driver runs it. */
export interface SourceRewrite {
  /** What it does, with code in backticks. */
  readonly title: string;
  sites(code: KernelFiles): Iterable<RewriteSite>;
}

/** A change that needs no edit of the source. */
export interface SettingChange {
  /** The verb that goes before `setting`, such as `Build with`. */
  readonly change: string;
  readonly setting: string;
  readonly variant: Variant;
}

/** A part and its version. A row with no version is left out. */
export type SystemRow = readonly [string, Inline | false | undefined];

export interface LanguageReports {
  /** The language's name on a Markdown code block. */
  readonly syntax: string;
  /** What the reference checks for. */
  readonly checkedFaults: string;
  /** For each outside tool, the sentence that says it found nothing. */
  readonly cleanChecks: Partial<Record<ExternalCheck["tool"], string>>;
  describeLaunch(spec: ReproducerSpec): DocumentBlock[];
  /** With the `host`'s rows among them. `here` marks a label that is about this machine, if the device is on another. */
  describeSystem(wrong: OpenSide, host: readonly SystemRow[], here: string): SystemRow[];
  /** Runs the case on other devices. */
  survey(context: BugContext, redact: Redact): Promise<Survey>;
  /** The first is the main one. */
  reproducers(spec: ReproducerSpec): Reproducer[];
  /** The reproducer that `verify` runs, whether it is built first, and the shell command for that on this side. */
  verified(wrong: OpenSide): { readonly name: string; readonly isBuilt: boolean; readonly command: string };
  /** Runs that reproducer on both sides. */
  verify(reproducers: readonly Reproducer[], context: BugContext, standalone: StandaloneCase): Promise<Verification>;
  /** The smallest changes first, which is the order in which they are tried as workarounds. */
  readonly rewrites: readonly SourceRewrite[];
  settingsOf(source: KernelFiles, wrong: OpenSide): SettingChange[];
}
