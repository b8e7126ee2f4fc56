import { joinOptions, splitOptions } from "../../../case/build-options.js";
import type { Argument, Launch } from "../../../case/case.js";
import { product } from "../../../ir/product.js";
import type { Expression } from "../../../ir/tree.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { elementSize } from "../../../reduce/edits/fit-arguments.js";
import { call, number } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import type { Trace } from "../../../reference/result.js";

/** A smaller launch may take other paths, so a buffer keeps at least this much until it is seen what they use. */
const MIN_BUFFER_BYTES = 1 << 16;

const COLLECTIVE = /barrier$|^(work|sub)_group_|^async_/;

/** Runs only the work-group that went wrong. A small launch makes every later test cheaper. */
export const keepOneGroup: Pass = {
  title: "single group",
  propose(context) {
    const local = localIfSeveralGroups(context);
    return local ? oneGroup(context, local) : [];
  },
};

/** Runs only the work-item that went wrong, if work-items do not work together. Its values are then constants. */
export const keepOneItem: Pass = {
  title: "single work-item",
  *propose(context) {
    const { global } = context.launch;
    const ids = context.trace?.writer?.globalId;
    if (!ids || product(global) === 1 || context.all("Call").some(({ callee }) => COLLECTIVE.test(callee))) return;
    const ones = global.map(() => 1);
    const { changes = [], ...alone } = resize(context, ones, ones, 0.1);
    const queries = context.all("Call").filter(({ callee }) => /^get_(local|group|num|global_size)/.test(callee));
    const values = queries.map((query): NodeChange => [query, number(`${context.observed(query)?.first ?? 0}u`)]);
    const launch = { global: ones, local: ones, offset: ids.some((id) => id > 0) ? ids : undefined };
    yield { ...alone, launch, changes: [...changes, ...values], gain: context.nodes.length / 2 };
  },
};

/** Runs fewer work-groups, then fewer work-items. */
export const shrinkLaunch: Pass = {
  title: "launch",
  propose(context) {
    const local = localIfSeveralGroups(context);
    return local ? fewerGroups(context, local) : fewerItems(context);
  },
};

function localIfSeveralGroups({ launch: { global, local } }: PassContext): readonly number[] | undefined {
  return local && product(global) > product(local) ? local : undefined;
}

export const removeBuildOptions: Pass = {
  title: "build options",
  *propose({ launch, nodes: [on] }) {
    const words = splitOptions(launch.options);
    for (const [index, word] of words.entries()) {
      // The tree was typed for this version of the language.
      if (!word.startsWith("-") || /^-cl-std=CL[23]/.test(word)) continue;
      const gone = words.slice(index, index + (/^-[IDU]$/.test(word) ? 2 : 1));
      const options = joinOptions(words.toSpliced(index, gone.length));
      yield { on, variant: gone.join(" "), launch: { options }, gain: 2, risk: 0.05 };
    }
  },
};

function resize(context: PassContext, global: Launch["global"], local: Launch["local"], risk: number): Edit {
  const sizes = context.all("Attribute").filter(({ name }) => name === "reqd_work_group_size");
  const changes = `${local}` === `${context.launch.local}` ? [] : sizes.map((attribute): NodeChange => [attribute, []]);
  const gain = (context.nodes.length * (1 - product(global) / product(context.launch.global))) / 4;
  return { on: context.nodes[0], variant: `${global}/${local}`, launch: { global, local }, changes, gain, risk };
}

/** The group that went wrong, alone: first as group 0 with its data moved down, then at its own ids. */
async function oneGroup(context: PassContext, local: readonly number[]): Promise<Edit[]> {
  const group = context.trace?.writer?.group ?? 0;
  const first = { ...resize(context, local, local, 0.1), gain: context.nodes.length / 3 };
  const traceOf = async (index: number): Promise<Trace | undefined> =>
    (await context.interpret(context.candidate.testCase, [index]))?.trace;
  const [ofFirst, ofWrong] = await Promise.all([traceOf(0), group === 0 ? undefined : traceOf(group)]);
  const own = ofWrong ?? ofFirst;
  const ownRanges = own && usedRanges(context, own, own);
  const edits: Edit[] = [
    { ...first, args: ofFirst && usedRanges(context, ofFirst, ofFirst), risk: ofWrong ? 0.8 : 0.1 },
    { ...first, ...atOwnIds(context, group, local), variant: `at ${group}`, args: ownRanges, risk: 0.4 },
  ];
  if (ofFirst && ofWrong)
    edits.push({ ...first, variant: `from ${group}`, args: usedRanges(context, ofWrong, ofFirst), risk: 0.3 });
  return edits;
}

