// The case as a vendor gets it: one file, and nothing about the user.

import { joinOptions, preprocessorOptions, withoutPreprocessorOptions } from "../case/build-options.js";
import type { Case, Side } from "../case/case.js";
import { parametersOf } from "../case/kernel-parameters.js";
import { isShader, sourceNameOf } from "../case/source-name.js";
import type { DeviceInfo } from "../device/device.js";
import { familyOf, prepareEnvironment } from "../device/local.js";
import type { Frontend } from "../ir/frontend.js";
import { describeSymptom } from "../oracle/classify-symptom.js";
import { layoutsOf } from "../oracle/inspect-kernel.js";
import { addOptions } from "../oracle/side-model.js";
import type { OpenSide, ParsedLaunch } from "../oracle/verdict-types.js";
import { replaceComments } from "../source/source-file.js";
import type { BugContext } from "./bug-context.js";
import type { UnneededVariables } from "./needed-variables.js";
import { publicOptions, publicSide, type Redact } from "./privacy.js";
import { checksOf, type KernelParameter, printfCheckOf, type ReproducerSpec } from "./reproducer-spec.js";

/** The variables that affect each driver's compiler. */
const DRIVER_VARIABLES = new Map([
  ["pocl", /^POCL_(?:WORK_GROUP|DEVICES|LLVM|VECTORIZER|EXTRA_BUILD|FULL_REPLICATION)/],
  ["rusticl", /^(?:RUSTICL_(?:ENABLE|FEATURES|CL_VERSION)|LP_NATIVE_VECTOR_WIDTH)$/],
  ["intel", /^CL_CONFIG_(?:USE_|CPU_)/],
  ["amd", /^(?:AMD_OCL_BUILD_OPTIONS|HSA_OVERRIDE_GFX_VERSION)/],
]);

export type StandaloneCase = Case & { readonly bad: Side; readonly good: Side };

/** A lone file stays as it was written. With headers, or with a private `-D`, it is preprocessed. */
export function standaloneOf(
  context: BugContext,
  { print }: Frontend,
  redact: Redact,
  unneeded: UnneededVariables,
): StandaloneCase {
  const { session, wrong, other } = context;
  const { parsed } = session;
  const { kernel, global, local, offset, args, earlier, expect } = session.case;
  const macros = (options = "") =>
    joinOptions(
      preprocessorOptions(options).flatMap(({ flag, value }) => (/^-[DU]$/.test(flag) ? [flag + value] : [])),
    );
  const allMacros = addOptions(macros(session.case.options), macros(wrong.side.options));
  // No printed shader has its overrides' values in it.
  const isVerbatim = isShader(session.case.file) || (parsed.files.size <= 1 && redact(allMacros) === allMacros);
  const portable = (options = "") => addOptions(isVerbatim ? macros(options) : "", withoutPreprocessorOptions(options));
  const sideOf = ({ side }: typeof wrong, dropped: readonly string[]) =>
    publicSide({ ...side, options: portable(side.options), env: without(dropped, side.env) }, redact);
  return {
    source: isVerbatim ? replaceComments(session.case.source, redact) : print(parsed.analysis.program),
    file: sourceNameOf(session.case.file),
    options: publicOptions(portable(session.case.options), redact),
    ...{ kernel, global, local, offset, args, earlier, expect },
    bad: sideOf(wrong, unneeded.wrong),
    good: sideOf(other, unneeded.other),
  };
}

export function reproducerSpecOf(
  context: BugContext,
  standalone: StandaloneCase,
  redact: Redact,
  unneeded: readonly string[],
): ReproducerSpec {
  const { expectation, symptom, result } = context.bug;
  const { info } = context.wrong;
  const { parsed } = context.session;
  const launch = { ...standalone, options: addOptions(standalone.options, standalone.bad.options) };
  return {
    title: titleOf(context.wrong, describeSymptom(symptom, context.terms.kernel)),
    launch,
    parameters: describeParameters(parsed),
    earlierParameters: (launch.earlier ?? []).map((one) =>
      describeParameters({ ...parsed, launch: { ...launch, ...one } }),
    ),
    side: standalone.bad.device,
    device: info && { platform: info.platform, device: info.device },
    env: publicSide({ device: "", env: without(unneeded, environmentOf(context.wrong)) }, redact).env ?? {},
    symptom,
    differences: result.differences,
    hangSeconds: context.hangSeconds,
    checks: expectation ? checksOf(launch, expectation, result.outcome) : [],
    printed: expectation && printfCheckOf(expectation, symptom),
    signedZeros: expectation?.signedZeros ?? true,
  };
}

function titleOf({ side, info }: OpenSide, symptom: string): string {
  if (!info) return `${side.device} ${symptom}`;
  if (!info.language) return `${driverOf(info)} ${symptom} on ${info.device}`;
  // A driver for the CPU has a name for its device that says the same again.
  const isNamed = info.type === "cpu" && info.driverVersion !== "unknown";
  return `${info.platform} ${symptom} on ${isNamed ? info.driverVersion : `${info.device} (${info.driverVersion})`}`;
}

function without(names: readonly string[], env: Side["env"] = {}): Side["env"] {
  const kept = Object.entries(env).filter(([name]) => !names.includes(name));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function describeParameters(parsed: ParsedLaunch): KernelParameter[] {
  const declared = parametersOf(parsed.analysis, parsed.launch);
  const layouts = layoutsOf(parsed);
  return parsed.launch.args.map((_, index) => {
    const layout = layouts.find(({ argument }) => argument === index);
    const own = declared.at(index);
    return layout ?? { name: own?.name || `argument${index}`, type: own && parsed.analysis.typeOf(own) };
  });
}

/** The platform and the driver's version, which may name the platform again. */
export function driverOf({ platform, driverVersion }: DeviceInfo): string {
  return driverVersion.startsWith(platform) ? driverVersion : `${platform} ${driverVersion}`;
}

/** The side's own variables, and those that its driver reads and would have had without them. */
function environmentOf({ side, info }: OpenSide): Record<string, string> {
  const pattern = info && DRIVER_VARIABLES.get(familyOf(info));
  const inherited = Object.entries(prepareEnvironment({ library: "" }, {}, "")).flatMap(([name, value]) =>
    value && pattern?.test(name) ? [[name, value]] : [],
  );
  return { ...Object.fromEntries(inherited), ...side.env };
}
