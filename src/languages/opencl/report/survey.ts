// The case on every device, optimized and not.

import { splitOptions } from "../../../case/build-options.js";
import type { DeviceInfo } from "../../../device/device.js";
import { isReference } from "../../../oracle/choose-sides.js";
import { matches } from "../../../oracle/classify-symptom.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import { type BugContext, choiceOf } from "../../../report/bug-context.js";
import { code } from "../../../report/document.js";
import type { Redact } from "../../../report/privacy.js";
import { driverOf } from "../../../report/standalone.js";
import { describeResult, orReason, type Survey, type SurveyResult } from "../../../report/survey.js";
import { withoutOptions } from "../../../source/options.js";

interface SurveyRow {
  readonly name: string;
  readonly info?: DeviceInfo;
  readonly optimized: SurveyResult;
  readonly unoptimized: SurveyResult;
}

export async function survey(context: BugContext, redact: Redact): Promise<Survey> {
  const { parsed, pair } = context.session;
  const devices = await rowsOf(context);
  const rows = devices.map(({ name, info, optimized, unoptimized }) => [
    info?.device ?? name,
    info ? driverOf(info) : "",
    ...[optimized, unoptimized].map((result) => describeResult(result, context, redact)),
  ]);
  const alwaysFails = [devices[0].optimized, devices[0].unoptimized].every(
    (result) => typeof result !== "string" && result.symptom && matches(result.outcome, pair.options.match),
  );
  return {
    table: [["Device", "Driver", "Optimized", code(parsed.checks.unoptimizedOption)], ...rows],
    remark: alwaysFails ? ", and fails whether optimized or not" : undefined,
  };
}

/** The wrong side's device comes first. */
async function rowsOf(context: BugContext): Promise<SurveyRow[]> {
  const installed = context.limits.deadline.aborted ? [] : await context.session.resources.installedDevices();
  const { wrong, other } = context;
  const isRepeat = other.device === wrong.device || isReference(other.side);
  const sides = isRepeat ? [wrong] : [wrong, other];
  const others = installed.filter((info) => !sides.some((open) => open.info && isSame(open.info, info)));
  return Promise.all([
    ...sides.map((open) => rowOf(context, open.side.device, open.info, open)),
    ...others.map((info) => rowOf(context, info.name, info)),
  ]);
}

function isSame(a: DeviceInfo, b: DeviceInfo): boolean {
  return a.platform === b.platform && a.device === b.device && a.driverVersion === b.driverVersion;
}

async function rowOf(context: BugContext, name: string, info?: DeviceInfo, open?: OpenSide): Promise<SurveyRow> {
  const { session, bug, wrong } = context;
  const { parsed } = session;
  const { unoptimizedOption } = parsed.checks;
  const optimizing = (options?: string) => withoutOptions(options, [unoptimizedOption]);
  const variant = { ...parsed, launch: { ...parsed.launch, options: optimizing(parsed.launch.options) } };
  const wasOptimized = ![parsed.launch.options, wrong.side.options ?? ""]
    .flatMap(splitOptions)
    .includes(unoptimizedOption);
  const run = async (optimized: boolean): Promise<SurveyResult> => {
    // A flaky bug might not show in one more run.
    if (open === wrong && optimized === wasOptimized) return bug.result;
    const options = `${optimizing(open?.side.options)} ${optimized ? "" : unoptimizedOption}`.trim();
    const running = context.runSide(variant, open ? choiceOf(open, options) : { device: name, options });
    return orReason(running, context);
  };
  const [optimized, unoptimized] = await Promise.all([run(true), run(false)]);
  return { name, info, optimized, unoptimized };
}