/** The part of each buffer that one group used, placed where another group will look for it, or else first. */
function usedRanges(context: PassContext, used: Trace, looked?: Trace): Map<number, Argument> {
  const args = new Map<number, Argument>();
  for (const [index, argument] of context.launch.args.entries()) {
    const shared = context.launch.args.some((other) => other.kind === "alias" && other.of === index);
    if (argument.kind !== "buffer" || shared) continue;
    const size = elementSize(context, index);
    const [from, to] = [used.touched[index], looked?.touched[index]];
    const start = Math.max(0, Math.round(((from?.start ?? 0) - (to?.start ?? 0)) / size) * size);
    const needed = Math.max(MIN_BUFFER_BYTES, (from?.end ?? 0) - start, to?.end ?? 0);
    const length = Math.ceil(needed / size) * size;
    if (start > 0 || length < argument.data.length) {
      args.set(index, { ...argument, data: new Uint8Array(argument.data.subarray(start, start + length)) });
    }
  }
  return args;
}

function atOwnIds(context: PassContext, group: number, local: readonly number[]): Pick<Edit, "launch" | "changes"> {
  const { global, offset = [] } = context.launch;
  const groups = global.map((size, axis) => Math.ceil(size / local[axis]));
  const ids = groups.map((count, axis) => Math.floor(group / product(groups.slice(0, axis))) % count);
  const moved = ids.map((id, axis) => id * local[axis] + (offset[axis] ?? 0));
  const values = new Map([
    ["get_group_id", ids],
    ["get_num_groups", groups],
    ["get_global_size", global],
  ]);
  const changes = context.all("Call").flatMap((node): NodeChange[] => {
    const value = values.get(node.callee)?.[Number(context.analysis.constantOf(node.args[0] ?? node))];
    return value === undefined ? [] : [[node, number(`${value}u`)]];
  });
  return { launch: { global: local, offset: moved.some((id) => id > 0) ? moved : undefined }, changes };
}

function* fewerGroups(context: PassContext, local: readonly number[]): Generator<Edit> {
  const { global } = context.launch;
  for (const [axis, size] of global.entries()) {
    const groups = Math.ceil(size / local[axis]);
    for (const fewer of new Set([1, 2, Math.ceil(groups / 2)])) {
      const sizes = global.with(axis, fewer * local[axis]);
      if (fewer < groups && product(sizes) > product(local)) yield resize(context, sizes, local, 0.7);
    }
  }
  yield* smallerGroups(context, local);
}

/** For a bug that needs several groups. */
function* smallerGroups(context: PassContext, local: readonly number[]): Generator<Edit> {
  for (const [axis, size] of local.entries()) {
    if (size % 2 !== 0) continue;
    const global = context.launch.global.with(axis, Math.ceil(context.launch.global[axis] / 2));
    yield resize(context, global, local.with(axis, size / 2), 2);
  }
}

/** The index into an added buffer takes the offset away again. */
function withoutSubtracting(context: PassContext, offset: readonly number[]): NodeChange[] {
  const numberOf = (node: Expression): number => Number(context.analysis.constantOf(node));
  return context.all("Binary").flatMap((node): NodeChange[] => {
    const { operator, left, right } = node;
    const axis = left.kind === "Call" && left.callee === "get_global_id" ? left.args.at(0) : undefined;
    return operator === "-" && axis && numberOf(right) === offset[numberOf(axis)] ? [[node, left]] : [];
  });
}

function* fewerItems(context: PassContext): Generator<Edit> {
  const { global, local, offset } = context.launch;
  const on = context.nodes[0];
  const shaped = (sizes: readonly number[], risk: number): Edit => resize(context, sizes, sizes, risk);
  if (offset) {
    const changes = withoutSubtracting(context, offset);
    const unmoved = { on, variant: "offset", launch: { offset: undefined }, changes, gain: 5, risk: 0.4 };
    yield unmoved;
    if (context.trace)
      yield { ...unmoved, variant: "offset and data", args: usedRanges(context, context.trace), risk: 0.3 };
  }
  const ones = global.map(() => 1);
  if (product(global) > 1) yield shaped(ones, 0.7);
  for (const [axis, size] of global.entries()) {
    for (const fewer of new Set([1, 2, Math.ceil(size / 4), Math.ceil(size / 2)])) {
      if (fewer >= size) continue;
      const sizes = global.with(axis, fewer);
      yield local || product(sizes) <= 64
        ? shaped(sizes, 0.8 / Math.sqrt(fewer))
        : resize(context, sizes, undefined, 0.5);
    }
  }
  if (global.length > 1 && !offset) {
    const others = context.all("Call").filter(({ callee, args }) => /^get_.*_id$/.test(callee) && args.length === 1);
    const flat = global.slice(1).every((size) => size === 1);
    const changes = others.map((node): NodeChange => [node, call(node.callee, number(0))]);
    yield { ...shaped(global.slice(0, 1), flat ? 0.01 : 0.6), gain: 3 };
    if (!flat) yield { ...shaped([Math.max(...global)], 0.6), variant: "diagonal", changes };
  }
}
