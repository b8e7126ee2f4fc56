// The warnings that follow control flow: a missing return, and a variable that is read before it is set.
import type { Block } from "../../tree.js";
import type { Context, Frame } from "../context.js";
import { type BasicBlock, type FlowGraph, flowGraphOf } from "./flow-graph.js";

// What a variable may be at some point. Where paths meet, the bits are joined.
const SET = 1;
const UNSET = 2;

/** The state of every variable on leaving each block that can be reached. */
type Exits = ReadonlyMap<BasicBlock, Uint8Array>;

export function checkFlow(c: Context, frame: Frame, body: Block): void {
  const graph = flowGraphOf(c, body);
  if (graph.isPartial) return;
  const exits = solve(graph);
  const { declaration, result } = frame;
  if (exits.has(graph.end) && result.kind !== "void" && result.kind !== "unknown") {
    c.warn(declaration, "return-type", `${declaration.name} can end without returning a value`);
  }
  checkReads(c, graph, exits);
}

function entryState(graph: FlowGraph, exits: Exits, block: BasicBlock): Uint8Array {
  // A jump past a declaration leaves its variable unset.
  const state = new Uint8Array(graph.variables.length).fill(block === graph.entry ? UNSET : 0);
  for (const predecessor of block.predecessors) {
    const exit = exits.get(predecessor);
    if (exit) for (let i = 0; i < state.length; i++) state[i] |= exit[i];
  }
  return state;
}

function solve(graph: FlowGraph): Exits {
  const exits = new Map<BasicBlock, Uint8Array>();
  const pending = new Set([graph.entry]);
  for (const block of pending) {
    pending.delete(block);
    const state = entryState(graph, exits, block);
    for (const { kind, variable } of block.accesses) {
      if (kind !== "read") state[variable] = kind === "set" ? SET : UNSET;
    }
    if (exits.get(block)?.every((before, i) => before === state[i])) continue;
    exits.set(block, state);
    for (const successor of block.successors) pending.add(successor);
  }
  return exits;
}

function checkReads(c: Context, graph: FlowGraph, exits: Exits): void {
  const everSet = new Set<number>();
  for (const { accesses } of graph.blocks)
    for (const { kind, variable } of accesses) if (kind === "set") everSet.add(variable);
  const reported = new Set<number>();
  for (const block of graph.blocks) {
    if (block.accesses.length === 0) continue;
    const state = entryState(graph, exits, block);
    for (const { kind, variable, node } of block.accesses) {
      if (kind !== "read") state[variable] = kind === "set" ? SET : UNSET;
      if (kind !== "read" || state[variable] === SET || reported.has(variable)) continue;
      // Code that cannot be reached has no paths, but a variable that nothing sets is still a blemish there.
      const always = state[variable] === UNSET || !everSet.has(variable);
      if (!always && !(exits.has(block) && isSometimesUnset(graph, exits, block, variable))) continue;
      reported.add(variable);
      const { name } = graph.variables[variable];
      c.warn(node, "uninitialized", `${name} is ${always ? "" : "sometimes "}read before it is set`);
    }
  }
}

/**
 * Whether one way out of some branch leads without fail to this read, with the variable unset. A read that takes
 * two choices to go wrong is let pass, as they may exclude each other.
 */
function isSometimesUnset(graph: FlowGraph, exits: Exits, reader: BasicBlock, variable: number): boolean {
  const stateAfter = (block: BasicBlock): number => exits.get(block)?.[variable] ?? SET;
  const doomed = new Set([reader]);
  const doomedWaysOut = new Map<BasicBlock, number>();
  for (const block of doomed) {
    const declares = block.accesses.some((access) => access.kind === "declare" && access.variable === variable);
    if (block === graph.entry || (declares && stateAfter(block) === UNSET)) return true;
    for (const predecessor of block.predecessors) {
      if (stateAfter(predecessor) === SET) continue;
      const count = (doomedWaysOut.get(predecessor) ?? 0) + 1;
      doomedWaysOut.set(predecessor, count);
      if (count === predecessor.successors.length) doomed.add(predecessor);
    }
  }
  return [...doomedWaysOut.keys()].some(
    (block) =>
      !doomed.has(block) &&
      stateAfter(block) === UNSET &&
      block.successors.some((successor) => doomed.has(successor) && successor !== block.unmatched),
  );
}
