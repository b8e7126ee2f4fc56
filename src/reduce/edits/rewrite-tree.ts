import type { Node, Statement } from "../../ir/tree.js";
import { CHILD_FIELDS, type Slots } from "../../ir/walk.js";
import type { NodeChange } from "./edit.js";
import type { LanguageSyntax } from "./language-syntax.js";
import { normalize } from "./normalize-node.js";

let lastId = 0;

type Changes = ReadonlyMap<NodeChange[0], NodeChange[1]>;

/** A copy of a tree with changes made. Each node keeps its id, unless it now stands in several places. */
export function rewrite<Root extends Node>(
  root: Root,
  syntax: Pick<LanguageSyntax, "normalize">,
  changes: Changes,
  before?: Map<Node, Statement[]>,
): Root {
  const ids = new Set<number>();
  const replacing = new Set<Node>();

  function expand(node: Node, into: Node[]): Node[] {
    if (replacing.has(node)) return push(into, copy(node));
    const inserted = before?.get(node);
    const replacement = changes.get(node);
    if (!inserted && !replacement) return push(into, copy(node));
    replacing.add(node);
    for (const part of [inserted ?? [], replacement ?? node].flat()) {
      expand(part.at || part === node || !node.at ? part : placed(part, node), into);
    }
    replacing.delete(node);
    return into;
  }

  function copy(node: Node): Node {
    const id = node.id === undefined || ids.has(node.id) ? ++lastId : node.id;
    ids.add(id);
    return syntax.normalize(normalize(mapChildren({ ...node, id }, expand)));
  }

  return expand(root, [])[0] as Root;
}

/** A copy with new ids throughout, to stand beside the original or to start a reduction. */
export function renumbered<Root extends Node>(root: Root, changes: Changes = new Map()): Root {
  const expand = (node: Node, into: Node[]): Node[] => {
    const replacement = changes.get(node);
    if (!replacement) return push(into, mapChildren({ ...node, id: ++lastId }, expand));
    return push(into, ...[replacement].flat());
  };
  return expand(root, [])[0] as Root;
}

/** New code stands at the place of the code that it replaces, so that the result can be traced to the source. */
function placed(node: Node, like: Node): Node {
  return node.id === undefined ? { ...node, at: like.at } : node;
}

function push(list: Node[], ...nodes: Node[]): Node[] {
  list.push(...nodes);
  return list;
}

/** Fills in the children of a node that was just copied. */
function mapChildren(copy: Node, expand: (child: Node, into: Node[]) => Node[]): Node {
  const slots = copy as unknown as Slots;
  for (const field of CHILD_FIELDS[copy.kind]) {
    const slot = slots[field];
    if (slot === undefined) continue;
    // One edit may delete an argument that another has moved to where something must stand.
    if ("kind" in slot) slots[field] = expand(slot, [])[0] ?? (isOptional(copy, field) ? undefined : renumbered(slot));
    else slots[field] = slot.reduce((into: Node[], child) => expand(child, into), []);
  }
  return copy;
}

function isOptional({ kind }: Node, field: string): boolean {
  return ["For step", "If alternate", "Continuing breakIf"].includes(`${kind} ${field}`);
}
