// The largest edits: the kernel becomes a slice of what went wrong, on the values that the slice read in the reference.
import type { Argument } from "../../case/case.js";
import { product } from "../../ir/product.js";
import type { Expression, FunctionDeclaration, Node, Statement } from "../../ir/tree.js";
import { type Numeric, sameType, spacingOf, type Value } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { allNames, elementName, filled, storable, storedTypeOf, storingValues } from "../edits/added-buffers.js";
import { applyEdits } from "../edits/apply-edits.js";
import { BackwardSlice, type SliceExtent } from "../edits/backward-slice.js";
import { isUnit } from "../edits/dead-code.js";
import { conditionOf, rootOf, wholeStatementOf, writersOf } from "../edits/dependences.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { isConverted, valuesIn } from "../edits/expression-context.js";
import type { NewBuffer, StoredValue } from "../edits/language-syntax.js";
import { assign, freshName } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";

/** Below this, the other passes are about as quick as the slice of a store, and there are few values to try. */
const SMALL_KERNEL_TOKENS = 300;
/** A slice must leave at most this part of the kernel. */
const maxPartOf = ({ candidate }: PassContext): number => (candidate.tokens < SMALL_KERNEL_TOKENS ? 1 : 0.7);
/** A slice may lose about this many nodes more when its inputs become constants. */
const SPARE_NODES = 20;
/** Inputs are recorded only in a run of at most this many statements and work-items. */
const MAX_TO_RECORD = { statements: 300_000, items: 4096 };

interface SliceVariant extends SliceExtent {
  /** The inputs of a lone work-item take the first values that they had, and not the last. */
  readonly takesFirst?: boolean;
  /** Even the inputs that have one value come from buffers, since a compiler folds the code that takes constants. */
  readonly hidesInputs?: boolean;
}

const ALONE: readonly SliceVariant[] = [
  { depth: 1, around: "nothing" },
  { depth: 1, around: "nothing", takesFirst: true },
];
const WITH_HIDDEN_INPUTS: readonly SliceVariant[] = [
  { depth: 1, around: "nothing", hidesInputs: true },
  { depth: 2, around: "nothing", hidesInputs: true },
];
const EXTENTS: readonly SliceExtent[] = [
  { depth: 1, around: "branches" },
  { depth: 2, around: "loops" },
  { depth: 4, around: "loops" },
  { depth: Infinity, around: "loops" },
];

/** For a store that goes wrong because of the branches around it. */
const CONTROL_ONLY: SliceExtent = { depth: 0, around: "branches", keepsRest: true };

/** Keeps a slice of the statement that wrote the first wrong byte. It needs no probe, whose build may be slow. */
export const sliceWrongStore: Pass = {
  title: "slice of the wrong store",
  propose(context) {
    const last = wrongStore(context);
    if (last?.kind !== "ExpressionStatement" || context.candidate.tokens < SMALL_KERNEL_TOKENS) return [];
    const { expression } = last;
    const value = expression.kind === "Assign" ? expression.value : undefined;
    const ofValue = [CONTROL_ONLY, ...EXTENTS.slice(0, 2)].map((extent) => plan(context, last, value, extent));
    const ofStore = [{ ...CONTROL_ONLY, depth: 1 }, ...EXTENTS.slice(2)].map((extent) =>
      plan(context, last, context.functionOf(last) === context.kernel ? undefined : value, extent),
    );
    return completed(context, [...ofValue, ...ofStore]);
  },
};

/** Keeps a slice of the first value that goes wrong, and stores that value. */
export const sliceWrongValue: Pass = {
  title: "slice of the wrong value",
  needsProbe: true,
  propose(context, value) {
    const last = value && wholeStatementOf(context, value);
    const variants = [...ALONE, ...WITH_HIDDEN_INPUTS, ...EXTENTS];
    return completed(context, last ? variants.map((variant) => plan(context, last, value, variant)) : []);
  },
};

