// Reduces an example: a real bug where this machine's driver has it, and else a planted fault.
import { spawnSync } from "node:child_process";
import { listDevices } from "clshrink";

const COMMAND = ["reduce", "examples/physics", "-o", "physics-reduced"];
const SIDES_AGREE = 1;

function node(...words) {
  return spawnSync(process.execPath, words, { stdio: "inherit" }).status ?? 130;
}

function reducePlantedFault(reason) {
  console.log(`\n${reason}, so here is a kernel with a planted fault instead.\n`);
  return node("examples/planted/reduce.js");
}

async function start() {
  const devices = await listDevices().catch(() => []);
  if (!devices.some(({ name }) => name === "pocl")) return reducePlantedFault("PoCL is not installed");
  console.log("PoCL 3.1 miscompiles a game engine's physics kernel, of 318 lines in three files. Reducing it:\n");
  console.log(`$ clshrink ${COMMAND.join(" ")}`);
  const status = node("bin/clshrink.js", ...COMMAND);
  return status === SIDES_AGREE ? reducePlantedFault("The bug is gone from this version of PoCL") : status;
}

process.exitCode = await start();
