// Installs the package in empty folders, from its tarball and from a git URL, and uses it as a user would.
// The git URL gives the last commit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const EXAMPLES = "node_modules/clshrink/examples";

const CONSUMER = `
import { type CheckResult, check, type Device, loadCase, openDevice } from "clshrink";

const reference = await openDevice("reference");
const own: Device = { name: "own", run: (launch, options) => reference.run(launch, options) };
const result: CheckResult = await check(await loadCase("${EXAMPLES}/struct-by-value"), { device: own });
await reference.close();
// @ts-expect-error Only a kernel-fault has one.
result.fault;
console.log(result.verdict);
`;

function runIn(cwd, program, ...words) {
  return execFileSync(program, words, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function checkInstallation(folder, source) {
  console.log(`Installing ${source}`);
  const run = (...words) => runIn(folder, ...words);
  const clshrink = (...words) => JSON.parse(run("node_modules/.bin/clshrink", words[0], "--json", ...words.slice(1)));
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run("env", "CC=false", "CXX=false", "npm", "install", "--no-audit", "--no-fund", source);

  const { tokensBefore, tokensAfter } = clshrink("reduce", `${EXAMPLES}/struct-by-value`, "-o", "out");
  assert(tokensAfter < tokensBefore);
  assert(existsSync(join(folder, "out/report.md")));

  run("cc", `${EXAMPLES}/game/game.c`, "-o", "game", "-lOpenCL");
  const { cases } = clshrink("capture", "-o", "cases", "--", "./game", "1", `${EXAMPLES}/physics`);
  assert(cases.some(({ kernel }) => kernel === "stepBodies"));

  writeFileSync(join(folder, "consumer.ts"), CONSUMER);
  run(join(ROOT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2023", "consumer.ts");
  assert.equal(run("node", "consumer.js"), "agree\n");
  console.log("It reduces an example, captures a program, and imports with its types.");
}

const scratch = mkdtempSync(join(tmpdir(), "clshrink-install-"));
try {
  runIn(ROOT, "npm", "pack", "--silent", "--pack-destination", scratch);
  checkInstallation(join(scratch, "from tarball"), join(scratch, readdirSync(scratch)[0]));
  const commit = runIn(ROOT, "git", "rev-parse", "HEAD").trim();
  checkInstallation(join(scratch, "from git"), `git+${pathToFileURL(ROOT)}#${commit}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
