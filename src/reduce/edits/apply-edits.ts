import { isDeepStrictEqual } from "node:util";
import { type Argument, type KernelLaunch, kernelLaunchOf, type Launch, sizesWithGroupSize } from "../../case/case.js";
import { parametersOf } from "../../case/kernel-parameters.js";
import { kernelsOf } from "../../case/signature.js";
import type { Analysis } from "../../ir/analysis.js";
import type { Node, Statement, Variable } from "../../ir/tree.js";
import { findKernel, nodesOf } from "../../ir/walk.js";
import type { Rejection, TestCase, WrongByte } from "../evaluation-types.js";
import { type Candidate, candidateOf } from "./candidate.js";
import { deadCode } from "./dead-code.js";
import type { Edit, NodeChange } from "./edit.js";
import { fitArguments } from "./fit-arguments.js";
import { type PassContext, withOverrides } from "./pass-context.js";
import { rewrite } from "./rewrite-tree.js";
import { textOf } from "./text-lines.js";
import { TreeIndex } from "./tree-index.js";

const MAX_TOKENS_TO_CHECK = 200;

/** The candidate that the edits make together, less the code that they leave dead. */
export function applyEdits(context: PassContext, edits: readonly Edit[]): Candidate | Rejection {
  const { language, syntax } = context;
  const { changes, before, launch, newArguments } = combine(context.launch, edits);
  let tree = rewrite(context.analysis.program, syntax, changes, before);
  const fitOptions = (): string => syntax.fitOptions?.(launch.options, tree) ?? launch.options;
  const unlessKept = (testCase: TestCase, wrong?: WrongByte): Candidate | Rejection =>
    context.kept && context.keptText(nodesOf(tree)) !== context.kept
      ? { kind: "invalid", why: "it changes code that is marked to be kept" }
      : { ...candidateOf(testCase, tree), wrong };
  if (!context.candidate.testCase.program) return unlessKept({ launch: { ...launch, source: textOf(tree) } });

  const analysis = language.analyse(tree, withOverrides(context.analysis.dialect, language, fitOptions()));
  const [errors, known] = [errorsOf(analysis), errorsOf(context.analysis)];
  if (errors.length > known.length) return illTyped(errors.find((error) => !known.includes(error)) ?? errors[0]);
  const kernel = findKernel(tree, launch.kernel);
  if (context.kernel && !kernel) return illTyped("the kernel is gone");
  const args = kernel ? fitArguments(context, launch.args, newArguments, kernel, analysis) : launch.args;
  if (!args) return illTyped("the arguments do not fit the parameters");

  const groupSize = kernel && analysis.groupSizeOf?.(kernel);
  const main = { ...launch, args, ...(groupSize && sizesWithGroupSize(launch, groupSize)) };
  const earlier = launch.earlier?.map((one) => fitEarlier(context, one, main, newArguments, analysis));
  if (earlier && !earlier.every((one) => one !== undefined))
    return illTyped("an earlier launch no longer fits its kernel");

  const keepsAll = !kernel || edits.some(({ keepsDeadCode }) => keepsDeadCode);
  const dead = keepsAll ? [] : deadCode(new TreeIndex(analysis, language), kernel.name, context.alreadyDead);
  if (dead.length > 0) tree = rewrite(tree, syntax, new Map(dead.map((node) => [node, []])));
  // A resource is declared outside the kernel, so it may be dead too.
  const withoutDead = <L extends KernelLaunch>(one: L): L => {
    const parameters = parametersOf(analysis, one);
    return { ...one, args: one.args.filter((_, index) => !dead.includes(parameters[index])) };
  };
  const last = { ...withoutDead(main), ...(earlier && { earlier: earlier.map(withoutDead) }) };
  const testCase = { launch: { ...last, options: fitOptions(), source: language.print(tree) }, program: tree };
  return unlessKept(testCase, kernel && expectedWrong(context, parametersOf(analysis, last)));
}

/** An earlier launch that was equal to the last one stays so. Any other follows the edits of its kernel's signature. */
function fitEarlier(
  context: PassContext,
  earlier: KernelLaunch,
  main: KernelLaunch,
  newArguments: ReadonlyMap<string, Argument>,
  analysis: Analysis,
): KernelLaunch | undefined {
  if (isDeepStrictEqual(earlier, kernelLaunchOf(context.launch))) return kernelLaunchOf(main);
  const old = findKernel(context.analysis.program, earlier.kernel);
  const kernel = kernelsOf(analysis.program).find(({ id }) => id === old?.id);
  const args =
    kernel &&
    fitArguments(context, earlier.args, newArguments, kernel, analysis, parametersOf(context.analysis, earlier));
  return args && { ...earlier, kernel: kernel.name, args };
}

/** Until it is tested, a candidate is taken to go wrong where its parent does. */
function expectedWrong(
  { candidate: { wrong }, parameters }: PassContext,
  edited: readonly Variable[],
): WrongByte | undefined {
  const argument = wrong ? edited.findIndex(({ name }) => name === parameters[wrong.argument]?.name) : -1;
  return wrong && argument >= 0 ? { argument, byte: wrong.byte } : undefined;
}

/**
 * For edits that change a declared type, since only the checker knows all that depends on it. That is one check each
 * for every new candidate, so in a large program they are left `unchecked` until the search applies them.
 */
export function wellTyped(context: PassContext, edits: Iterable<Edit>): (Edit & { unchecked?: true })[] {
  if (context.candidate.tokens > MAX_TOKENS_TO_CHECK) return [...edits].map((edit) => ({ ...edit, unchecked: true }));
  return [...edits].filter((edit) => "testCase" in applyEdits(context, [{ ...edit, keepsDeadCode: true }]));
}

/** Of two edits that change one node, the first wins, and the whole of the second is left out. */
function combine(original: Launch, edits: readonly Edit[]) {
  const changes = new Map<NodeChange[0], NodeChange[1]>();
  const before = new Map<Node, Statement[]>();
  const newArguments = new Map<string, Argument>();
  const args = [...original.args];
  let launch: Launch = { ...original, args };
  for (const edit of edits) {
    if (edit.changes?.some(([node]) => changes.has(node))) continue;
    for (const [node, replacement] of edit.changes ?? []) changes.set(node, replacement);
    if (edit.before) before.set(edit.before[0], [...(before.get(edit.before[0]) ?? []), ...edit.before[1]]);
    for (const [name, argument] of edit.newArguments ?? []) newArguments.set(name, argument);
    for (const [index, argument] of edit.args ?? []) args[index] = argument;
    launch = { ...launch, ...edit.launch };
  }
  return { changes, before, launch, newArguments };
}

function errorsOf({ problems }: Analysis): string[] {
  return problems.filter(({ severity }) => severity === "error").map(({ message }) => message);
}

const illTyped = (why: string): Rejection => ({ kind: "ill-typed", why });
