// Shows that a loop ends without running it: it counts to a constant, or it has the slice of one that is known to end.

import { parametersOf } from "../../case/kernel-parameters.js";
import type { Analysis } from "../../ir/analysis.js";
import type { Frontend } from "../../ir/frontend.js";
import type { Node } from "../../ir/tree.js";
import { childrenOf, isLoop, nodesOf } from "../../ir/walk.js";
import type { ParsedLaunch } from "../../oracle/verdict-types.js";
import { digest, digestLaunch } from "../digest.js";

const MAX_CONSTANT_BOUND = 4096;
const LOOP_KEYWORD = /\b(for|while|goto|asm|__asm__)\b/;

/** A declaration, the statement that a jump leaves, or all that is reached through pointers, arrays and fields. */
type Dependency = Node | "memory" | undefined;

const isOpaque = (node: Node) => node.kind === "Opaque" || node.kind === "OpaqueExpression";

/** For each loop that does not count to a constant, a digest of all the code and input that decides when it ends. */
export function loopSlices(parsed: ParsedLaunch, frontend: Frontend): string[] {
  const { analysis, launch } = parsed;
  const params: readonly Node[] = parametersOf(analysis, launch);
  const statements = analysis.program.body.flatMap(withAncestors).map(([node, ...ancestors]) => {
    const parts = childrenOf(node).filter((child) => !isNestedIn(node, child));
    const nodes = [node, ...parts.flatMap(nodesOf)];
    const isElse = ancestors[0]?.kind === "If" && ancestors[0].alternate === node;
    const head = node.kind === "Function" ? node.name : [node.kind, node.kind === "For" && !node.step];
    const isLeaf = node.kind !== "Block" && parts.length === childrenOf(node).length;
    const args = launch.args.filter((_, index) => params[index] === node || nodes.some(isOpaque));
    const seesGrid = nodes.some(
      (one) =>
        isOpaque(one) ||
        (one.kind === "Call" && !analysis.declarationOf(one)) ||
        (one.kind === "Attribute" && one.name === "builtin"),
    );
    const input = digestLaunch({
      global: [],
      ...(seesGrid && launch),
      source: "",
      file: "",
      kernel: "",
      options: JSON.stringify(analysis.dialect.overrides ?? ""),
      args,
      earlier: launch.earlier,
    });
    return {
      nodes,
      text: JSON.stringify([ancestors.length, isElse, head, (isLeaf ? [node] : parts).map(frontend.print), input]),
      reads: [node, ...ancestors, ...nodes.flatMap((one) => readsOf(one, analysis))],
      writes: [...nodes, ...nodes.flatMap((one) => writesOf(one, ancestors, analysis, frontend))],
    };
  });
  const writersOf = (read: Dependency) => statements.filter(({ writes }) => read && writes.includes(read));
  const mayNotEnd = (node: Node) => {
    if (!isLoop(node)) return node.kind === "Goto" || (isOpaque(node) && LOOP_KEYWORD.test(node.text));
    const counter = constantCounterOf(node, analysis);
    return !counter || writersOf(counter).some(({ nodes }) => nodes[0] !== node);
  };
  const loops = statements.filter(({ nodes }) => nodes.some(mayNotEnd));
  return loops.map((loop) => {
    const needed = new Set(loop.reads);
    // The set grows while it is iterated.
    for (const read of needed) for (const writer of writersOf(read)) for (const next of writer.reads) needed.add(next);
    return digest(statements.map(({ nodes, text }) => (needed.has(nodes[0]) ? text : "")).join(""));
  });
}

function isNestedIn(parent: Node, child: Node): boolean {
  return parent.kind === "Block" || child.kind === "Block" || (parent.kind === "Function" && child.kind === "Variable");
}

/** The node and each statement or parameter in it, followed by its ancestors from the inside out. */
function withAncestors(node: Node): Node[][] {
  const nested = childrenOf(node).filter((child) => isNestedIn(node, child));
  return [[node], ...nested.flatMap(withAncestors).map((path) => [...path, node])];
}

/** Taking an address counts as a read of memory, since the variable may then change through it. */
function readsOf(node: Node, analysis: Analysis): Dependency[] {
  if (isOpaque(node)) return ["memory", ...analysis.mentionedBy(node)];
  const passesPointer = node.kind === "Call" && node.args.some((one) => analysis.typeOf(one).kind !== "numeric");
  const isAccess =
    node.kind === "Index" || node.kind === "Member" || (node.kind === "Unary" && "*&".includes(node.operator));
  return [analysis.declarationOf(node), passesPointer || isAccess ? "memory" : undefined];
}

function writesOf(node: Node, ancestors: readonly Node[], analysis: Analysis, frontend: Frontend): Dependency[] {
  if (isOpaque(node)) return [...readsOf(node, analysis), ...ancestors];
  if (node.kind === "Return" || node.kind === "Goto" || node.kind === "Label") return ancestors.slice(-1);
  if (node.kind === "Break" || node.kind === "Continue" || node.kind === "Continuing" || node.kind.startsWith("Case"))
    return ancestors.filter((outer) => isLoop(outer) || outer.kind === "Switch");
  // A call sets the parameters of its function, whose stores are statements of their own.
  if (node.kind === "Call")
    return [analysis.declarationOf(node) ?? (frontend.isPureBuiltin(node.callee) ? undefined : "memory")];
  const target = node.kind === "Unary" && node.operator === "&" ? node : "target" in node && node.target;
  if (!target) return [];
  if (target.kind === "Name") return [analysis.declarationOf(target)];
  const root = nodesOf(target).find(({ kind }) => kind === "Name");
  return [
    "memory",
    root && (target === node || analysis.typeOf(root).kind !== "pointer") ? analysis.declarationOf(root) : undefined,
  ];
}

/** The `i` of `for (int i = A; i < B; i++)`, where A and B are small constants. */
function constantCounterOf(loop: Node, analysis: Analysis): Node | undefined {
  if (loop.kind !== "For" || loop.condition?.kind !== "Binary" || loop.step?.kind !== "Update") return undefined;
  const { init, condition, step } = loop;
  const counter = init.length === 1 && init[0].kind === "Variable" ? init[0] : undefined;
  const type = counter && analysis.typeOf(counter);
  const bounds = [counter?.init, condition.right].map((bound) => Number(bound && analysis.constantOf(bound)));
  const counts =
    type?.kind === "numeric" &&
    /^u?(int|long)$/.test(type.element) &&
    bounds.every((bound) => bound >= 0 && bound <= MAX_CONSTANT_BOUND) &&
    /^<=?\+\+$/.test(condition.operator + step.operator) &&
    [condition.left, step.target].every((name) => analysis.declarationOf(name) === counter);
  return counts ? counter : undefined;
}
