// Checks a 5x5 float filter on a whole RGBA frame, and times the reference on one thread and on many.
// Usage: node bench/frame.js [--device NAME] [--jobs N] [--width 1920] [--height 1080] [--rounds 3] [--threads 1,N]
//   [--options=BUILD_OPTIONS]
// `--rounds 0` leaves out the checks, and `--threads 0` the reference alone.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { loadCase } from "../dist/case/load.js";
import { dialectOf } from "../dist/languages/opencl/dialect.js";
import { readProgram } from "../dist/languages/opencl/read.js";
import { Reference } from "../dist/reference/reference.js";
import { measure, printHeading, printRow } from "./measure.js";

const CLSHRINK = fileURLToPath(new URL("../bin/clshrink.js", import.meta.url));
const SOURCE = `kernel void blur(global float4 *out, global const float4 *in, constant float *weights, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  float4 sum = 0.0f;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      int column = clamp(x + dx, 0, width - 1), row = clamp(y + dy, 0, height - 1);
      sum += in[row * width + column] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  out[y * width + x] = sum;
}
`;
const GROUP = [16, 8];
const WARM_UP_STEPS = 32e6;

const defaults = {
  device: "pocl",
  jobs: availableParallelism(),
  width: 1920,
  height: 1080,
  rounds: 3,
  threads: "",
  options: "",
};
const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: `${value}` }]);
const { values } = parseArgs({ options: Object.fromEntries(options) });
const [jobs, width, height, rounds] = [values.jobs, values.width, values.height, values.rounds].map(Number);

function writeCase(folder) {
  const taps = [-2, -1, 0, 1, 2].map((distance) => Math.exp((-distance * distance) / 2));
  const total = taps.reduce((sum, tap) => sum + tap) ** 2;
  const pixels = Float32Array.from({ length: 4 * width * height }, (_, at) => (Math.imul(at, 0x9e3779b1) >>> 24) / 255);
  const args = [
    { buffer: "float", count: pixels.length, fill: 0 },
    { buffer: "float", file: "frame.bin" },
    { buffer: "float", values: taps.flatMap((a) => taps.map((b) => (a * b) / total)) },
    { scalar: "int", value: width },
    { scalar: "int", value: height },
  ];
  const launch = {
    source: "blur.cl",
    kernel: "blur",
    options: values.options,
    global: [width, height],
    local: GROUP,
    args,
  };
  writeFileSync(join(folder, "blur.cl"), SOURCE);
  writeFileSync(join(folder, "frame.bin"), pixels);
  writeFileSync(join(folder, "case.json"), JSON.stringify(launch));
  return join(folder, "case.json");
}

async function timeCheck(path) {
  printHeading(["`check`, round", "Seconds", "Verdict", "Work-groups covered", "Main process, peak MB"]);
  for (let round = 1; round <= rounds; round++) {
    const args = [CLSHRINK, "check", path, "--device", values.device, "--jobs", `${jobs}`, "--json"];
    const { stdout, stderr, seconds, mainMegabytes } = await measure(process.execPath, args);
    const { verdict, evidence } = JSON.parse(stdout || "{}");
    if (!evidence?.coverage) throw new Error(`The check failed: ${stdout}${stderr}`);
    const { groups, of } = evidence.coverage;
    printRow([round, seconds.toFixed(1), verdict, `${groups} of ${of}`, Math.round(mainMegabytes)]);
  }
}

/** The seconds of one run without error bounds and of one with them, after a shorter one that starts the threads. */
async function timeReference(request, threads) {
  const reference = new Reference({ jobs: 1, threads });
  const times = [];
  for (const scope of [{ once: true, maxSteps: WARM_UP_STEPS }, { once: true }, {}]) {
    const start = performance.now();
    const result = await reference.interpret({ ...request, ...scope });
    if (result.status !== "ok") throw new Error(JSON.stringify(result));
    times.push((performance.now() - start) / 1000);
  }
  await reference.close();
  return times.slice(1);
}

async function timeThreads(path) {
  const launch = await loadCase(path);
  const request = {
    program: readProgram(launch).program,
    dialect: dialectOf(launch.options),
    launch,
    maxSteps: Infinity,
  };
  printHeading(["Threads of the reference", "Seconds", "Gain", "With error bounds", "Gain"]);
  let alone;
  for (const threads of values.threads ? values.threads.split(",").map(Number) : new Set([1, jobs])) {
    const times = await timeReference(request, threads);
    alone ??= times;
    printRow([threads, ...times.flatMap((time, index) => [time.toFixed(2), `${(alone[index] / time).toFixed(1)}×`])]);
  }
}

const scratch = mkdtempSync(join(tmpdir(), "clshrink-bench-"));
try {
  const path = writeCase(scratch);
  if (rounds > 0) await timeCheck(path);
  console.log();
  if (values.threads !== "0") await timeThreads(path);
} finally {
  rmSync(scratch, { recursive: true });
}
