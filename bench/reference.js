// Times the reference, warm, beside Oclgrind with its checks.
// Usage: node bench/reference.js CORPUS_DIR
import { join } from "node:path";
import { loadCase } from "../dist/case/load.js";
import { openDevice } from "../dist/device/open.js";
import { dialectOf } from "../dist/language/dialect.js";
import { readProgram } from "../dist/language/read.js";
import { Reference } from "../dist/reference/reference.js";

const RACES = { OCLGRIND_DATA_RACES: "1" };

const [corpus] = process.argv.slice(2);
if (!corpus) {
  console.error("Usage: node bench/reference.js CORPUS_DIR");
  process.exit(2);
}

/** The median time in milliseconds, after as many runs again to warm up. */
async function median(runs, action) {
  const times = [];
  for (let i = 0; i < 2 * runs; i++) {
    const start = performance.now();
    const result = await action();
    if (result.status !== "ok") throw new Error(JSON.stringify(result));
    times.push(performance.now() - start);
  }
  return times.slice(runs).sort((a, b) => a - b)[runs >> 1];
}

const reference = new Reference({ jobs: 1 });

/** Its check of uninitialised values crashes on some valid kernels. Those get a pattern in unset variables instead. */
async function timeOclgrind(launch, env = { ...RACES, OCLGRIND_UNINITIALIZED: "1" }) {
  const oclgrind = await openDevice({ device: "oclgrind", env }, { jobs: 1 });
  try {
    const options = `${launch.options} -cl-opt-disable -w${env === RACES ? " -ftrivial-auto-var-init=pattern" : ""}`;
    const time = await median(3, () => oclgrind.run({ ...launch, options }));
    return { time, checks: env === RACES ? "races" : "races, uninitialised" };
  } catch (error) {
    if (env === RACES) throw error;
    return await timeOclgrind(launch, RACES);
  } finally {
    await oclgrind.close();
  }
}

/** Both times include compiling. The reference's include the trip to its thread, but not parsing. */
async function measure(name, runs) {
  const launch = await loadCase(join(corpus, "bugs", name));
  const request = { program: readProgram(launch).program, dialect: dialectOf(launch.options), launch, maxSteps: 1e8 };
  const checked = await median(runs, () => reference.examine({ ...request, once: true }));
  const varied = await median(runs, () => reference.examine(request));
  const theirs = await timeOclgrind(launch);
  const round = (value) => Number(value.toFixed(1));
  return {
    "all checks, ms": round(checked),
    "with the other legal choices, ms": round(varied),
    "Oclgrind, ms": round(theirs.time),
    "its checks": theirs.checks,
    "Oclgrind / all checks": round(theirs.time / checked),
  };
}

console.table({
  physics: await measure("physics", 15),
  "nested-loop (ten lines)": await measure("nested-loop", 101),
  "long-loop": await measure("long-loop", 5),
});
await reference.close();
