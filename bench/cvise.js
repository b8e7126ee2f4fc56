import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { splitOptions } from "../dist/case/build-options.js";
import { isShader, sourceNameOf } from "../dist/case/source-name.js";
import { countTokens } from "../dist/ir/tokens.js";
import { measure } from "./measure.js";

const PASS_GROUP = "opencl-120";

/** C-Vise knows no WGSL, so there it runs the passes that need no C parser. */
const passesFor = (source) => (isShader(source) ? ["--not-c"] : ["--pass-group", PASS_GROUP]);

function cviseName(source) {
  const [version] = /\d[\d.]*/.exec(execFileSync("cvise", ["--version"], { encoding: "utf8" }));
  return `C-Vise ${version} (${passesFor(source).at(-1)})`;
}

/** Reduces the preprocessed source, with the judge as the test, until it ends or `limit` seconds have passed. */
export async function measureCvise(casePath, folder, { judge, jobs, limit }) {
  const { source, options = "" } = JSON.parse(readFileSync(casePath, "utf8"));
  const flags = splitOptions(options).filter((word) => /^-[DI]/.test(word));
  const preprocess = ["-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "-E", "-P", ...flags, source];
  const name = sourceNameOf(source);
  const [kernel, test, log, temporary] = [name, "test.sh", "runs.log", "tmp"].map((each) => join(folder, each));
  mkdirSync(temporary, { recursive: true });
  const cwd = dirname(casePath);
  writeFileSync(
    kernel,
    isShader(source) ? readFileSync(join(cwd, source)) : execFileSync("clang", preprocess, { cwd }),
  );
  writeFileSync(test, `#!/bin/sh\nexec ${quote(judge)} ${quote(casePath)} ${name}\n`, { mode: 0o755 });

  const history = [];
  const onSample = (seconds) => {
    const tokens = countTokens(readFileSync(kernel, "utf8"));
    // The file is empty for a moment while it is rewritten.
    if (tokens > 0 && !(tokens >= history.at(-1)?.tokens)) history.push({ seconds, tokens });
  };
  const env = { JUDGE_LOG: log, TMPDIR: temporary };
  const args = ["--n", `${jobs}`, ...passesFor(source), test, name];
  const run = await measure("cvise", args, { cwd: folder, env, limit, onSample });
  if (!run.stopped && run.status !== 0) throw new Error(`C-Vise exited with ${run.status}\n${run.stderr}${run.stdout}`);
  const tokensAfter = history.at(-1).tokens;
  const driverRuns = readFileSync(log, "utf8").match(/^(?!oclgrind)./gm).length;
  return {
    ...run,
    name: cviseName(source),
    kernel,
    tokensAfter,
    driverRuns,
    history: [...history, { seconds: run.seconds, tokens: tokensAfter }],
  };
}
