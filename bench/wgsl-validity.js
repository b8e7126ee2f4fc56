// Compares the WGSL front end with Tint on which shaders are valid.
// Usage: node bench/wgsl-validity.js FOLDER [--quiet]
// Each folder below FOLDER is a group. Tint's answer for NAME.wgsl is kept in NAME.wgsl.tint.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { InputError } from "../dist/errors.js";
import { frontend } from "../dist/languages/wgsl/frontend.js";
import { openTint } from "./tint.js";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { quiet: { type: "boolean" } } });
const [folder] = positionals;
if (!folder || !existsSync(folder)) {
  console.error("Usage: node bench/wgsl-validity.js FOLDER [--quiet]");
  process.exit(2);
}

let tint;
/** "valid", or the first error. */
async function tintAnswer(path, source) {
  const cache = `${path}.tint`;
  if (!existsSync(cache)) {
    tint ??= await openTint();
    writeFileSync(cache, (await tint.errorIn(source)) ?? "valid");
  }
  return readFileSync(cache, "utf8");
}

const UNKNOWN = "not understood";

/** As `tintAnswer`, or UNKNOWN. Tint makes only a module, so errors of a pipeline do not count. */
function ownAnswer(source) {
  try {
    const { problems } = frontend.analyse(frontend.parse(source), frontend.dialectOf(""));
    if (problems.some(({ severity }) => severity === "unknown")) return UNKNOWN;
    const error = problems.find(({ severity, code }) => severity === "error" && code !== "pipeline");
    return error ? `${error.at?.line}: ${error.message}` : "valid";
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

const groups = {};
const total = { shaders: 0, "valid for Tint": 0, "only we accept": 0, "only we refuse": 0, [UNKNOWN]: 0 };
const none = { ...total };
const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".wgsl"));
for (const file of files.sort()) {
  const source = readFileSync(join(folder, file), "utf8");
  const [theirs, ours] = [await tintAnswer(join(folder, file), source), ownAnswer(source)];
  const agree = ours !== UNKNOWN && (theirs === "valid") === (ours === "valid");
  const disagreement = ours === UNKNOWN ? UNKNOWN : ours === "valid" ? "only we accept" : "only we refuse";
  groups[dirname(file)] ??= { ...none };
  for (const row of [groups[dirname(file)], total]) {
    row.shaders++;
    if (theirs === "valid") row["valid for Tint"]++;
    if (!agree) row[disagreement]++;
  }
  if (!agree && !values.quiet)
    console.log(`${file}: ${disagreement}: ${disagreement === "only we refuse" ? ours : theirs}`);
}
console.table({ ...groups, total });
const agreed = total.shaders - total["only we accept"] - total["only we refuse"] - total[UNKNOWN];
console.log(`Agreement: ${agreed} of ${total.shaders} (${((100 * agreed) / total.shaders).toFixed(2)}%)`);
tint?.close();
