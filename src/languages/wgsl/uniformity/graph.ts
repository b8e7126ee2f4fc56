// The graph of one function: what must be uniform for each value, and each point of control flow, to be so.
import type { Call, Node } from "../../../ir/tree.js";

/** Something that may differ between invocations. */
export interface Cause {
  readonly node: Node;
  readonly what: string;
}

/** It is uniform if it is no `cause` itself, and all that it `needs` are uniform. */
export interface Vertex {
  readonly needs: Vertex[];
  readonly cause?: Cause;
}

export function needing(...needs: Vertex[]): Vertex {
  return { needs };
}

export function nonUniform(node: Node, what: string): Vertex {
  return { needs: [], cause: { node, what } };
}

/** Why something must be uniform: a built-in's control flow, or one of its arguments. */
export interface Demand {
  readonly builtin: Call;
  readonly argument?: number;
  readonly severity: "error" | "warning";
}

/** What a vertex comes down to, seen from outside its function. */
export interface Dependence {
  readonly cause?: Cause;
  /** Positions among the function's inputs. */
  readonly inputs: readonly number[];
}

/** Leaves out what is in `seen`, and adds to it. */
export function dependenceOf(start: Vertex, inputs: readonly Vertex[], seen = new Set<Vertex>()): Dependence {
  const wasSeen = inputs.map((input) => seen.has(input));
  let cause: Cause | undefined;
  // Breadth first, so that the cause is the nearest.
  const queue = [start];
  for (const vertex of queue) {
    if (seen.has(vertex)) continue;
    seen.add(vertex);
    cause ??= vertex.cause;
    for (const next of vertex.needs) queue.push(next);
  }
  return {
    cause,
    inputs: inputs.flatMap((input, position) => (seen.has(input) && !wasSeen[position] ? position : [])),
  };
}

/**
 * All that a caller needs to know of a function: the specification's tags. Its inputs are the control flow at the call,
 * then two for each parameter: its value, and what it points to.
 */
export interface Tags {
  readonly demands: ReadonlyMap<number, Demand>;
  readonly result: Dependence;
  /** By the position of a pointer into the function address space: what it points to after the call. */
  readonly outputs: ReadonlyMap<number, Dependence>;
}
