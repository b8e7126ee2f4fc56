import { joinOptions, splitOptions } from "../../../case/build-options.js";
import { workgroupsOf } from "../../../case/case.js";
import { product } from "../../../ir/product.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { number } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { observedLiteral } from "../../../reduce/passes/replace-with-constants.js";

/** Runs one invocation: the first, or the one that went wrong, whose ids are then constants. */
export const keepOneInvocation: Pass = {
  title: "single invocation",
  *propose(context) {
    const { kernel, launch, trace, nodes } = context;
    if (!kernel || product(launch.global) === 1) return;
    const isFirst = trace?.writer?.globalId.every((id) => id === 0) ?? true;
    const risk = context.all("Call").some(({ callee }) => context.syntax.isBarrier(callee)) ? 0.4 : 0.1;
    const alone = { ...resize(context, [1], [1], isFirst ? risk : 0.9), gain: nodes.length / 2 };
    yield alone;
    const reads = kernel.params.flatMap((param) => context.uses(param).map((use) => context.pathFrom(use)));
    const ids = reads.flatMap((read): NodeChange[] => {
      const type = context.typeOf(read);
      return type.kind === "numeric" ? [[read, observedLiteral(context, read, type)]] : [];
    });
    const unused = ids.length === reads.length ? kernel.params.map((param): NodeChange => [param, []]) : [];
    const changes = [...(alone.changes ?? []), ...ids, ...unused];
    if (ids.length > 0) yield { ...alone, variant: "own ids", changes, gain: alone.gain + 1, risk };
  },
};

/** Runs fewer workgroups, then smaller ones. */
export const shrinkDispatch: Pass = {
  title: "dispatch",
  *propose(context) {
    const { kernel, launch, trace } = context;
    const [groups, size] = [workgroupsOf(launch), launch.local ?? [1]];
    if (product(groups) > 1) yield resize(context, [1], size, trace?.writer?.group ? 0.8 : 0.1);
    else if (groups.length > 1) yield { ...resize(context, [1], size, 0.01), gain: 1 };
    for (const fewer of smaller(groups)) if (product(fewer) > 1) yield resize(context, fewer, size, 0.7);
    for (const fewer of kernel ? smaller(size) : [])
      yield resize(context, groups, fewer, product(groups) > 1 ? 1.5 : 0.5);
    const written = sizeAttributeOf(context)?.args ?? [];
    const isPlain = written.length === withoutOnes(size).length && written.every(({ kind }) => kind === "Number");
    if (kernel && !isPlain) yield { ...resize(context, groups, size, 0.02), gain: 2 };
  },
};

/** Dawn's flags, and the values of overrides that have a default. */
export const removeOptions: Pass = {
  title: "options",
  *propose({ launch, nodes: [on] }) {
    const words = splitOptions(launch.options);
    for (const [index, word] of words.entries())
      yield { on, variant: word, launch: { options: joinOptions(words.toSpliced(index, 1)) }, gain: 2, risk: 0.2 };
  },
};

function* smaller(sizes: readonly number[]): Generator<number[]> {
  for (const [axis, size] of sizes.entries())
    for (const fewer of new Set([1, 2, Math.ceil(size / 2)])) if (fewer < size) yield sizes.with(axis, fewer);
}

function withoutOnes(sizes: readonly number[]): readonly number[] {
  return sizes.slice(0, Math.max(1, sizes.findLastIndex((size) => size > 1) + 1));
}

function sizeAttributeOf({ kernel }: PassContext) {
  return kernel?.attributes.find(({ name }) => name === "workgroup_size");
}

/** Without `local`, `global` counts workgroups, and the new attribute then gives both their values. */
function resize(context: PassContext, groups: readonly number[], size: readonly number[], risk: number): Edit {
  const written = sizeAttributeOf(context);
  const changes: NodeChange[] = written ? [[written, { ...written, args: withoutOnes(size).map(number) }]] : [];
  const gain = (context.nodes.length * (1 - (product(groups) * product(size)) / product(context.launch.global))) / 4;
  const launch = { global: withoutOnes(groups), local: undefined };
  return { on: context.nodes[0], variant: `${groups}/${size}`, launch, changes, gain, risk };
}
