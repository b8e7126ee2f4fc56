// Runs under Wine, in a case's folder. Prints the outcome of that case, and of a kernel for each planted fault that is named.
import { loadCase, openDevice } from "../../dist/index.js";
import { lockFolder } from "../../dist/reduce/run/lock.js";

const c = await loadCase("case.json");
const device = await openDevice(c.bad, { jobs: 1 });
const values = [...(await device.run(c)).buffers[0]];
const outcomes = [];
for (const number of process.argv.slice(2)) {
  outcomes.push(await device.run({ ...c, source: `kernel void k(global int *out) { *out = ${number}; }` }));
}
await device.close();
const locks = [await lockFolder("."), await lockFolder(".")].map(Boolean);
console.log(JSON.stringify({ values, outcomes, locks }));
