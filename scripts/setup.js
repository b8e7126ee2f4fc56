// Makes a fresh clone ready: node scripts/setup.js [start | test]
// It runs before any dependency is installed, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installCondaPackages } from "./conda-packages.js";
import { installPackages } from "./system-packages.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
/** `npm install -g` passes its own settings on to the commands that it starts. */
const NOT_GLOBAL = "--global=false --location=project";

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

/**
 * To build a git URL, npm runs `npm install` in a temporary clone. Under `npm install -g` that command is global too, so
 * it replaces the package's new folder with a link to the clone, which is about to be deleted. This puts a folder back.
 * Nothing else is in it yet: npm unpacks a package with `bundleDependencies` first, which is why package.json has one.
 */
function undoGlobalLink() {
  const { _PACOTE_NO_PREPARE_: isInClone, npm_config_global_prefix: prefix } = process.env;
  if (!isInClone || !prefix) return;
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules/clshrink");
  if (!existsSync(installed) || !lstatSync(installed).isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(ROOT)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

const [purpose] = process.argv.slice(2);
undoGlobalLink();
const systemPackages = purpose && installPackages(purpose);
await Promise.all([systemPackages, purpose === "test" && installCondaPackages(systemPackages)]);
if (!hasDependencies()) {
  console.error("Installing the npm packages.");
  // With scripts, this one would run again.
  runOrExit(`npm ci --include=dev --ignore-scripts ${NOT_GLOBAL} --no-audit --no-fund`);
}
runOrExit(`npm run --silent ${NOT_GLOBAL} build`);