/** Stores a call's result or a field that a branch or a loop reads, and so does without that. It needs no probe. */
export const sliceConditions: Pass = {
  title: "slice of a condition",
  propose(context) {
    if (context.candidate.tokens >= SMALL_KERNEL_TOKENS) return [];
    const slices = valuesIn(context).flatMap((value) => {
      const last = wholeStatementOf(context, value);
      const isInBranch = last && context.nearest(last, (outer) => conditionOf(outer) !== undefined);
      const isComputed = value.kind === "Call" ? !context.syntax.isLaunchQuery(value.callee) : value.kind === "Member";
      return last && isInBranch && isComputed && context.observed(value)
        ? ALONE.map((extent) => plan(context, last, value, extent))
        : [];
    });
    return completed(context, slices);
  },
};

/** Where the reference leaves the wrong byte alone, the last statement that ran and writes its buffer. */
function wrongStore(context: PassContext): Statement | undefined {
  const { trace, parameters, candidate } = context;
  if (trace?.writer) return wholeStatementOf(context, context.nodes[trace.writer.statement]);
  const buffer = candidate.wrong && parameters[candidate.wrong.argument];
  return buffer && writersOf(context, buffer).findLast((writer) => context.count(writer));
}

/** An edit that lacks the data of its new buffers. */
interface PlannedSlice {
  readonly edit: Edit;
  /** The values that differ between work-items, by the name of the buffer that is to hold them. */
  readonly recorded: ReadonlyMap<string, StoredValue>;
}

/** Rates the slices that are well typed and small enough, and fills their buffers. */
async function completed(context: PassContext, slices: readonly (PlannedSlice | undefined)[]): Promise<Edit[]> {
  const planned = new Map<string, PlannedSlice>();
  for (const { edit, recorded } of slices.filter((slice) => slice !== undefined)) {
    const result = applyEdits(context, [edit]);
    if ("why" in result || planned.has(result.testCase.launch.source)) continue;
    const part = result.tokens / context.candidate.tokens;
    if (part >= maxPartOf(context)) continue;
    // A failure costs little where the slice is small, since it is quick to build.
    const rating = { gain: context.nodes.length * (1 - part), risk: 0.1 + part / 2 };
    planned.set(result.testCase.launch.source, { edit: { ...edit, ...rating }, recorded });
  }
  const data = await record(
    context,
    [...planned.values()].flatMap(({ recorded }) => [...recorded.values()]),
  );
  return [...planned.values()].flatMap(({ edit, recorded }) => {
    const inputs = [...recorded].map(([buffer, input]) => [buffer, data.get(keyOf(input))] as const);
    if (!inputs.every((entry): entry is [string, Argument] => entry[1] !== undefined)) return [];
    return [{ ...edit, newArguments: [...(edit.newArguments ?? []), ...inputs] }];
  });
}

