import { opencl } from "../../src/languages/opencl/language.js";
import { passes } from "../../src/languages/opencl/passes/index.js";
import { languageOf } from "../../src/languages/registry.js";
import { applyEdits } from "../../src/reduce/edits/apply-edits.js";
import { candidateOf } from "../../src/reduce/edits/candidate.js";
import { PassContext } from "../../src/reduce/edits/pass-context.js";
import { ratedEdits } from "../../src/reduce/edits/rate-edits.js";
import { renumbered } from "../../src/reduce/edits/rewrite-tree.js";
import { interpret } from "../../src/reference/interpret.js";

export const dialect = opencl.dialectOf("");
export const PASSES = passes.schedule.flat();

export async function trace({ program, launch }, watch, groups) {
  const language = languageOf(launch.file);
  const scope = { maxSteps: 200_000, once: true, groups: groups && { first: groups, only: true }, trace: { watch } };
  const run = interpret(
    { program, dialect: language.dialectOf(launch.options), launch, ...scope },
    await language.runtime(),
  );
  return run.trace && { trace: run.trace, buffers: run.buffers };
}

export async function contextOfCandidate(candidate) {
  const language = languageOf(candidate.testCase.launch.file);
  const tools = {
    language,
    dialect: language.dialectOf(""),
    syntax: (await language.passes()).syntax,
    interpret: (testCase, groups) => trace(testCase, undefined, groups),
  };
  return new PassContext(candidate, tools, (await trace(candidate.testCase, candidate.wrong))?.trace);
}

export function testCaseOf(launch) {
  const language = languageOf(launch.file);
  const program = renumbered(language.read(launch).program);
  return { launch: { ...launch, source: language.print(program) }, program };
}

export function contextOf(launch, wrong) {
  const testCase = testCaseOf(launch);
  return contextOfCandidate({ ...candidateOf(testCase, testCase.program), wrong });
}

/** The candidate that one edit gives, unless it changes kept code. An ill-typed edit is a fault in its pass. */
export function applyStrictly(context, edit) {
  const result = applyEdits(context, [edit]);
  if (result.kind === "ill-typed" && !edit.unchecked)
    throw new Error(`"${edit.pass}" is ill typed at \`${context.print(edit.on)}\`: ${result.why}`);
  return result.testCase && result;
}

/** The launches that a pass's edits give, each applied alone. */
export async function resultsOf(title, context) {
  const pass = PASSES.find((each) => each.title === title);
  if (!pass) throw new Error(`The schedule has no pass with the title "${title}".`);
  return (await ratedEdits(pass, context)).flatMap((edit) => applyStrictly(context, edit)?.testCase.launch ?? []);
}

export function launchOf(source, more) {
  return { source, file: "k.cl", kernel: "k", options: "", global: [1], local: [1], args: [ints(3, 4, 5, 6)], ...more };
}

export function ints(...values) {
  return { kind: "buffer", type: "int", data: new Uint8Array(Int32Array.from(values).buffer) };
}
