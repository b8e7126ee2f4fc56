// Runs a faulty kernel as it is, to say whether the sides differ on it.
import { termsOf } from "../case/source-name.js";
import type { Outcome, Output } from "../device/device.js";
import { describeSymptom, sideResultOf } from "../oracle/classify-symptom.js";
import { areIdentical, compare } from "../oracle/compare.js";
import type { Expectation } from "../oracle/comparison-types.js";
import { layoutsOf } from "../oracle/inspect-kernel.js";
import type { OpenDevice } from "../oracle/open-sides.js";
import type { Session } from "../oracle/session.js";
import { firstLimits } from "../oracle/timeouts.js";
import type { CheckResult } from "../oracle/verdict-types.js";
import type { Repairer } from "./repairer.js";

/** A faulty kernel may well never end, and the answer does not depend on this run. */
const RUN_SECONDS = 10;

export interface UnrepairedRun {
  /** Absent if there was nothing to compare. */
  readonly differ?: boolean;
  /** A side fails, or gives what the repaired kernel cannot give. */
  readonly goesWrong: boolean;
  readonly sentence: string;
}

/** `repaired` is the check of the repaired kernel. Its expectation stands for a side that did not run. */
export async function runUnrepaired(
  session: Session,
  { faults, safeOnGpu }: Repairer,
  repaired: CheckResult | undefined,
  signal?: AbortSignal,
): Promise<UnrepairedRun> {
  const { bad, good, parsed } = session;
  const { kernel } = termsOf(parsed.launch.file);
  const { timeout } = session.pair.options;
  const unknown = (why: string) => ({ goesWrong: false, sentence: `Whether the sides differ is not known: ${why}.` });
  if (faults.some(({ kind }) => kind === "endless-loop")) return unknown(`the ${kernel} never ends, so it was not run`);
  if ((bad.isGpu || good.isGpu) && !safeOnGpu)
    return unknown(`as it is, the ${kernel} could hang or harm a GPU, so it was not sent to one`);
  const drivers = [bad, good].filter((side) => !side.isReference);
  const run = async (side: OpenDevice) => {
    const limits = { ...firstLimits(side.isGpu, timeout), run: timeout ?? RUN_SECONDS };
    return { side, outcome: await side.run(parsed.launch, { timeout: limits, signal }) };
  };
  const runs = (await Promise.all(drivers.map(run))).filter(({ outcome }) => outcome.status !== "refused");
  const describe = (outcome: Outcome) => {
    const { symptom } = sideResultOf(outcome, undefined, parsed);
    return symptom ? describeSymptom(symptom, kernel) : "runs it to its end";
  };
  if (runs.some(({ outcome }) => outcome.status !== "ok")) {
    const clauses = runs.map(({ side, outcome }) => `${side.name} ${describe(outcome)}`);
    const differ = runs.length < 2 || runs[0].outcome.status !== runs[1].outcome.status;
    return { differ, goesWrong: true, sentence: `As the ${kernel} is, ${clauses.join(", and ")}.` };
  }
  const outputs = runs.flatMap(({ outcome }) => (outcome.status === "ok" ? [outcome] : []));
  const expectation = repaired?.expectation;
  const isWrong = expectation !== undefined && outputs.some((output) => differsFrom(output, expectation));
  if (outputs.length === 2) {
    const differ = !areIdentical(layoutsOf(parsed), outputs[0], outputs[1]);
    const goesWrong = differ && (isWrong || repaired?.verdict === "agree");
    return { differ, goesWrong, sentence: `As the ${kernel} is, the sides ${differ ? "differ" : "agree"}.` };
  }
  if (outputs.length === 0 || !expectation)
    return unknown(`${runs.length > 0 ? "only one" : "neither"} runs the ${kernel}`);
  const how = isWrong ? "differs from" : "agrees with";
  const sentence = `As the ${kernel} is, ${runs[0].side.name} ${how} the reference's run of the repaired ${kernel}.`;
  return { differ: isWrong, goesWrong: isWrong, sentence };
}

function differsFrom({ buffers, stdout }: Output, expectation: Expectation): boolean {
  const padded = buffers.map((bytes, index) => {
    const expected = expectation.buffers[index];
    return bytes.length < expected.length ? Buffer.concat([bytes, expected.subarray(bytes.length)]) : bytes;
  });
  const { differing, printed, undecided } = compare(expectation, { buffers: padded, stdout }, true);
  return (differing > 0 || printed !== undefined) && undecided === undefined;
}
