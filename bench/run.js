// Reduces each case with clshrink and, on request, with C-Vise, on the same cores and under the same judge.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { program } from "commander";
import { plotSizeOverTime } from "../dist/report/plot.js";
import { cviseName, measureCvise } from "./cvise.js";
import { measureReduce, printHeading, printRow } from "./measure.js";

program
  .argument("<corpus>", "a folder of cases, or the folder that holds them in bugs/")
  .argument("[cases...]", "names of cases (default: all that need no GPU)")
  .option("--jobs <n>", "parallel tests, for both reducers", Number, availableParallelism())
  .option("--judge <path>", "the judge (default: judge/check beside the corpus)")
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

function needsGpu(name) {
  return JSON.parse(readFileSync(join(bugs, name, "case.json"), "utf8")).bad.device === "nvidia";
}

function limitFor(name) {
  const own = options.limit.find((limit) => limit.startsWith(`${name}=`))?.slice(name.length + 1);
  return Number(own ?? options.limit.find((limit) => !limit.includes("=")) ?? 20);
}

function verdictOn(...files) {
  const { status, stdout } = spawnSync(judge, files, { encoding: "utf8" });
  return status === 0 ? "accepts" : `rejects: ${stdout.trim().split("\n").at(-1)}`;
}

function printRun(name, reducer, run, verdict, time = run.seconds.toFixed(1)) {
  printRow([name, reducer, time, run.driverRuns, run.tokensAfter, Math.round(run.megabytes), verdict]);
}

const scratch = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), "clshrink-bench-"));
const series = [];
try {
  printHeading(["Case", "Reducer", "Seconds", "Driver runs", "Tokens left", "Peak MB", "Judge"]);
  for (const name of named.length > 0 ? named : readdirSync(bugs).filter((each) => !needsGpu(each))) {
    const [casePath, output] = [join(bugs, name, "case.json"), join(scratch, name)];
    const ours = await measureReduce(casePath, output, options.jobs);
    if (!ours) continue;
    printRun(name, "clshrink", ours, verdictOn(join(output, "case.json")));
    series.push({ label: `${name}, clshrink`, points: ours.history });
    if (!options.cvise) continue;

    const limit = limitFor(name) * ours.seconds;
    const peer = await measureCvise(casePath, `${output}-cvise`, { judge, jobs: options.jobs, limit });
    const time = `${peer.seconds.toFixed(0)} (${(peer.seconds / ours.seconds).toFixed(0)}×), ${peer.stopped ? "stopped" : "finished"}`;
    printRun(name, cviseName(), peer, verdictOn(casePath, peer.kernel), time);
    series.push({ label: `${name}, ${cviseName()}`, points: peer.history });
  }
  if (options.svg) writeFileSync(options.svg, plotSizeOverTime(series, { logTime: true, logSize: true }));
} finally {
  if (!options.keep) rmSync(scratch, { recursive: true });
}
