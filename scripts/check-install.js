// Installs the package in empty folders, and uses it as a user would: node scripts/check-install.js [--all]
// Without --all, only the tarball in a project and the git URL with -g. The git URL gives the last commit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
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

const WITHOUT_COMPILER = ["env", "CC=false", "CXX=false"];
const INSTALL = [...WITHOUT_COMPILER, "npm", "install", "--no-audit", "--no-fund"];

/** Each way of installing gives the command that then starts clshrink. */
const WAYS = {
  "in a project"(folder, source) {
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
    runIn(folder, ...INSTALL, source);
    checkLibrary(folder);
    return ["npx", "--no", "clshrink"];
  },
  "with -g"(folder, source) {
    runIn(folder, ...INSTALL, "--global", "--prefix", join(folder, "prefix"), source);
    return [join(folder, "prefix/bin/clshrink")];
  },
  "with npx": (folder, source) => ["npx", "--yes", "--cache", join(folder, "cache"), "--package", source, "clshrink"],
};

function checkLibrary(folder) {
  writeFileSync(join(folder, "consumer.ts"), CONSUMER);
  const flags = ["--strict", "--module", "nodenext", "--target", "es2023"];
  runIn(folder, join(ROOT, "node_modules/.bin/tsc"), ...flags, "consumer.ts");
  assert.equal(runIn(folder, "node", "consumer.js"), "agree\n");
}

function checkCommands(folder, command) {
  const clshrink = (name, ...words) => JSON.parse(runIn(folder, ...command, name, "--json", ...words));
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  const { tokensBefore, tokensAfter } = clshrink("reduce", "examples/struct-by-value", "-o", "out");
  assert(tokensAfter < tokensBefore);
  assert(existsSync(join(folder, "out/report.md")));

  runIn(folder, "cc", "examples/game/game.c", "-o", "game", "-lOpenCL");
  const { cases } = clshrink("capture", "-o", "cases", "--", "./game", "1", "examples/physics");
  assert(cases.some(({ kernel }) => kernel === "stepBodies"));
  console.log(`It reduces an example from ${tokensBefore} to ${tokensAfter} tokens, and captures a program.`);
}

const scratch = mkdtempSync(join(tmpdir(), "clshrink-install-"));
try {
  runIn(ROOT, "npm", "pack", "--silent", "--pack-destination", scratch);
  const sources = {
    tarball: join(scratch, readdirSync(scratch)[0]),
    "git URL": `git+${pathToFileURL(ROOT)}#${runIn(ROOT, "git", "rev-parse", "HEAD").trim()}`,
  };
  for (const [kind, source] of Object.entries(sources)) {
    for (const [way, install] of Object.entries(WAYS)) {
      const title = `${kind} ${way}`;
      if (!process.argv.includes("--all") && !["tarball in a project", "git URL with -g"].includes(title)) continue;
      console.log(`Installing the ${title}.`);
      const folder = join(scratch, title);
      mkdirSync(folder);
      checkCommands(folder, install(folder, source));
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
