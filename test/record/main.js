// Runs the program under Node or Deno, without the recorder and then with it. Its argument is the folder for the cases.
import process from "node:process";
import { record } from "../../dist/record/index.js";
import { work } from "./program.js";

let gpu = globalThis.navigator?.gpu;
if (!gpu) {
  const dawn = await import("webgpu");
  Object.assign(globalThis, dawn.globals);
  gpu = dawn.create([]);
}
const options = { withMistakes: !globalThis.Deno };
const plain = await work(gpu, options);
const recording = record(gpu, { output: process.argv[2] });
const recorded = await work(gpu, options);
console.log(JSON.stringify({ plain, recorded, ...(await recording.settled()) }));
process.exit(0);
