import { LANES, viewOf } from "../ir/lanes.js";
import { product } from "../ir/product.js";
import type { Expression, FunctionDeclaration, Node } from "../ir/tree.js";
import { type Numeric, numeric, SCALARS } from "../ir/types.js";
import { childrenOf, isLoop } from "../ir/walk.js";
import { isSignificant } from "../oracle/value-tolerance.js";
import { storedTypeOf, storingValues } from "./edits/added-buffers.js";
import { applyEdits } from "./edits/apply-edits.js";
import { DependenceGraph, rootOf, wholeStatementOf, writersOf } from "./edits/dependences.js";
import { isDiscarded, valuesIn } from "./edits/expression-context.js";
import type { StoredValue } from "./edits/language-syntax.js";
import type { PassContext } from "./edits/pass-context.js";
import type { Outputs, TestCase, TestResult } from "./evaluation-types.js";

/** Stores are slow to build. One in a function counts once for each copy that inlining makes. */
const MAX_STORES = 120;
const MAX_ITEMS = 1 << 14;
const SHORT_LOOP_NODES = 30;
const MIN_TOKENS = 100;
/** It runs again when the kernel has shrunk to this part, since it then stores values that it had to leave out. */
const AGAIN_AT = 0.4;
/** Stores in its other functions make a large program slow to build, so a kernel with this share of the values goes first. */
const [LARGE_TOKENS, KERNEL_SHARE] = [1000, 0.25];
/** The bug is seldom in the code of a value that was right. */
const RIGHT_VALUE_RISK = 0.1;

/** Finds the first value that goes wrong, by storing many in one driver run. The extra stores may hide the bug. */
export class WrongValueProbe {
  private probedAt = Number.POSITIVE_INFINITY;
  private found?: Expression;
  /** The ids of the nodes whose values the driver seems to get right. */
  private readonly right = new Set<Node["id"]>();

  constructor(private readonly test: (testCase: TestCase) => Promise<TestResult>) {}

  isDue({ kernel, candidate: { wrong, tokens }, launch }: PassContext): boolean {
    const isPossible = kernel !== undefined && wrong !== undefined && product(launch.global) <= MAX_ITEMS;
    return isPossible && tokens >= MIN_TOKENS && tokens < this.probedAt * AGAIN_AT;
  }

  /** `hasBug` is the outcome of the candidate's own test. If that fails, the probe is due as before. */
  async run(context: PassContext, hasBug = Promise.resolve(true)): Promise<void> {
    const { probedAt, found } = this;
    this.probedAt = context.candidate.tokens;
    void hasBug.then((has) => {
      if (has) return;
      this.probedAt = Math.max(this.probedAt, probedAt);
      this.found ??= found;
    });
    const sites = sitesIn(context);
    const inKernel = sites.filter(({ value }) => context.functionOf(value) === context.kernel);
    const choices = [sites, inKernel];
    if (inKernel.length === sites.length) choices[1] = sites.toReversed();
    else if (context.candidate.tokens > LARGE_TOKENS && inKernel.length > KERNEL_SHARE * sites.length)
      choices.reverse();
    // Where the stores hide the bug, others may not.
    for (const choice of choices) {
      const chosen = sample(context, choice);
      const stored = sites.filter((site) => chosen.has(site));
      if ((await this.showsBug(context, byDependence(context, stored))) || chosen.size === sites.length) return;
      if (!(await hasBug)) return;
    }
  }

  private async showsBug(context: PassContext, sites: readonly StoredValue[]): Promise<boolean> {
    if (sites.length === 0) return false;
    const { edit, starts } = storingValues(context, sites);
    const probe = applyEdits(context, [edit]);
    const result = "testCase" in probe ? await this.test(probe.testCase) : undefined;
    const wrong = result?.kind === "same-bug" ? result.wrong : undefined;
    this.found = wrong?.argument === 0 ? sites[starts.findLastIndex((start) => start <= wrong.byte)].value : undefined;
    if (result?.kind === "same-bug" && result.outputs && this.found) {
      const { outputs } = result;
      const wrongSites = sites.filter(({ type }, at) => differ(outputs, type, starts[at], starts[at + 1]));
      for (const { id } of rightNodes(context, sites, wrongSites)) this.right.add(id);
    }
    return wrong !== undefined;
  }

  /** How many times the usual risk it has to replace an expression by the reference's value. */
  riskFactorOf({ id }: Node): number {
    return this.right.has(id) ? RIGHT_VALUE_RISK : 1;
  }

  /** What the last run found, in this candidate. Where inlining has copied it, its last copy. */
  firstWrongValue(context: PassContext): Expression | undefined {
    const { found } = this;
    if (!found) return undefined;
    return context.all(found.kind).find(({ id }) => id === found.id) ?? lastCopyOf(context, found);
  }
}

/** Whether the slot between these bytes differs significantly. */
function differ({ expected, actual }: Outputs, { element }: Numeric, start: number, end: number): boolean {
  const [first, second] = [expected, actual].map(({ buffers }) => viewOf(buffers[0]));
  const { read } = LANES[element];
  for (let at = start; at < end; at += SCALARS[element].bytes) {
    const a = read(first, at);
    const b = read(second, at);
    if (a !== b && isSignificant(a, b, element)) return true;
  }
  return false;
}

