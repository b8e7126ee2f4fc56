import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const BIN = resolve("bin/clshrink.js");

export const FILL =
  "kernel void fill(global int *out, int step) {\n  out[get_global_id(0)] = step * get_global_id(0);\n}\n";
export const OVERRUN = "kernel void fill(global int *out, int step) {\n  out[get_global_id(0) + 1] = step;\n}\n";

/** A case for FILL or OVERRUN, on the reference, which needs no driver. */
export function caseText(changes = {}) {
  const args = [
    { buffer: "int", count: 4, fill: 0 },
    { scalar: "int", value: 3 },
  ];
  const bad = { device: "reference" };
  return JSON.stringify({ source: "kernel.cl", kernel: "fill", global: [4], args, bad, ...changes }, undefined, 1);
}

export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "clshrink é "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  }
  return folder;
}

export function start(cwd, words, env = {}) {
  const child = spawn(process.execPath, [BIN, ...words], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  onTestFinished(() => void child.kill());
  const ended = once(child, "close").then(([status]) => ({
    status,
    ...output,
    get json() {
      return JSON.parse(output.stdout);
    },
  }));
  return { child, output, ended };
}

export function clshrink(cwd, ...words) {
  return start(cwd, words).ended;
}
