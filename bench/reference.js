// Times the reference, with all checks and error bounds, beside Oclgrind with its checks. Each has one thread.
// Usage: node bench/reference.js CORPUS_DIR CAPTURES_DIR [--only WORD] [--rounds 3] [--shrink 1] [--parts 1] [--long]
// --shrink N makes each launch N times smaller. With --parts N, Oclgrind does 1 in N of that work, and its time is
// scaled up. Both are powers of two, with a product of at most 64, or 1024 for physics.
// --long enlarges each launch until it takes about as long as physics, but not the work that Oclgrind does.
import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { openDevice } from "../dist/device/open.js";
import { dialectOf } from "../dist/languages/opencl/dialect.js";
import { readProgram } from "../dist/languages/opencl/read.js";
import { Reference } from "../dist/reference/reference.js";
import { geometricMean, median, printHeading, printRow } from "./measure.js";
import { largeLaunches, loadLaunch } from "./reference-launches.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "3" },
    shrink: { type: "string", default: "1" },
    parts: { type: "string", default: "1" },
    long: { type: "boolean", default: false },
  },
});
const [corpus, captures] = positionals;
if (!captures) {
  console.error(
    "Usage: node bench/reference.js CORPUS_DIR CAPTURES_DIR [--only WORD] [--rounds 3] [--shrink 1] [--parts 1] [--long]",
  );
  process.exit(2);
}
const shrink = Number(values.shrink);
const TICKS_PER_SECOND = 100;

/** Of a process with all its threads and children, so V8's compilers and collectors count too. */
function cpuSeconds(pid = process.pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return children.reduce((sum, child) => sum + cpuSeconds(child), (Number(user) + Number(system)) / TICKS_PER_SECOND);
}

async function medianSeconds(action) {
  const times = [];
  for (let round = 0; round < Number(values.rounds); round++) {
    const start = cpuSeconds();
    const result = await action();
    if (result.status !== "ok") throw new Error(JSON.stringify(result));
    if (result.coverage && result.coverage.groups < result.coverage.of) throw new Error("Some groups did not run.");
    times.push(cpuSeconds() - start);
  }
  return median(times);
}

/** The small launch starts the thread. Each run generates its code anew, and that counts. */
async function timeReference(small, large) {
  const reference = new Reference({ jobs: 1 });
  const request = { program: readProgram(large).program, dialect: dialectOf(large.options), maxSteps: 2 ** 32 };
  const run = (launch, once) => reference.interpret({ ...request, launch, once, skipSamples: true });
  await run(small, false);
  const seconds = [await medianSeconds(() => run(large, false)), await medianSeconds(() => run(large, true))];
  await reference.close();
  return seconds;
}

/** Its check of uninitialised values crashes on some valid kernels. Those get a pattern in unset variables instead. */
async function timeOclgrind(large, parts) {
  let outcome;
  for (const [checks, env, flags] of [
    ["races, uninitialised", { OCLGRIND_UNINITIALIZED: "1" }, ""],
    ["races", {}, "-ftrivial-auto-var-init=pattern"],
  ]) {
    const side = { device: "oclgrind", env: { OCLGRIND_DATA_RACES: "1", OCLGRIND_NUM_THREADS: "1", ...env } };
    const device = await openDevice(side, { jobs: 1 });
    const options = `${large.options} -cl-opt-disable -w ${flags}`;
    const run = (launch, buildOnly) =>
      device.run({ ...launch, options }, { timeout: { build: 600, run: 3600 }, buildOnly });
    try {
      outcome = await run(large);
      if (outcome.status !== "ok") continue;
      const [build, whole] = [await medianSeconds(() => run(large, true)), await medianSeconds(() => run(large))];
      return { checks, seconds: build + parts * (whole - build) };
    } finally {
      await device.close();
    }
  }
  throw new Error(`Oclgrind cannot run ${large.kernel}: ${JSON.stringify(outcome)}`);
}

printHeading(["Kernel", "Work-items", "Reference, CPU s", "Without bounds", "Oclgrind, CPU s", "Ratio", "Its checks"]);
const ratios = [];
for (const entry of largeLaunches(corpus, captures).filter(({ name }) => name.includes(values.only))) {
  const { name, longer } = entry;
  const { small, largeIn } = await loadLaunch(entry, values.long);
  const large = largeIn(shrink);
  const [ours, once] = await timeReference(small, large);
  const parts = Number(values.parts) * (values.long ? longer : 1);
  const theirs = await timeOclgrind(largeIn(shrink * parts), parts);
  ratios.push(theirs.seconds / ours);
  const peer = [theirs.seconds.toFixed(1), `${ratios.at(-1).toFixed(1)}×`, theirs.checks];
  printRow([name, large.global.join("x"), ours.toFixed(2), once.toFixed(2), ...peer]);
}
if (ratios.length > 0) console.log(`\nGeometric mean: ${geometricMean(ratios).toFixed(1)}×`);
