// Times the reference, with all checks and error bounds, on one thread and on all cores.
import { availableParallelism } from "node:os";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Option, program } from "commander";
import { dialectOf } from "../dist/languages/opencl/dialect.js";
import { readProgram } from "../dist/languages/opencl/read.js";
import { Reference } from "../dist/reference/reference.js";
import { geometricMean, measure, median, printHeading, printRow } from "./measure.js";
import { largeLaunches, loadLaunch } from "./reference-launches.js";

const WARM_UP_STEPS = 1e7;
/** A thread frees a run's memory after it has answered, which would count for the next run. */
const PAUSE_MS = 300;
const CORES = availableParallelism();

program
  .argument("<corpus>", "the folder that holds bugs/physics")
  .argument("<captures>", "a folder with one capture folder for each application")
  .option("--only <pattern>", "the kernels whose names match", (text) => new RegExp(text), /./)
  .option("--long", "enlarge each launch until it takes one thread about as long as physics")
  .option("--rounds <n>", "runs of each, for the median", Number, 3)
  .option("--limit", "also run the whole launch in a process on each core, for the most that the cores can gain")
  .addOption(new Option("--alone", "print only the seconds on one thread").hideHelp())
  .parse();

const { only, long, rounds, limit, alone } = program.opts();

/**
 * As in a check, a run of part of the launch shows its length and starts the threads. Each run generates its code
 * anew, and that counts.
 */
async function medianSeconds(launch, threads) {
  const reference = new Reference({ jobs: 1, threads });
  const request = { program: readProgram(launch).program, dialect: dialectOf(launch.options), launch };
  const first = await reference.interpret({ ...request, maxSteps: WARM_UP_STEPS, once: true });
  const whole = { maxSteps: 2 ** 32, expectedSteps: (first.steps * first.coverage.of) / first.coverage.groups };
  const times = [];
  for (let round = 0; round < rounds; round++) {
    await setTimeout(PAUSE_MS);
    const start = performance.now();
    const { status, coverage } = await reference.interpret({ ...request, ...whole, skipSamples: true });
    if (status !== "ok" || coverage.groups < coverage.of) throw new Error(`${launch.kernel} did not run whole.`);
    times.push((performance.now() - start) / 1000);
  }
  await reference.close();
  return median(times);
}

/** The seconds for each launch, when processes that share nothing run one on every core. */
async function sideBySideSeconds(name) {
  const options = ["--only", name, "--rounds", `${rounds}`, "--alone", ...(long ? ["--long"] : [])];
  const args = [fileURLToPath(import.meta.url), ...program.args, ...options];
  const runs = await Promise.all(Array.from({ length: CORES }, () => measure(process.execPath, args)));
  return median(runs.map(({ stdout }) => Number.parseFloat(stdout))) / CORES;
}

const columns = ["Kernel", "Work-items", "1 thread, s", `${CORES} threads, s`, "Ratio"];
if (!alone) printHeading(limit ? [...columns, `Ratio of ${CORES} processes`] : columns);
const ratios = [];
for (const entry of largeLaunches(...program.args).filter(({ name }) => only.test(name))) {
  const { name } = entry;
  const large = (await loadLaunch(entry, long)).largeIn(1);
  const one = await medianSeconds(large, 1);
  if (alone) {
    console.log(one);
    continue;
  }
  const all = await medianSeconds(large, CORES);
  ratios.push(one / all);
  const gains = [ratios.at(-1), ...(limit ? [one / (await sideBySideSeconds(name))] : [])];
  printRow([
    name,
    large.global.join("x"),
    one.toFixed(2),
    all.toFixed(2),
    ...gains.map((gain) => `${gain.toFixed(1)}×`),
  ]);
}
if (!alone) console.log(`\nGeometric mean: ${geometricMean(ratios).toFixed(1)}×`);
