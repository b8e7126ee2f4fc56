// Runs a command and watches its memory through /proc, so the benchmarks need Linux.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PROJECT = fileURLToPath(new URL("..", import.meta.url));
const SAMPLE_MS = 1000;

/** Gives the output, the seconds, and the peak megabytes of the first process and of all that it started. */
export async function measure(command, args, { cwd, env, limit, onSample } = {}) {
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const result = { stdout: "", stderr: "", mainMegabytes: 0, megabytes: 0, stopped: false };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (result[stream] += chunk));
  const sampler = setInterval(() => {
    const family = familyOf(child.pid);
    const total = family.reduce((sum, pid) => sum + megabytesOf(pid, "smaps_rollup", "Pss"), 0);
    result.megabytes = Math.max(result.megabytes, total);
    result.mainMegabytes = Math.max(result.mainMegabytes, megabytesOf(child.pid, "status", "VmHWM"));
    onSample?.(seconds());
    if (seconds() < limit || limit === undefined) return;
    result.stopped = true;
    for (const pid of family) whileItLives(() => process.kill(pid, "SIGKILL"));
  }, SAMPLE_MS);
  const [status] = await once(child, "close").finally(() => clearInterval(sampler));
  return { ...result, status, seconds: seconds() };
}

/**
 * One whole `clshrink reduce`, from the start of its process to the end, with the report left out.
 * One that is `stopped` at the limit has no result. Where another has none, as when a bug needs another CPU, it says why,
 * fails the benchmark and gives nothing.
 */
export async function measureReduce(casePath, output, jobs, release = PROJECT, limit = undefined) {
  const args = [commandOf(release), "reduce", casePath, "-o", output, "--jobs", `${jobs}`, "--no-report", "--json"];
  const run = await measure(process.execPath, args, { limit });
  if (run.stopped) return { ...run, history: [] };
  if (run.status === 0) return { ...JSON.parse(run.stdout), ...run };
  const { summary = run.stderr.trim() } = JSON.parse(run.stdout || "{}");
  console.error(`${casePath} was not reduced: ${summary}`);
  process.exitCode = 1;
  return undefined;
}

export function commandOf(release) {
  return join(release, "bin/clshrink.js");
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function printRow(cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHeading(cells) {
  printRow(cells);
  printRow(cells.map(() => "---"));
}

function familyOf(pid) {
  const children = whileItLives(() =>
    readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    ),
  );
  return [pid, ...(children ?? []).map(Number).flatMap(familyOf)];
}

function megabytesOf(pid, file, field) {
  const status = whileItLives(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
}

/** A process may end at any moment. */
function whileItLives(action) {
  try {
    return action();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return undefined;
    throw error;
  }
}
