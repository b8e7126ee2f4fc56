import type { Launch } from "../../case/case.js";
import { product } from "../../ir/product.js";

export type Triple = readonly [number, number, number];
type Placed = { readonly id: Triple; readonly size: Triple };

type Shape = Pick<Launch, "global" | "local" | "offset"> & { readonly subGroupSize?: number };

const USUAL_GROUP = 64;
const USUAL_SUB_GROUP = 16;

function triple(make: (dimension: number) => number): Triple {
  return [make(0), make(1), make(2)];
}

function unflatten(index: number, [x, y]: Triple): Triple {
  return [index % x, Math.floor(index / x) % y, Math.floor(index / (x * y))];
}

function usualGroup(global: number): number {
  let size = Math.min(global, USUAL_GROUP);
  while (global % size !== 0) size--;
  return size;
}

/** The index space of a launch. */
export class Grid {
  readonly dimensions: number;
  readonly global: Triple;
  readonly local: Triple;
  readonly offset: Triple;
  readonly groups: Triple;
  /** A driver may choose another local size. */
  readonly guessed: boolean;
  /** Sub-groups are runs of this many work-items, by linear local id. */
  readonly subGroupSize: number;
  /** A driver may form other sub-groups: their size is not known, or it may start a new one with each row. */
  readonly guessedSubGroups: boolean;
  private readonly localIds: Triple[] = [];

  constructor({ global, local, offset, subGroupSize }: Shape) {
    this.dimensions = global.length;
    this.global = triple((d) => global[d] ?? 1);
    this.local = triple((d) => local?.[d] ?? (d === 0 ? usualGroup(global[0]) : 1));
    this.offset = triple((d) => offset?.[d] ?? 0);
    this.groups = triple((d) => Math.ceil(this.global[d] / this.local[d]));
    this.guessed = !local && product(this.global) > 1;
    this.subGroupSize = subGroupSize || USUAL_SUB_GROUP;
    const [width] = this.local;
    const splitsRows = width < product(this.local) && [width, this.global[0]].some((n) => n % this.subGroupSize !== 0);
    this.guessedSubGroups = !subGroupSize || this.guessed || splitsRows;
  }

  /** Groups at the edge are smaller where the local size does not divide the global. */
  group(index: number): Placed {
    const id = unflatten(index, this.groups);
    const size = triple((d) => Math.min(this.local[d], this.global[d] - id[d] * this.local[d]));
    return { id, size: product(size) === product(this.local) ? this.local : size };
  }

  localId(group: Placed, index: number): Triple {
    if (group.size !== this.local) return unflatten(index, group.size);
    this.localIds[index] ??= unflatten(index, this.local);
    return this.localIds[index];
  }

  globalId(group: Placed, localId: Triple): number[] {
    return localId.slice(0, this.dimensions).map((id, d) => this.offset[d] + group.id[d] * this.local[d] + id);
  }
}
