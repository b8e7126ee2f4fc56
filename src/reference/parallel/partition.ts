// Divides the work-groups of a run into parts.
//
// The first parts are single groups, so V8 sees how a part starts and ends before it optimizes, and a run that stops
// early wastes little work. The last are single groups too, so the threads end together.

/** Positions in the order of the groups. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Partition {
  readonly groups: number;
  readonly groupItems: number;
  readonly threads: number;
}

/** A part is at most this fraction of one thread's share of the groups before it, and of those after it. */
const MOST_SHARE = 1 / 3;
/** What a part keeps for each of its stores stays small. */
const MOST_ITEMS = 1 << 16;

/** `start` is 0 or the end of a part. */
export function partAt({ groups, groupItems, threads }: Partition, start: number): Span {
  const size = Math.min(MOST_ITEMS / groupItems, (MOST_SHARE * Math.min(start, groups - start)) / threads);
  return { start, end: start + Math.max(1, Math.floor(size)) };
}
