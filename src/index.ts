// The public names. The commands use nothing else.

export { capture } from "./capture/capture.js";
export { loadSource } from "./case/bare.js";
export { initCase } from "./case/init.js";
export { loadCase } from "./case/load.js";
export { diagnose } from "./device/doctor.js";
export { listDevices } from "./device/list.js";
export { InputError } from "./errors.js";
export { check } from "./oracle/check.js";
export { openDevice } from "./oracle/open.js";
export { run } from "./oracle/run.js";
export { valuesOf } from "./oracle/values.js";
export { reduce } from "./reduce/reduce.js";
export { report } from "./report/report.js";
export { hunt } from "./triage/hunt.js";
export { reduceAndReport } from "./triage/reduce-and-report.js";
export { triage } from "./triage/triage.js";

// Their types.

export type { Capture, CapturedCase, CaptureOptions } from "./capture/capture.js";
export type { Argument, Case, Launch, Side } from "./case/case.js";
export type { InitOptions } from "./case/init.js";
export type { LoadOptions } from "./case/load.js";
export type { Device, DeviceInfo, Outcome, RunOptions } from "./device/device.js";
export type { Finding } from "./device/doctor.js";
export type { RunCaseOptions } from "./oracle/run.js";
export type { CheckOptions, CheckResult, Difference, RunResult, SideChoice, Symptom, Trial } from "./oracle/verdict.js";
export type { BareSource, Predicate, Progress, ReduceOptions, ReduceResult, Reduction } from "./reduce/result.js";
export type { Fault, FaultKind } from "./reference/examination.js";
export type { Report, ReportOptions, ReportProgress, ReportResult } from "./report/report.js";
export type { Hunt, HuntOptions } from "./triage/hunt.js";
export type { ReduceAndReportOptions, ReportedReduction } from "./triage/reduce-and-report.js";
export type { Triage, TriagedCase, TriageOptions, TriageProgress } from "./triage/result.js";
