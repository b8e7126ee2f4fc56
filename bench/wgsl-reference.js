// Compares the reference with a WebGPU device on a folder of shaders, each compute entry point with seeded data.
//   node bench/wgsl-reference.js [--device NAME] [--verbose] FOLDER_OR_SHADER...
// It prints each disagreement, and with --verbose also each entry point that was not compared.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { entryPointsOf } from "../dist/case/shader/check.js";
import { InputError, loadCase } from "../dist/index.js";
import { frontend } from "../dist/languages/wgsl/frontend.js";
import { Resources } from "../dist/oracle/resources.js";
import { openSession } from "../dist/oracle/session.js";
import { printHeading, printRow } from "./measure.js";

const AGREEMENTS = { agree: "the same bytes", "legal-difference": "within the bounds" };

const { values, positionals } = parseArgs({
  options: { device: { type: "string", default: "dawn/lavapipe" }, verbose: { type: "boolean" } },
  allowPositionals: true,
});
const resources = new Resources({ jobs: 1 });

function shadersIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true }).filter((name) => name.endsWith(".wgsl"));
  return names.sort().map((name) => join(path, name));
}

function entryPointsIn(path) {
  try {
    return entryPointsOf(frontend.parse(readFileSync(path, "utf8"))).map(({ name }) => name);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** Gives the class of the outcome, and what to say about it. */
async function compare(path, kernel, workgroups) {
  const launch = await loadCase(path, { kernel, workgroups });
  const session = await openSession(launch, { bad: values.device, good: "reference", runs: 1 }, resources);
  const { result } = await session.interpret(session.parsed);
  // Many tests are written for one workgroup.
  if (result.status === "fault" && !workgroups) return compare(path, kernel, [1]);
  if (result.status === "fault") return [`not compared: ${result.fault.kind}`, result.fault.message];
  if (result.status === "unchecked") return [`not compared: unchecked (${result.cause})`, result.message];
  const inputs = launch.args.filter(({ data }) => data);
  if (inputs.length === 0) return ["not compared: no buffer or texture"];
  if (result.unknown) return ["not compared: an unknown construct", result.unknown];
  const { check } = await session.check();
  const { outcome } = check.results?.bad ?? {};
  if (outcome?.status !== "ok") return ["not compared: the device did not run it", check.summary];
  const changes = inputs.some(({ data }, index) => Buffer.compare(data, outcome.buffers[index]) !== 0);
  if (check.verdict in AGREEMENTS) return [`agree: ${changes ? AGREEMENTS[check.verdict] : "no byte changes"}`];
  const [first] = check.result.differences;
  const difference = first && `${first.name}${first.path} is ${first.actual}, not ${first.expected}.`;
  return [`DISAGREE: ${check.verdict}`, `${difference} ${check.reason ?? ""}`];
}

const counts = new Map();
try {
  for (const path of positionals.flatMap(shadersIn)) {
    for (const kernel of entryPointsIn(path)) {
      const [outcome, detail] = await compare(path, kernel).catch((error) => {
        return error instanceof InputError
          ? ["no case: invalid, or a resource that cases lack", error.message]
          : ["DEFECT", error.stack];
      });
      counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
      if (/^[A-Z]/.test(outcome) || (values.verbose && detail)) console.log(`${path} ${kernel}: ${outcome}: ${detail}`);
    }
  }
} finally {
  await resources.close();
}
printHeading(["Outcome", "Entry points"]);
for (const row of [...counts].sort()) printRow(row);
