import type { Variable } from "../../../ir/tree.js";
import type { Vertex } from "./graph.js";

/** What one path through some code has stored. */
export type Stores = ReadonlyMap<Variable, Vertex>;

/**
 * What each variable in the function address space holds. A pointer parameter stands for the one that it points to.
 * Stores are logged and undone, so that a branch costs only as much as it stores.
 */
export class Contents {
  private readonly held = new Map<Variable, Vertex | undefined>();
  private readonly log: { readonly variable: Variable; readonly old: Vertex | undefined }[] = [];

  get(variable: Variable): Vertex | undefined {
    return this.held.get(variable);
  }

  set(variable: Variable, vertex: Vertex): void {
    this.log.push({ variable, old: this.held.get(variable) });
    this.held.set(variable, vertex);
  }

  /** Names the point at which paths part. */
  mark(): number {
    return this.log.length;
  }

  storesSince(mark: number): Stores {
    return new Map(this.log.slice(mark).map(({ variable }) => [variable, this.held.get(variable) as Vertex]));
  }

  undo(mark: number): void {
    for (const { variable, old } of this.log.splice(mark).reverse()) this.held.set(variable, old);
  }

  /** Goes on where the paths that parted at `mark` meet. A variable that one of them lacks is out of scope. */
  merge(mark: number, paths: readonly Stores[]): void {
    this.undo(mark);
    for (const variable of new Set(paths.flatMap((path) => [...path.keys()]))) {
      const needs = paths.map((path) => path.get(variable) ?? this.held.get(variable));
      if (needs.every((vertex) => vertex !== undefined)) this.set(variable, { needs });
    }
  }
}
