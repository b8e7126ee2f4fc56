// Runs one clshrink command, and prints when each process, test, build and reference run began and ended.
//   node bench/timeline.js reduce examples/physics -o out
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";

const spans = [];
const numbers = new Map();

function begin(what) {
  const span = { start: performance.now(), what };
  spans.push(span);
  return (how = "") => Object.assign(span, { end: performance.now(), how });
}

function nameOf(worker) {
  if (!numbers.has(worker)) numbers.set(worker, numbers.size + 1);
  return `worker ${numbers.get(worker)}`;
}

function trace(prototype, method, describe, describeResult = () => "") {
  const original = prototype[method];
  prototype[method] = function (...args) {
    const end = begin(describe(this, ...args));
    const result = original.apply(this, args);
    result.then(
      (value) => end(describeResult(value)),
      () => end("rejected"),
    );
    return result;
  };
}

const { spawn } = childProcess;
childProcess.spawn = (command, ...rest) => {
  const child = spawn(command, ...rest);
  if (command !== process.execPath) child.once("exit", begin(basename(command)));
  return child;
};
syncBuiltinESMExports();

const { Worker } = await import("../dist/device/worker.js");
const { Reference } = await import("../dist/reference/reference.js");
const { CachingEvaluator } = await import("../dist/reduce/run/evaluator.js");
const { countTokens } = await import("../dist/ir/tokens.js");
for (const method of ["test", "probe"]) {
  const describe = (_, { launch }, __, passes = [method]) =>
    `test of ${countTokens(launch.source)} tokens (${passes.join(", ").slice(0, 60)})`;
  trace(CachingEvaluator.prototype, method, describe, ({ kind }) => kind);
}
trace(
  Worker.prototype,
  "discover",
  (worker) => `${nameOf(worker)} loads`,
  ({ devices }) => devices[0]?.platform,
);
trace(Worker.prototype, "select", (worker) => `${nameOf(worker)} opens`);
trace(Worker.prototype, "stop", (worker) => `${nameOf(worker)} stops`);
trace(
  Worker.prototype,
  "run",
  (worker, { kernel, source, options }, { fresh }) =>
    `${nameOf(worker)} runs ${kernel} (${source.length} B${/opt-disable/.test(options) ? ", unoptimized" : ""}${fresh ? ", fresh" : ""})`,
  ({ status, seconds }) => `${status}, build ${Math.round(1000 * seconds?.build)}`,
);
trace(
  Reference.prototype,
  "interpret",
  (_, { once, trace }) => `reference${trace ? " with a trace" : once ? "" : " with bounds"}`,
  ({ status }) => status,
);

const { write } = process.stderr;
process.stderr.write = (text, ...rest) => {
  begin(`> ${String(text).trim().slice(0, 70)}`)();
  return write.call(process.stderr, "", ...rest);
};
process.on("exit", () => {
  begin(`exit, after ${Math.round(process.cpuUsage().user / 1000)} ms of CPU in this process`)();
  const milliseconds = (time) => (Number.isNaN(time) ? "" : time.toFixed(0)).padStart(6);
  const lines = spans.map(
    ({ start, end, what, how = "" }) => `${milliseconds(start)} ${milliseconds(end - start)}  ${what} ${how}`,
  );
  write.call(process.stderr, ` start     ms\n${lines.join("\n")}\n`);
});
await import("../bin/clshrink.js");
