import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { InputError } from "../../src/errors.js";

const root = mkdtempSync(join(scratchFolder(), "cäse test "));

export const KERNEL = "kernel void k(global int *out) { out[0] = 1; }\n";

/** A new folder with these files. */
export function folderWith(files) {
  const folder = mkdtempSync(join(root, "t"));
  for (const [name, data] of files instanceof Map ? files : Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data);
  }
  return folder;
}

/** A case file with its arguments on line 5, and `more` on line 6. */
export function caseText(args, more = "", global = "[8]") {
  return `{\n"source": "kernel.cl",\n"kernel": "k",\n"global": ${global},\n"args": [${args}],\n${more}\n}`;
}

export function loadText(text, files = {}, options = {}) {
  return loadCase(folderWith({ "case.json": text, "kernel.cl": KERNEL, ...files }), options);
}

export async function refusal(promise) {
  const error = await promise.then(
    () => "accepted",
    (reason) => reason,
  );
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

export const bytesOf = (array) => new Uint8Array(array.buffer);
export const hexOf = ({ data }) => Buffer.from(data).toString("hex");
