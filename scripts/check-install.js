// Installs the package in empty folders, and uses it as a user would: node scripts/check-install.js [--all]
// Without --all, only the tarball in a project and the git URL with -g. The git URL gives the last commit.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import pLimit from "p-limit";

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

/** A failure has both outputs in its error. */
async function runIn(cwd, program, ...words) {
  return (await promisify(execFile)(program, words, { cwd, maxBuffer: Infinity })).stdout;
}

const WITHOUT_COMPILER = ["env", "CC=false", "CXX=false"];
const INSTALL = [...WITHOUT_COMPILER, "npm", "install", "--no-audit", "--no-fund"];

/** Each way of installing gives the command that then starts clshrink. */
const WAYS = {
  async "in a project"(folder, source) {
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
    await runIn(folder, ...INSTALL, source);
    await checkLibrary(folder);
    return ["npx", "--no", "clshrink"];
  },
  async "with -g"(folder, source) {
    await runIn(folder, ...INSTALL, "--global", "--prefix", join(folder, "prefix"), source);
    return [join(folder, "prefix/bin/clshrink")];
  },
  "with npx": (folder, source) => ["npx", "--yes", "--cache", join(folder, "cache"), "--package", source, "clshrink"],
};

async function checkLibrary(folder) {
  writeFileSync(join(folder, "consumer.ts"), CONSUMER);
  const flags = ["--strict", "--module", "nodenext", "--target", "es2023"];
  await runIn(folder, join(ROOT, "node_modules/.bin/tsc"), ...flags, "consumer.ts");
  assert.equal(await runIn(folder, "node", "consumer.js"), "agree\n");
}

async function checkCommands(folder, command) {
  const clshrink = async (name, ...words) => JSON.parse(await runIn(folder, ...command, name, "--json", ...words));
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  const { tokensBefore, tokensAfter } = await clshrink("reduce", "examples/struct-by-value", "-o", "out");
  assert(tokensAfter < tokensBefore);
  assert(existsSync(join(folder, "out/report.md")));

  await runIn(folder, "cc", "examples/game/game.c", "-o", "game", "-lOpenCL");
  const { cases } = await clshrink("capture", "-o", "cases", "--", "./game", "1", "examples/physics");
  assert(cases.some(({ kernel }) => kernel === "stepBodies"));
  return `it reduces an example from ${tokensBefore} to ${tokensAfter} tokens, and captures a program.`;
}

const scratch = mkdtempSync(join(tmpdir(), "clshrink-install-"));
try {
  await runIn(ROOT, "npm", "pack", "--silent", "--pack-destination", scratch);
  const sources = {
    tarball: join(scratch, readdirSync(scratch)[0]),
    "git URL": `git+${pathToFileURL(ROOT)}#${(await runIn(ROOT, "git", "rev-parse", "HEAD")).trim()}`,
  };
  const [limit, checks] = [pLimit(2), []];
  for (const [kind, source] of Object.entries(sources)) {
    for (const [way, install] of Object.entries(WAYS)) {
      const title = `${kind} ${way}`;
      if (!process.argv.includes("--all") && !["tarball in a project", "git URL with -g"].includes(title)) continue;
      const check = async () => {
        const folder = join(scratch, title);
        mkdirSync(folder);
        console.log(`The ${title}: ${await checkCommands(folder, await install(folder, source))}`);
      };
      checks.push(limit(check));
    }
  }
  // All end before their folders are removed.
  for (const { reason } of await Promise.allSettled(checks)) if (reason) throw reason;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
