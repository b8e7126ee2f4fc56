// Reduces a kernel with a planted fault through the library: node examples/planted/reduce.js [NAME]
import { fileURLToPath } from "node:url";
import { loadCase, reduce } from "clshrink";
import { PLANTED, plantedDevice } from "./devices.js";

const [name = PLANTED[0]] = process.argv.slice(2);
if (!PLANTED.includes(name)) {
  console.error(`There is no planted fault named ${name}. Choose from ${PLANTED.join(", ")}.`);
  process.exit(2);
}

const device = await plantedDevice(name);
const original = await loadCase(fileURLToPath(new URL(`${name}/case.json`, import.meta.url)));
const result = await reduce(original, {
  bad: device,
  onProgress: (event) => event.kind === "best" && console.log(`${event.tokens} tokens`),
});
await device.close();

console.log(`\nThe planted fault "${name}", from ${result.tokensBefore} tokens to ${result.tokensAfter}:\n`);
console.log(result.case.source);
