// The options that several commands share, and their conversion to the library's options.
import { InvalidArgumentError, Option } from "commander";
import { OLD_FLAG, type OldOptions, oldOptionsOf } from "../deprecated.js";
import type { CaptureOptions, Case, CheckOptions, LoadOptions, ReduceOptions, SideChoice } from "../index.js";

const SECONDS = { "": 1, s: 1, m: 60, min: 60, h: 3600 };
const BYTES = { "": 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

function invalid(remedy: string): never {
  throw new InvalidArgumentError(remedy);
}

export function whole(least: number): (text: string) => number {
  return (text) =>
    /^\d+$/.test(text) && Number(text) >= least ? Number(text) : invalid(`Give a whole number, ${least} or more.`);
}

/** NaN unless the text is a number of 0 or more with one of the units. */
function measure(text: string, units: Readonly<Record<string, number>> = { "": 1 }): number {
  const [, digits, unit] = /^([\d.]+(?:e[+-]?\d+)?) *([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  return Object.hasOwn(units, unit) ? Number(digits) * units[unit] : Number.NaN;
}

function orElse(value: number, remedy: string): number {
  return Number.isFinite(value) ? value : invalid(remedy);
}

const real = (text: string) => orElse(measure(text), "Give a number, 0 or more, such as 0.001.");
const duration = (text: string) => orElse(measure(text, SECONDS), "Give seconds, or a time such as 10m or 2h.");
const bytes = (text: string) =>
  Math.floor(orElse(measure(text.replace(/i?b$/i, ""), BYTES), "Give bytes, or a size such as 500M or 2G."));
const list = (text: string, earlier: readonly string[] = []) => [...earlier, ...text.trim().split(/\s*,\s*/)];

export const percent = (text: string) =>
  orElse(measure(text.replace(/\s*%\s*$/, "")), "Give a percentage, such as 10 or 0.5%.");

/** Either end may be left out. */
function range(read: (text: string) => number, examples: string, takesOne = true): (text: string) => [number, number] {
  return (text) => {
    const ends = text.trim().split(/\s*(?:[-–:]|\.\.)\s*/);
    const [from, to] = [ends[0] ? read(ends[0]) : 0, ends.at(-1) ? read(ends[ends.length - 1]) : Infinity];
    const isValid = (ends.length === 2 || (takesOne && ends.length === 1)) && ends.some(Boolean) && from <= to;
    return isValid ? [from, to] : invalid(`Give a range with its lower end first, such as ${examples}.`);
  };
}

function sizes(text: string): number[] {
  const parts = text.trim().split(/\s*[,x]\s*|\s+/i);
  const isValid = parts.length <= 3 && parts.every((part) => /^[1-9]\d*$/.test(part));
  return isValid ? parts.map(Number) : invalid("Give one to three sizes of 1 or more, such as 256 or 64,64.");
}

export function option<Value>(flags: string, help: string, parse?: (text: string, earlier: Value) => Value): Option {
  return parse ? new Option(flags, help).argParser(parse) : new Option(flags, help);
}

function under(heading: string, options: readonly Option[]): Option[] {
  return options.map((one) => one.helpGroup(`${heading}:`));
}

export const CASE_OPERAND = [
  "<case>",
  "a case file or its folder, a .cl or .wgsl file, a .sim file or an Intercept Layer folder",
] as const;
export const PROGRAM_OPERAND = ["<program...>", "the program and its arguments, after --"] as const;

export function outputOption(help: string): Option {
  return option("-o, --output <folder>", help, (text) => text || invalid("Name a folder."));
}

export const SEED = option(
  "--seed <number>",
  "the seed of a .cl or .wgsl file's data, and of the search (default: 0)",
  whole(0),
);

export type LaunchFlags = LoadOptions & { readonly D?: readonly string[]; readonly I?: readonly string[] };
const repeated = (text: string, earlier: readonly string[] = []) => [...earlier, text];

export const LAUNCH_OPTIONS = under("The launch", [
  option("--kernel <name>", "the kernel or entry point, if the source has several"),
  option("--global <sizes>", "the global size, such as 256 or 64,64", sizes),
  option("--local <sizes>", "the work-group size", sizes),
  option("--workgroups <counts>", "for a shader: how many workgroups, such as 4 or 8,8", sizes),
  option("--options <text>", "build options, added to the case's"),
  option("-D <macro>", "define a macro, or set a shader's override", repeated),
  option("-I <folder>", "look for headers there", repeated),
]);

export function loadOptionsOf({
  kernel,
  global,
  local,
  workgroups,
  seed,
  options = "",
  D = [],
  I = [],
}: LaunchFlags): LoadOptions {
  const quoted = (value: string) => (/\s/.test(value) ? `"${value}"` : value);
  const macros = D.map((macro) => `-D${macro.replace(/(?<==).*/s, quoted)}`);
  const folders = I.map((folder) => `-I${quoted(folder)}`);
  return { kernel, global, local, workgroups, seed, options: [options, ...macros, ...folders].join(" ").trim() };
}

export type SideFlags = { readonly [Side in "device" | "bad" | "good"]?: string };
export type CheckFlags = SideFlags & Omit<CheckOptions, keyof SideFlags | "signal">;

export const REFERENCE_OPTIONS = under("What counts as a bug", [
  option("--allow <kinds>", "faults of the kernel to carry on from, such as signed-overflow", list),
  option("--unbounded-ulps <ulps>", "the error to assume where the specification gives no bound (native_*)", real),
  option("--timeout <seconds>", "the time after which a build, a launch or a test counts as hung", duration),
]);

export const CHECK_OPTIONS = [
  ...under("The sides (a name from `clshrink devices`, with or without build options after it)", [
    option("-d, --device <side>", "this device, against itself with -cl-opt-disable"),
    option("--bad <side>", "the side that gets the kernel wrong"),
    option("--good <side>", "the side that gets it right"),
  ]),
  ...REFERENCE_OPTIONS,
  ...under("What counts as a bug", [
    option("--tolerance <number>", "floats this close, relatively or absolutely, count as equal", real),
    option("--match <regex>", "a crash or a refusal counts only if its log matches"),
    option("--no-oclgrind", "do not check the kernel with Oclgrind"),
  ]),
  option("-n, --jobs <count>", "tests at once (default: one for each core)", whole(1)),
  // As in C-Reduce and make.
  option("--n <count>", "", whole(1)).hideHelp(),
  option("-j <count>", "", whole(1)).hideHelp(),
];

/** `pocl -cl-opt-disable` is a device with build options, and so is one with Dawn's `flag=value`. It keeps the environment that the case gives that device. */
export function sideOf(
  text: string | undefined,
  { bad, good }: Pick<Case, "bad" | "good"> = {},
): SideChoice | undefined {
  const [device, options] = text?.trim().split(/\s+((?:-|[\w-]+=).*)/s) ?? [];
  if (!options) return device;
  const env = [bad, good].find((side) => side?.device.toLowerCase() === device.toLowerCase())?.env;
  return { device, options, ...(env && { env }) };
}

export function checkOptionsOf(
  flags: CheckFlags & { n?: number; j?: number },
  c?: Pick<Case, "bad" | "good">,
): CheckOptions {
  const { jobs = flags.n ?? flags.j, allow, tolerance, unboundedUlps, match, timeout, runs, oclgrind } = flags;
  const [device, bad, good] = [flags.device, flags.bad, flags.good].map((text) => sideOf(text, c));
  return { device, bad, good, jobs, allow, tolerance, unboundedUlps, match, timeout, runs, oclgrind };
}

export const RUNS = option("--runs <count>", "run the bad side exactly this often, for a rare bug", whole(1));

export type ExplainFlags = { readonly explain: boolean; readonly explainTime?: number };

export const EXPLAIN_OPTIONS = under("A legal difference", [
  option("--no-explain", "do not look for its cause, or for a change that makes the sides agree"),
  option("--explain-time <time>", "how long to look (default: 30)", duration),
]);

export function explainOptionsOf({ explain, explainTime }: ExplainFlags) {
  return { explain, explainTime };
}

export type SearchFlags = Pick<ReduceOptions, "seed" | "rename" | "maxTime" | "recoveryTimeout" | "verbose"> &
  OldOptions & { readonly report: boolean };

export const SEARCH_OPTIONS = [
  SEED,
  option("--rename", "give variables and functions short names"),
  option("--max-time <time>", "the time for a reduction with its checks and report, such as 90 or 10m", duration),
  option("--recovery-timeout <time>", "how long to wait for a failing device or a full disk (default: 120)", duration),
  option(OLD_FLAG, "", duration).hideHelp(),
  option("--verbose", "say why each candidate was refused"),
  option("--no-report", "write only the reduced case"),
];

export function searchOptionsOf(flags: SearchFlags) {
  const { seed, rename, maxTime, recoveryTimeout, verbose } = flags;
  return { seed, rename, maxTime, recoveryTimeout, verbose, ...oldOptionsOf(flags) };
}

export type ReplaceFlags = Pick<CaptureOptions, "patch" | "source" | "unoptimized">;

export const REPLACE_OPTIONS = under("Changes to what the program builds", [
  option("--patch <file>", "apply this unified diff, such as a workaround.patch", repeated),
  option("--source <file>", "build this file in the place of the source with the same kernels", repeated),
  option("--unoptimized <kernels>", "build these kernels with -cl-opt-disable", list),
]);

export type CaptureFlags = Omit<CaptureOptions, "cwd" | "env" | "stdio" | "signal">;

/** `count` is the default of --count. */
export function captureOptions(count: number): Option[] {
  const launches = range((text) => (/^[1-9]\d*$/.test(text) ? Number(text) : Number.NaN), "200, 100-200 or 100-");
  const seconds = range((text) => measure(text, SECONDS), "30-45, 1m- or -10", false);
  return [
    ...under("Which launches", [
      option("--kernel <names>", "only these kernels", list),
      option("--launches <range>", "only these, counted over all kernels from 1, such as 100-200", launches),
      option("--seconds <range>", "only those in this time from the program's start, such as 30-45", seconds),
      option("--skip <count>", "launches of each kernel to pass over first (default: 0)", whole(0)),
      option("--count <count>", `first launches of each kernel to keep (default: ${count})`, whole(1)),
      option("--max-bytes <size>", "the most data to store, such as 500M (default: 2000M)", bytes),
    ]),
    ...REPLACE_OPTIONS,
  ];
}

/** With --json, standard output is for the JSON alone, so the program's goes to standard error. */
export function stdioOf(json: boolean): CaptureOptions["stdio"] {
  return ["inherit", json ? process.stderr : "inherit", "inherit"];
}

export function captureOptionsOf(flags: CaptureFlags, json: boolean): CaptureOptions {
  const { output, kernel, launches, seconds, skip, count, maxBytes, results, patch, source, unoptimized } = flags;
  const selection = { kernel, launches, seconds, skip, count };
  return { output, ...selection, maxBytes, results, patch, source, unoptimized, stdio: stdioOf(json) };
}
