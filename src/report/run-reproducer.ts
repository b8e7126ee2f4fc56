// Runs a reproducer as a program of its own, as its reader will.
import { once } from "node:events";
import { removeFolder } from "../device/cleanup.js";
import type { Environment } from "../device/local.js";
import { scratchFolder, spawnChild } from "../device/scratch.js";
import type { OpenSide } from "../oracle/verdict-types.js";
import { timerDelay } from "../timer.js";
import type { BugContext, RunLimits } from "./bug-context.js";
import type { Verification } from "./language-reports.js";

interface ProcessResult {
  readonly status: number | null;
  readonly output: string;
  readonly timedOut?: true;
}

/** How to start the reproducer with only one side's driver loaded. */
export interface Invocation {
  readonly command: readonly string[];
  environment(scratch: string): Environment;
}

/** Undefined for a side on which it cannot run. */
type Invoker = (open: OpenSide) => Promise<Invocation | undefined>;

const BUG = 1;
const CANNOT_RUN = 2;
const MOST_OUTPUT = 1 << 16;

/** Undefined if it cannot run on the wrong side. */
export async function verifyOnBothSides(context: BugContext, invoke: Invoker): Promise<Verification | undefined> {
  const { wrong, other, bug } = context;
  const showsBug = ({ status, output, timedOut }: ProcessResult) => {
    // A driver may take over the signal handlers, and then a crash ends the program with no status.
    const hasCrashed = bug.symptom.kind === "crash" && status !== 0 && status !== CANNOT_RUN;
    // A call that never returns keeps a script's own timer from firing.
    const hasHung = bug.symptom.kind === "hang" && timedOut;
    return (status === BUG || hasCrashed || hasHung === true) && context.matchesLog(output);
  };
  const [bad, good] = await Promise.all([
    invoke(wrong).then((invocation) => invocation && repeat(invocation, context, showsBug)),
    bug.wrong === "both" ? undefined : invoke(other).then((invocation) => invocation && repeat(invocation, context)),
  ]);
  if (!bad) return undefined;
  const status = showsBug(bad) ? "shows the bug" : "does not show the bug";
  return { status, output: bad.output, passesElsewhere: good && good.status === 0 };
}

/** If the bug is flaky, it runs again until `showsBug`. */
async function repeat(
  { command, environment }: Invocation,
  context: BugContext,
  showsBug = (_: ProcessResult) => true,
) {
  const folder = scratchFolder();
  try {
    const env = environment(folder);
    for (let runs = 1; ; runs++) {
      const result = await execute(command, folder, env, 3 * context.hangSeconds, context.limits);
      if (showsBug(result) || result.status === CANNOT_RUN || runs >= context.repeats) return result;
    }
  } finally {
    removeFolder(folder);
  }
}

export function execute(
  command: readonly string[],
  cwd: string,
  env: Environment,
  seconds: number,
  { limit, signal }: Pick<RunLimits, "limit"> & { readonly signal?: AbortSignal },
) {
  return limit(async (): Promise<ProcessResult> => {
    signal?.throwIfAborted();
    const limits = { timeout: timerDelay(seconds), killSignal: "SIGKILL", signal } as const;
    const child = spawnChild(command[0], command.slice(1), { cwd, env, ...limits });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (output.length < MOST_OUTPUT) output += text;
      });
    }
    const [status] = await once(child, "close");
    return { status, output, ...(child.killed && { timedOut: true }) };
  });
}
