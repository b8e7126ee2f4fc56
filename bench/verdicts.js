// Checks healthy float kernels both ways: a correct driver must be acquitted, and each planted fault must be found.
//   node bench/verdicts.js [--device NAME] [--fuse] [--options=MORE_BUILD_OPTIONS] [FOLDER...]
// Without --device it runs PoCL with --fuse, which fuses multiply-adds across statements as GPU compilers do.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { check, loadCase, openDevice } from "../dist/index.js";

const HEALTHY = fileURLToPath(new URL("../examples/healthy", import.meta.url));

const { values, positionals } = parseArgs({
  options: { device: { type: "string" }, fuse: { type: "boolean" }, options: { type: "string", default: "" } },
  allowPositionals: true,
});
const folders = positionals.length > 0 ? positionals : readdirSync(HEALTHY).map((name) => join(HEALTHY, name));
const prelude = values.fuse || !values.device ? "#pragma clang fp contract(fast)\n" : "";
const driver = await openDevice(values.device ?? "pocl");

function checkWith(healthy, edit) {
  const run = (launch, options) => driver.run({ ...launch, source: prelude + edit(launch.source) }, options);
  return check(healthy, { bad: { name: driver.name, run, describe: () => driver.describe() }, good: "reference" });
}

let wrong = 0;
try {
  for (const folder of folders) {
    const given = await loadCase(folder);
    const healthy = { ...given, options: `${given.options} ${values.options}`.trim() };
    const { text, becomes } = JSON.parse(readFileSync(join(folder, "planted.json"), "utf8"));
    const correct = await checkWith(healthy, (source) => source);
    const planted = await checkWith(healthy, (source) => source.replace(text, () => becomes));
    const mistakes = [
      ...(["agree", "legal-difference"].includes(correct.verdict) ? [] : [`correct driver: ${correct.summary}`]),
      ...(planted.verdict === "driver-bug" ? [] : [`planted fault: ${planted.summary}`]),
    ];
    const verdicts = `correct driver: ${correct.verdict}; planted fault: ${planted.verdict}`;
    console.log(mistakes.length > 0 ? "WRONG" : "ok   ", basename(folder).padEnd(22), verdicts);
    for (const mistake of mistakes) console.log(`      ${mistake}`);
    if (mistakes.length > 0) wrong++;
  }
} finally {
  await driver.close();
}
console.log(`${wrong} of ${folders.length} wrong`);
process.exitCode = wrong > 0 ? 1 : 0;
