// Reduces each case with clshrink and, on request, with another release or C-Vise, on the same cores and under one judge.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { program } from "commander";
import { plotSizeOverTime } from "../dist/report/plot.js";
import { measureCvise } from "./cvise.js";
import { commandOf, geometricMean, measureReduce, median, printHeading, printRow } from "./measure.js";

const FIGURES = ["seconds", "driverRuns", "tokensAfter", "megabytes"];

program
  .argument("<corpus>", "a folder of cases, or the folder that holds them in bugs/")
  .argument("[cases...]", "names of cases (default: all that need no GPU)")
  .option("--jobs <n>", "parallel tests, for both reducers", Number, availableParallelism())
  .option("--judge <path>", "the judge (default: judge/check beside the corpus)")
  .option("--peer <folder>", "run the built release of clshrink in this folder too, in turns with this one")
  .option("--peer-limit <times>", "stop the peer at this multiple of our time", Number, Infinity)
  .option("--repeat <n>", "run each release this often on each case, and print the medians", Number, 1)
  .option("--cvise", "run C-Vise too")
  .option("--limit <times>", "stop C-Vise at this multiple of our time; CASE=N sets it for one case", collect, [])
  .option("--svg <path>", "draw size against time")
  .option("--keep <folder>", "leave the results in this folder")
  .parse();

function collect(value, earlier) {
  return [...earlier, value];
}

const options = program.opts();
const [corpus, ...named] = program.args;
const bugs = resolve(existsSync(join(corpus, "bugs")) ? join(corpus, "bugs") : corpus);
const judge = resolve(options.judge ?? join(bugs, "../../judge/check"));
if (!existsSync(judge)) program.error(`There is no judge at ${judge}. Name it with --judge.`);
if (options.peer && !existsSync(commandOf(options.peer))) program.error(`There is no ${commandOf(options.peer)}.`);
if (!Number.isInteger(options.repeat) || options.repeat < 1) program.error("--repeat takes a whole number from 1 on.");
const releases = [{ label: "clshrink", suffix: "" }];
if (options.peer)
  releases.push({ label: `peer ${basename(resolve(options.peer))}`, suffix: "-peer", folder: options.peer });

function needsGpu(name) {
  return JSON.parse(readFileSync(join(bugs, name, "case.json"), "utf8")).bad.device === "nvidia";
}

function limitFor(name) {
  const own = options.limit.find((limit) => limit.startsWith(`${name}=`))?.slice(name.length + 1);
  return Number(own ?? options.limit.find((limit) => !limit.includes("=")) ?? 20);
}

function verdictOn(...files) {
  const { status, stdout, stderr } = spawnSync(judge, files, { encoding: "utf8" });
  return status === 0 ? "accepts" : `rejects: ${(stdout || stderr).trim().split("\n").at(-1)}`;
}

function printRun(name, reducer, run, verdict, time = run.seconds.toFixed(1)) {
  const counts = [run.driverRuns, run.tokensAfter].map((count) => count || "");
  printRow([name, reducer, time, ...counts, Math.round(run.megabytes), verdict]);
}

/** For each release, the medians of its runs and the judge's worst verdict. Undefined if a run gave no result. */
async function measureReleases(casePath, output) {
  const runs = releases.map(() => []);
  for (let round = 1; round <= options.repeat; round++) {
    for (const [index, { suffix, folder }] of releases.entries()) {
      const result = `${output}${suffix}${round > 1 ? `-${round}` : ""}`;
      const limit = folder && options.peerLimit * runs[0].at(-1).seconds;
      const run = await measureReduce(casePath, result, options.jobs, folder, limit);
      if (!run) return undefined;
      if (run.stopped) {
        runs[index].push({ ...run, verdict: "stopped" });
        continue;
      }
      // The judge of a shader looks beside the case for the message that a crash or a refusal must keep.
      const message = join(dirname(casePath), "message.txt");
      if (existsSync(message)) copyFileSync(message, join(result, "message.txt"));
      runs[index].push({ ...run, verdict: verdictOn(join(result, "case.json")) });
    }
  }
  return runs.map((all) => ({
    ...Object.fromEntries(FIGURES.map((figure) => [figure, median(all.map((run) => run[figure]))])),
    verdict: all.find(({ verdict }) => verdict !== "accepts")?.verdict ?? "accepts",
    history: all[0].history,
  }));
}

const scratch = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), "clshrink-bench-"));
const series = [];
const timeRatios = [];
try {
  printHeading(["Case", "Reducer", "Seconds", "Driver runs", "Tokens left", "Peak MB", "Judge"]);
  for (const name of named.length > 0 ? named : readdirSync(bugs).filter((each) => !needsGpu(each))) {
    const [casePath, output] = [join(bugs, name, "case.json"), join(scratch, name)];
    const [ours, other] = (await measureReleases(casePath, output)) ?? [];
    if (!ours) continue;
    printRun(name, "clshrink", ours, ours.verdict);
    series.push({ label: `${name}, clshrink`, points: ours.history });
    if (other) {
      const ratio = other.seconds / ours.seconds;
      timeRatios.push(ratio);
      printRun(name, releases[1].label, other, other.verdict, `${other.seconds.toFixed(1)} (${ratio.toFixed(1)}×)`);
      series.push({ label: `${name}, ${releases[1].label}`, points: other.history });
    }
    if (!options.cvise) continue;

    const limit = limitFor(name) * ours.seconds;
    const peer = await measureCvise(casePath, `${output}-cvise`, { judge, jobs: options.jobs, limit });
    const time = `${peer.seconds.toFixed(0)} (${(peer.seconds / ours.seconds).toFixed(0)}×), ${peer.stopped ? "stopped" : "finished"}`;
    printRun(name, peer.name, peer, verdictOn(casePath, peer.kernel), time);
    series.push({ label: `${name}, ${peer.name}`, points: peer.history });
  }
  if (timeRatios.length > 0)
    console.log(`\nThe peer takes ${geometricMean(timeRatios).toFixed(2)} times as long, as a geometric mean.`);
  if (options.svg) writeFileSync(options.svg, plotSizeOverTime(series, { logTime: true }));
} finally {
  if (!options.keep) rmSync(scratch, { recursive: true });
}
