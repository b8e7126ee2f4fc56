import { type Case, withNewViews } from "../case/case.js";
import { termsOf } from "../case/source-name.js";
import { languageOf } from "../languages/registry.js";
import { chooseBad } from "./choose-sides.js";
import { caveatsOf, evidenceOf } from "./describe-verdict.js";
import { layoutsOf } from "./inspect-kernel.js";
import { OpenDevices } from "./open-sides.js";
import { modelOf, withMacros } from "./query-side-settings.js";
import { ReferenceRun, WHOLE_LAUNCH } from "./reference-run.js";
import { Resources } from "./resources.js";
import { readChecked } from "./session.js";
import { SideModel } from "./side-model.js";
import { checkOptions } from "./validate-options.js";
import type { CheckOptions, ParsedLaunch, RunResult } from "./verdict-types.js";

export type RunCaseOptions = Pick<CheckOptions, "device" | "allow" | "unboundedUlps" | "timeout" | "signal">;

/** One launch on one device: by default the case's bad side. */
export async function run(c: Case, options: RunCaseOptions = {}): Promise<RunResult> {
  checkOptions(options);
  const { timeout, signal } = options;
  const resources = new Resources({});
  try {
    const device = await new OpenDevices(resources).open(await chooseBad(c, options, resources));
    const base = await SideModel.open(resources.reference, languageOf(c.file), options);
    const model = await withMacros(modelOf(base, device, device), c, device);
    const parsed = readChecked(model, withNewViews(c));
    const described = { side: device.side, layouts: layoutsOf(parsed) };
    if (device.isReference) return { ...described, ...(await interpret(model, parsed, signal)) };
    const limits = timeout === undefined ? undefined : { build: timeout, run: timeout };
    const outcome = await device.run(parsed.launch, { timeout: limits, signal });
    const unmet = parsed.checks.unmetNeed(outcome, parsed, device.info);
    return { ...described, outcome, notes: unmet ? [`${device.name} need not run this kernel: ${unmet}.`] : [] };
  } finally {
    await resources.close();
  }
}

async function interpret(
  model: SideModel,
  parsed: ParsedLaunch,
  signal?: AbortSignal,
): Promise<Pick<RunResult, "outcome" | "notes">> {
  const first = await ReferenceRun.open(model, parsed, WHOLE_LAUNCH, signal);
  const referenceRun = first.partial ? first : await first.withAlternatives(signal);
  const found = referenceRun.result;
  if (found.status !== "ok") return { outcome: found, notes: [] };
  const notes = [...found.notes, ...caveatsOf(evidenceOf(referenceRun), termsOf(parsed.launch.file))];
  if (referenceRun.partial)
    return { outcome: { status: "unchecked", message: "the launch takes too many steps" }, notes };
  return { outcome: { status: "ok", buffers: found.buffers, stdout: found.stdout }, notes };
}
