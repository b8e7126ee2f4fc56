// Reduces a planted fault into a folder, and is killed some milliseconds after its second best, if that is given.
import { loadCase, reduce } from "clshrink";
import { plantedDevice } from "../../examples/planted/devices.js";

const [output, delay] = process.argv.slice(2);
const device = await plantedDevice("signed-compare");
let bests = 0;
const onProgress = ({ kind }) => {
  if (delay && kind === "best" && ++bests === 2) setTimeout(() => process.kill(process.pid, "SIGKILL"), Number(delay));
};
const c = await loadCase("examples/planted/signed-compare/case.json");
const { confirmed, history } = await reduce(c, { device, output, onProgress, jobs: 1, oclgrind: false });
await device.close();
console.log(JSON.stringify({ confirmed, history }));
