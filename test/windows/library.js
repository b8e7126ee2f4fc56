// Runs under Wine, in a case's folder. Prints the outcome of that case, and of a kernel for each planted fault that is named.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { makeUnit } from "../../dist/capture/headers.js";
import { scratchFolder } from "../../dist/device/scratch.js";
import { loadCase, openDevice } from "../../dist/index.js";
import { lockFolder } from "../../dist/reduce/run/lock.js";

const c = await loadCase("case.json");
const device = await openDevice(c.bad, { jobs: 1 });
const values = [...(await device.run(c)).buffers[0]];
const gpu = await openDevice({ ...c.bad, env: { PLANTED_GPU: "1" } }, { jobs: 1 });
const outcomes = [];
for (const word of process.argv.slice(2)) {
  const [number, onGpu] = word.split(":");
  outcomes.push(
    await (onGpu ? gpu : device).run({ ...c, source: `kernel void k(global int *out) { *out = ${number}; }` }),
  );
}
await Promise.all([device.close(), gpu.close()]);
const locks = [await lockFolder("."), await lockFolder(".")].map(Boolean);

const onOtherDrive = scratchFolder();
writeFileSync(join(onOtherDrive, "other.h"), "");
const source = "#include <other.h>\n#include <number.h>";
const { headers } = makeUnit({ source, options: `-I ${onOtherDrive}`, folder: resolve(), embedded: new Map() });
console.log(JSON.stringify({ values, outcomes, locks, headers: [...headers.keys()] }));
