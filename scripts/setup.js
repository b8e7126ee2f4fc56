// Makes a fresh clone ready: node scripts/setup.js [start | test]
// It runs before any dependency is installed, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { installCondaPackages } from "./conda-packages.js";
import { installPackages } from "./system-packages.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Its output goes to standard error, which leaves that of `npm pack` as it is. */
function runOrExit(command) {
  const { status } = spawnSync(command, { cwd: ROOT, shell: true, stdio: ["inherit", process.stderr, "inherit"] });
  if (status !== 0) process.exit(status ?? 1);
}

function hasDependencies() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(`${ROOT}package.json`, "utf8"));
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) =>
    existsSync(`${ROOT}node_modules/${name}`),
  );
}

const [purpose] = process.argv.slice(2);
if (purpose) installPackages(purpose);
if (purpose === "test") installCondaPackages();
if (!hasDependencies()) {
  console.error("Installing the npm packages.");
  // `npm install -g` of a git URL passes its own settings on to this command. With scripts, this one would run again.
  runOrExit("npm ci --include=dev --ignore-scripts --global=false --no-audit --no-fund");
}
runOrExit("npm run --silent --global=false build");
