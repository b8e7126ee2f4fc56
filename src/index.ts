/// <reference types="node" preserve="true" />
// The public names. The commands use nothing else.
import type { Case } from "./case/case.js";
import { type WithOldFields, type WithOldOptions, withOldNames } from "./deprecated.js";
import type * as Hunts from "./hunt/result.js";
import type * as Expectations from "./oracle/comparison-types.js";
import type { ExplainOptions } from "./oracle/legal-difference-types.js";
import type { Resources } from "./oracle/resources.js";
import type * as Verdicts from "./oracle/verdict-types.js";
import type * as Reductions from "./reduce/reduce-types.js";
import type * as Reports from "./report/report.js";
import type * as ReportedReductions from "./triage/reduce-and-report.js";
import type * as Triages from "./triage/result.js";

/** A function's modules are loaded at its first call, so that no command waits for those of another. */
function onDemand<Args extends unknown[], Result>(load: () => Promise<(...args: Args) => Promise<Result>>) {
  return async (...args: Args): Promise<Result> => (await load())(...args);
}

/** `onDemand` for a function that runs a case. Its drivers start first, and load while its modules do. */
function onDemandWithDrivers<Input extends Case | Reductions.BareSource, Result>(
  load: () => Promise<(input: Input, options: never, resources: Resources) => Promise<Result>>,
) {
  return async (input: Input, options: Reductions.ReduceOptions): Promise<Result> => {
    const { withResources } = await import("./oracle/resources.js");
    const c = "args" in input && options.test === undefined ? (input as Case) : undefined;
    return withResources(c, options, undefined, async (resources) =>
      (await load())(input, options as never, resources),
    );
  };
}

/** Reads a case file or its folder, a bare kernel, an Oclgrind `.sim` file or an Intercept Layer folder. */
export const loadCase = onDemand(async () => (await import("./case/load.js")).loadCase);
/** Reads a kernel's file with no launch, for a reduction by your own test. */
export const loadSource = onDemand(async () => (await import("./case/bare-kernel.js")).loadSource);
/** Writes a case file from a kernel's signature, and gives its path. */
export const initCase = onDemand(async () => (await import("./case/init.js")).initCase);
/** Runs a program, and writes a case for each recorded launch. */
export const capture = onDemand(async () => (await import("./capture/capture.js")).capture);
/** Runs a program with a patch, an edited source or an unoptimized kernel in the place of what it builds. */
export const exec = onDemand(async () => (await import("./capture/capture.js")).exec);

/** The installed OpenCL devices, each with the short name that selects it. */
export const listDevices = onDemand(async () => (await import("./device/local.js")).listDevices);
/** The pairs of a WGSL compiler and a driver that work here. */
export const listWebGpuDevices = onDemand(async () => (await import("./device/local.js")).listWebGpuDevices);
/** Opens a driver's device, or `"reference"`. Close it when you are done. */
export const openDevice = onDemand(async () => (await import("./oracle/open-public-device.js")).openDevice);
/** What works on this machine and what does not, with the remedy for each fault. */
export const diagnose = onDemand(async () => (await import("./device/local.js")).diagnose);
/** The same for WGSL. */
export const diagnoseWebGpu = onDemand(async () => (await import("./device/local.js")).diagnoseWebGpu);

/** One launch on one device. */
export const run = onDemand(async () => (await import("./oracle/run-case.js")).run);
/** Says whether a case shows a driver bug, a fault of the kernel, a legal difference or none. */
export const check: (c: Case, options?: Verdicts.CheckOptions & ExplainOptions) => Promise<CheckResult> = withOldNames(
  onDemandWithDrivers(async () => (await import("./triage/check.js")).check),
);
/** Makes a case as small as it can be while it stays well defined and shows the same bug. */
export const reduce: (input: Case | Reductions.BareSource, options?: ReduceOptions) => Promise<ReduceResult> =
  withOldNames(onDemandWithDrivers(async () => (await import("./reduce/reduce.js")).reduce));