/** With a `value`, the slice ends by storing that in a new buffer. Without, it ends with `last` itself. */
function plan(
  context: PassContext,
  last: Statement,
  value: Expression | undefined,
  extent: SliceVariant,
): PlannedSlice | undefined {
  const [kernel, fn] = [context.kernel, context.functionOf(last)];
  const outputType = value && storedTypeOf(context, value);
  if (!kernel || !fn || (!outputType && (value || fn !== kernel))) return undefined;
  const slice = new BackwardSlice(context, fn, last, value ?? last, extent);
  const oldParams = fn.params.filter((param) => slice.variables.has(param));
  if (fn !== kernel && oldParams.length > 0) return undefined;

  const isAlone = extent.around === "nothing";
  const items = isAlone ? 1 : product(context.launch.global);
  const taken = allNames(context);
  for (const { name } of kernel.params.filter((param) => !oldParams.includes(param))) {
    if (context.all("Variable").filter((other) => other.name === name).length === 1) taken.delete(name);
  }
  const { syntax } = context;
  const added: NewBuffer[] = [];
  const addBuffer = (wanted: string, type: Numeric): NewBuffer =>
    added[added.push({ name: freshName(wanted, taken), type, items }) - 1];
  const output = outputType && syntax.buffers.ownElement(context, addBuffer("out", outputType));
  const body = slice.body(value && output ? assign(output, storable(context, value, outputType)) : last);

  const recorded = new Map<string, StoredValue>();
  const buffers = new Map<string, NewBuffer>();
  const onlyValues = new Map<NewBuffer, Value>();
  const inputs = slice.inputs.flatMap((input): NodeChange[] => {
    const [type, observed] = [storedTypeOf(context, input), context.observed(input)];
    if (!type) return [];
    const own = syntax.convertsScalars ? type : (context.typeOf(input) as Numeric);
    const value = observed?.[extent.takesFirst ? "first" : "last"] ?? 0;
    const hasOneValue = items === 1 || !observed || observed.invariant;
    if (hasOneValue && !extent.hidesInputs) return [[input, syntax.literal(value, own, !isConverted(context, input))]];
    const text = context.print(input);
    const buffer = buffers.get(text) ?? addBuffer(`${rootOf(context, input)?.name ?? "id"}_in`, type);
    if (hasOneValue) onlyValues.set(buffer, value);
    else if (!buffers.has(text)) recorded.set(buffer.name, { value: input, type });
    buffers.set(text, buffer);
    const element = syntax.buffers.ownElement(context, buffer);
    return [[input, sameType(own, type) ? element : syntax.conversion(own, element)]];
  });

  const sliced = syntax.buffers.kernelOf(context, kernel, { params: oldParams, body, buffers: added, isAlone });
  const rewritten = sliced.kernel;
  const gone = unneeded(context, rewritten);
  const outside = gone.reduce((sum, node) => sum - context.size(node), context.nodes.length - context.size(kernel));
  // Most slices of a kernel that has been sliced before end here, before the cost of applying them.
  if (outside + nodesOf(rewritten).length > maxPartOf(context) * context.nodes.length + SPARE_NODES) return undefined;
  const changes: NodeChange[] = [
    [kernel, rewritten],
    ...gone.map((each): NodeChange => [each, []]),
    ...inputs,
    ...sliced.changes,
  ];
  const newArguments = added.map((one) => [one.name, filled(one.type, items, onlyValues.get(one) ?? 0)] as const);
  const launch = isAlone ? { global: [1], local: [1], offset: undefined } : undefined;
  const variant = `${(value ?? last).id} ${Object.entries(extent)}`;
  // A call whose result the slice does not use may be the one that goes wrong.
  return { edit: { on: kernel, variant, changes, launch, newArguments, alone: true, keepsDeadCode: true }, recorded };
}

/** The declarations outside the kernel that it does not need once it is `rewritten`. */
function unneeded(context: PassContext, rewritten: FunctionDeclaration): Node[] {
  const needed = new Set<Node>([rewritten]);
  for (const user of needed) {
    for (const node of nodesOf(user)) {
      const declaration = context.analysis.declarationOf(node);
      if (declaration?.kind === "Function") for (const each of context.declarationsOf(declaration)) needed.add(each);
      else if (declaration && !context.functionOf(declaration))
        needed.add(context.nearest(declaration, (outer) => isUnit(context, outer)) ?? declaration);
    }
  }
  const { body } = context.analysis.program;
  return body.filter((node) => node !== context.kernel && node.kind !== "Pragma" && !needed.has(node));
}

const keyOf = ({ value, type }: StoredValue): string => `${value.id} ${elementName(type)}`;

/** By launch size, then by key. Values from an earlier candidate will do, and save a run of the reference. */
const recordings = new WeakMap<readonly number[], Map<string, Argument>>();

/** Buffers with the last value of each input in each work-item, by its key. */
async function record(context: PassContext, inputs: readonly StoredValue[]): Promise<Map<string, Argument>> {
  const { global } = context.launch;
  const known = recordings.get(global) ?? new Map<string, Argument>();
  recordings.set(global, known);
  const missing = [...new Map(inputs.map((input) => [keyOf(input), input])).values()].filter(
    (input) => !known.has(keyOf(input)),
  );
  const statements = context.trace?.counts.reduce((sum, count) => sum + count, 0) ?? Infinity;
  if (missing.length === 0 || statements > MAX_TO_RECORD.statements || product(global) > MAX_TO_RECORD.items)
    return known;
  const { edit, starts } = storingValues(context, missing);
  const recording = applyEdits(context, [edit]);
  const slots = "testCase" in recording ? (await context.interpret(recording.testCase))?.buffers[0] : undefined;
  for (const [index, input] of missing.entries()) {
    const { type } = input;
    const data =
      slots && new Uint8Array(slots.subarray(starts[index], starts[index] + product(global) * spacingOf(type)));
    if (data) known.set(keyOf(input), { kind: "buffer", type: elementName(type), data });
  }
  return known;
}
