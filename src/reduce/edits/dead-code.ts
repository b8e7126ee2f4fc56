import type { Node } from "../../ir/tree.js";
import { isStore, type TreeIndex } from "./tree-index.js";

/**
 * The statements and declarations that no effect of the kernel depends on, outermost ones only. Those whose ids are
 * `pinned` stay, with all that they need.
 */
export function deadCode(tree: TreeIndex, kernel: string, pinned: ReadonlySet<number | undefined>): Node[] {
  const live = liveUnits(tree, kernel, pinned);
  const unitAbove = (unit: Node): Node | undefined => tree.nearest(tree.parent(unit), (n) => isUnit(tree, n));
  return tree.nodes.filter((node) => {
    if (!isUnit(tree, node) || live.has(node)) return false;
    const above = unitAbove(node);
    return !above || live.has(above);
  });
}

/** The ids of dead code that nothing refers to. It was not an edit that made it dead, so the bug may need it. */
export function alreadyDead(tree: TreeIndex, kernel: string): Set<number | undefined> {
  const live = liveUnits(tree, kernel, new Set());
  const isUsed = (unit: Node): boolean =>
    unit.kind === "TypeDeclaration"
      ? tree.uses(unit.type).length > 0
      : (unit.kind === "Variable" || unit.kind === "Function" || unit.kind === "Typedef") && tree.uses(unit).length > 0;
  const dead = tree.nodes.filter((node) => isUnit(tree, node) && !live.has(node) && !isUsed(node));
  return new Set(dead.filter((unit) => unit.kind !== "Function" || unit.body).map((unit) => unit.id));
}

/** A unit is what can be deleted by itself: an entry in a list of statements. */
export function isUnit(tree: TreeIndex, node: Node): boolean {
  const parent = tree.parent(node);
  if (parent.kind === "For") return node.kind === "Variable" || node.kind === "ExpressionStatement";
  return node !== parent && (parent.kind === "Block" || parent.kind === "Program");
}

function liveUnits(tree: TreeIndex, kernel: string, pinned: ReadonlySet<number | undefined>): Set<Node> {
  const needs = dependencies(tree, kernel, pinned);
  const live = new Set([tree.nodes[0]]);
  for (const unit of live) for (const needed of needs.get(unit) ?? []) live.add(needed);
  return live;
}

/** What each unit, or parameter, keeps alive. The program stands for the launch. */
function dependencies(tree: TreeIndex, kernel: string, pinned: ReadonlySet<number | undefined>): Map<Node, Node[]> {
  const { nodes, analysis } = tree;
  const program = nodes[0];
  const needs = new Map<Node, Node[]>();
  const need = (from: Node | undefined, to: Node | undefined): void => {
    if (from && to && !needs.get(from)?.push(to)) needs.set(from, [to]);
  };
  const units: Node[] = [];
  const unitOf = (node: Node): Node => units[tree.position(node)];
  for (const node of nodes) {
    const parent = tree.parent(node);
    const isParameter = node.kind === "Variable" && parent.kind === "Function" && parent.body === undefined;
    units.push(node === program || (isUnit(tree, node) && !isParameter) ? node : unitOf(parent));
  }
  const mentioned = opaqueWords(tree);

  for (const node of nodes) {
    const unit = unitOf(node);
    if (node === unit) need(unit, unitOf(tree.parent(node)));
    if (node.keep || (node === unit && pinned.has(node.id))) need(program, unit);
    if (node.keep) for (const inner of tree.within(node)) need(unit, unitOf(inner));
    if ("name" in node && mentioned.has(node.name)) need(program, unit);
    if (node.kind === "RecordType" && node.tag && mentioned.has(node.tag)) need(program, unit);

    const declaration = analysis.declarationOf(node);
    if (declaration) {
      need(unit, declaration);
      need(declaration, unitOf(declaration));
      if (unit.kind === "TypeDeclaration" && unit.type === node) need(declaration, unit);
    }
    const last = node.kind === "StatementExpression" ? node.body.body.at(-1) : undefined;
    if (last?.kind === "ExpressionStatement") need(unit, last);
    if (isStore(node)) need(tree.variableOf(node.target), unit);
    if (tree.hasOwnEffect(node) && !isStoreToState(tree, node)) need(tree.functionOf(node) ?? program, unit);
    need(keptAliveBy(tree, node, kernel), unit);
  }
  return needs;
}

/** It matters only if something reads the variable. */
function isStoreToState(tree: TreeIndex, node: Node): boolean {
  const variable = isStore(node) ? tree.variableOf(node.target) : undefined;
  return variable !== undefined && tree.isModuleState(variable);
}

/** What keeps alive a unit that has no effect and that nothing refers to. */
function keptAliveBy(tree: TreeIndex, node: Node, kernel: string): Node | undefined {
  switch (node.kind) {
    case "Function":
      if (node.name === kernel) return tree.nodes[0];
      return node.body ? undefined : tree.all("Function").find((other) => other.name === node.name && other.body);
    case "Return":
    case "Goto":
    case "Pragma":
      return tree.functionOf(node) ?? tree.nodes[0];
    case "Break":
    case "Continue":
    case "CaseLabel":
    case "CaseClause":
      return tree.ownerOf(node);
    case "Continuing":
      return node.breakIf && tree.ownerOf(node);
    default:
      return undefined;
  }
}

/** Text that we do not understand may use any name that it mentions. */
function opaqueWords(tree: TreeIndex): Set<string> {
  const opaque = [...tree.all("Opaque"), ...tree.all("OpaqueExpression")];
  return new Set(opaque.flatMap(({ text }) => text.match(/\w+/g) ?? []));
}