/** Writes what a vendor asks for, and looks for a workaround. */
export const report: (c: Case, options: Reports.ReportOptions) => Promise<ReportResult> = withOldNames(
  onDemandWithDrivers(async () => (await import("./report/report.js")).report),
);
/** `reduce`, and then `report` into the same folder. */
export const reduceAndReport: (
  original: Case,
  options: ReduceAndReportOptions,
) => Promise<ReportedReduction | Exclude<ReduceResult, Reduction>> = withOldNames(
  onDemandWithDrivers(async () => (await import("./triage/reduce-and-report.js")).reduceAndReport),
);
/** Checks a folder of cases, reduces and reports each driver bug, and groups the results that are alike. */
export const triage: (folder: string, options: TriageOptions) => Promise<Triage> = onDemand(async () =>
  withOldNames((await import("./triage/triage.js")).triage),
);
/** Runs a program, compares its launches on both sides, and checks, reduces and reports those that differ. */
export const hunt: (command: readonly string[], options: HuntOptions) => Promise<Hunt> = onDemand(async () =>
  withOldNames((await import("./hunt/hunt.js")).hunt),
);
/** Checks a folder of past results on the present driver. */
export const retest = onDemand(async () => (await import("./triage/retest.js")).retest);

export { InputError } from "./errors.js";
export { valuesOf } from "./oracle/format-buffer-values.js";

// Their types.

export type { Capture, CapturedCase, CaptureOptions } from "./capture/capture.js";
export type { Argument, Case, KernelLaunch, Launch, Side } from "./case/case.js";
export type { InitOptions } from "./case/init.js";
export type { LoadOptions } from "./case/load.js";
export type { Finding, Trial } from "./deprecated.js";
export type { Device, DeviceInfo, Outcome, RunOptions } from "./device/device.js";
export type { Diagnostic } from "./device/local.js";
export type { AgreeingChange, DifferenceCause, ExplainOptions, Explanation } from "./oracle/legal-difference-types.js";
export type { AppliedRepair, RepairedCase, RepairOutcome } from "./oracle/repair-result.js";
export type { RunCaseOptions } from "./oracle/run-case.js";
export type { CheckOptions, RunResult, SideChoice } from "./oracle/verdict-types.js";
export type { BareSource, Predicate } from "./reduce/reduce-types.js";
export type { Fault, FaultKind } from "./reference/result.js";
export type { ListedFault } from "./reference/runtime/fault-list.js";
export type { ReportOptions, ReportProgress } from "./report/report.js";
export type { Retest, RetestedCase, RetestOptions } from "./triage/retest.js";

type Difference = WithOldFields<Expectations.Difference>;
type CheckResult = WithOldFields<Verdicts.CheckResult>;
type SideResult = WithOldFields<Verdicts.SideResult>;
type Symptom = WithOldFields<Verdicts.Symptom>;
type Progress = WithOldFields<Reductions.Progress>;
type ReduceOptions = WithOldOptions<Reductions.ReduceOptions>;
type ReduceResult = WithOldFields<Reductions.ReduceResult>;
type Reduction = WithOldFields<Reductions.Reduction>;
type Report = WithOldFields<Reports.Report>;
type ReportResult = WithOldFields<Reports.ReportResult>;
type Hunt = WithOldFields<Hunts.Hunt>;
type HuntOptions = WithOldOptions<Hunts.HuntOptions>;
type ReduceAndReportOptions = WithOldOptions<ReportedReductions.ReduceAndReportOptions>;
type ReportedReduction = WithOldFields<ReportedReductions.ReportedReduction>;
type Triage = WithOldFields<Triages.Triage>;
type TriagedCase = WithOldFields<Triages.TriagedCase>;
type TriageOptions = WithOldOptions<Triages.TriageOptions>;
type TriageProgress = WithOldFields<Triages.TriageProgress>;

export type {
  CheckResult,
  Difference,
  Hunt,
  HuntOptions,
  Progress,
  ReduceAndReportOptions,
  ReduceOptions,
  ReduceResult,
  Reduction,
  Report,
  ReportedReduction,
  ReportResult,
  SideResult,
  Symptom,
  Triage,
  TriagedCase,
  TriageOptions,
  TriageProgress,
};