/** The stored values that are right, and all of each function that has no other. */
function rightNodes(context: PassContext, sites: readonly StoredValue[], wrongSites: readonly StoredValue[]): Node[] {
  const wrongFunctions = new Set(wrongSites.map(({ value }) => context.functionOf(value)));
  const roots = sites
    .filter((site) => !wrongSites.includes(site))
    .map(({ value }): Node => {
      const fn = context.functionOf(value);
      return fn && !wrongFunctions.has(fn) ? fn : value;
    });
  return [...new Set(roots)].flatMap((root) => context.within(root));
}

function lastCopyOf(context: PassContext, original: Expression): Expression | undefined {
  const text = context.print(original);
  return valuesIn(context).findLast(
    (value) => value.kind === original.kind && context.print(value) === text && isWorthStoring(context, value),
  );
}

function sitesIn(context: PassContext): StoredValue[] {
  const readable = new Set<Node>(valuesIn(context));
  return inOrderOfExecution(context).flatMap((node): StoredValue[] => {
    const value = node as Expression;
    const type = readable.has(node) && isWorthStoring(context, value) ? storedTypeOf(context, value) : undefined;
    // Only variables and memory are cheap to read twice, as it takes to store one component.
    const isWhole =
      type?.lanes === 1 || context.within(node).some(({ kind }) => kind === "Call") || !context.isPure(node);
    return type ? [{ value, type: isWhole ? type : numeric(type.element) }] : [];
  });
}

/** Each comes before those that depend on it, so the first wrong byte names the origin. */
function byDependence(context: PassContext, sites: readonly StoredValue[]): StoredValue[] {
  const graph = new DependenceGraph(context);
  const rankOf = ({ value }: StoredValue): number => {
    const reached = graph.reachedFrom(value, !context.observed(value)?.invariant);
    // What a function gets from its caller may be wrong already, and only a slice of the caller can hold the cause.
    return reached.size + (reached.has(context.functionOf(value) ?? value) ? context.nodes.length : 0);
  };
  const ranked = sites.map((site) => ({ site, rank: rankOf(site) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ site }) => site);
}

/** Reads of variables and memory, and the results of calls and of compound assignments. */
function isWorthStoring(context: PassContext, node: Expression): boolean {
  if (!context.observed(node) || context.analysis.constantOf(node) !== undefined) return false;
  const accumulates = node.kind === "Assign" && node.operator !== undefined;
  if (context.pathFrom(node) !== node || (isDiscarded(context, node) && !accumulates)) return false;
  const statement = context.statementOf(node);
  if (!statement || statement !== wholeStatementOf(context, node)) return false;
  // A store in a short loop or in a loop's head changes how the whole loop is compiled, and tends to hide the bug,
  // unless the compiler can move it out.
  const loop = context.observed(node)?.invariant ? undefined : context.nearest(statement, isLoop);
  if (loop && (loop === statement || context.size(loop) < SHORT_LOOP_NODES)) return false;
  if (accumulates) return context.variableOf(node.target) !== undefined;
  if (context.analysis.foldedOf?.(node) !== undefined) return false;
  if (node.kind === "Call") return !context.syntax.isLaunchQuery(node.callee);
  const variable = rootOf(context, node);
  if (!variable) return node.kind === "Member";
  // What was only passed in is stored by the caller, or is an argument of the launch.
  return context.parent(variable).kind !== "Function" || writersOf(context, variable).length > 0;
}

/** Operands come before their operator, and a function's body before the result of its first call. */
function inOrderOfExecution(context: PassContext): Node[] {
  const order: Node[] = [];
  const entered = new Set<FunctionDeclaration>();
  const visit = (node: Node): void => {
    for (const child of childrenOf(node)) visit(child);
    const callee = node.kind === "Call" ? context.analysis.declarationOf(node) : undefined;
    if (callee?.kind === "Function" && !entered.has(callee) && entered.add(callee)) visit(callee);
    order.push(node);
  };
  if (context.kernel) visit(context.kernel);
  return order;
}

/** The last site of each expression in each function, the cheapest first, then as many others as there is room for. */
function sample(context: PassContext, sites: readonly StoredValue[]): Set<StoredValue> {
  const keyOf = ({ value }: StoredValue): string => {
    const read = value.kind === "Assign" ? value.target : value;
    const what = read.kind === "Call" ? read.callee : context.print(read).replace(/\[.*\]/s, "");
    return `${context.functionOf(value)?.name} ${what}`;
  };
  const copies = new Map<Node | undefined, number>();
  const copiesOf = (node: Node): number => {
    const fn = context.functionOf(node);
    if (fn && !copies.has(fn)) {
      copies.set(fn, 1);
      copies.set(fn, context.callsOf(fn).reduce((sum, call) => sum + copiesOf(call), 0) || 1);
    }
    return copies.get(fn) ?? 1;
  };
  const distinct = new Set(new Map(sites.map((site) => [keyOf(site), site])).values());
  const costed = sites.map((site, index) => {
    const cost = site.type.lanes * copiesOf(site.value);
    // Multiples of the golden ratio spread the sites of like cost over the program.
    return { site, cost, order: cost * (distinct.has(site) ? 1 : 8) * (1 + ((index * 0.618034) % 1)) };
  });
  let room = MAX_STORES;
  const chosen = new Set<StoredValue>();
  for (const { site, cost } of costed.sort((a, b) => a.order - b.order)) {
    room -= cost;
    if (room >= (distinct.has(site) ? 0 : MAX_STORES / 2)) chosen.add(site);
    else room += cost;
  }
  return chosen;
}
