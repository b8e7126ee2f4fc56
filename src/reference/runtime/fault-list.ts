// Collects every distinct fault of a run that goes on after the first, with what a repair needs to know.
import { product } from "../../ir/product.js";
import type { Node, Program } from "../../ir/tree.js";
import { nodesOf } from "../../ir/walk.js";
import type { Fault, ReferenceResult } from "../result.js";
import { type Allocation, SHADOW } from "./allocation.js";
import type { Site } from "./faults.js";
import type { RacingAccess } from "./races.js";
import type { Run } from "./run.js";

export interface ListedFault extends Fault {
  /** For a race: each store left the memory as it would be without it. */
  readonly equalValues?: true;
}

/** One kind of fault at one node. Nodes are named by their position in `nodesOf(program)`. */
export interface FaultSite {
  readonly fault: ListedFault;
  readonly node: number;
  readonly race?: RaceDetails;
  /** For an access outside a whole object: its quoted name, its size, and the bytes that the accesses span. */
  readonly overrun?: { readonly object: string; readonly size: number; start: number; end: number };
}

export interface RaceDetails {
  /** The access that came first in the run. */
  readonly other: number;
  readonly space: "local" | "global";
  readonly bothStore: boolean;
  withinGroup: boolean;
  /** The barriers that work-items had last passed. */
  readonly barriers: Set<number>;
}

/** What a work-item did at a store: it repeated another's store, or stored something of its own. Both may hold. */
export const STORED = { again: 1, first: 2 } as const;

export interface FaultListing {
  readonly sites: readonly FaultSite[];
  /** Whether the run came to its end. If not, more faults may lie beyond. */
  readonly ended: boolean;
  /** For each store that races, STORED by linear global id, counted from the launch's offset. */
  readonly stores: ReadonlyMap<number, Uint8Array>;
}

/** A store that has been checked. What it wrote is seen at the next access. */
interface Store {
  readonly block: Allocation;
  readonly offset: number;
  readonly old: Uint8Array;
  readonly wasSet: boolean;
  readonly node: Node;
  readonly item: number;
  readonly items: number;
  readonly overlaps: { readonly key: string; readonly start: number; readonly end: number }[];
}

/** The bytes that two work-items race on. */
type RacedCell = Pick<RaceDetails, "space" | "withinGroup"> & { readonly start: number; readonly end: number };

const MOST_SITES = 1000;
const MOST_ITEMS = 1 << 22;
const LEAST_SLACK = 1 << 16;

/** Whether an access is so near the end of its object that padding is the way to repair it. */
export function isNearEnd({ size, start, end }: Omit<NonNullable<FaultSite["overrun"]>, "object">): boolean {
  return start >= 0 && end <= size + Math.max(size, LEAST_SLACK);
}

export class FaultList {
  private readonly positions: ReadonlyMap<Node, number>;
  private readonly found = new Map<string, FaultSite>();
  /** An unspecified value becomes a fault far from the site that made it. */
  readonly origins = new WeakMap<Fault, Site>();
  private readonly unequal = new Set<string>();
  /** The stores that have ever changed memory. */
  private readonly changing = new Set<number>();
  private readonly stores = new Map<number, Uint8Array>();
  private store: Store | undefined;

  constructor(program: Program) {
    this.positions = new Map(nodesOf(program).map((node, position) => [node, position]));
  }

  add(kind: Fault["kind"], site: Site, fault: () => Fault, overrun?: FaultSite["overrun"]): void {
    const node = this.positionOf(site.node);
    const key = `${kind} ${node} ${overrun?.object}`;
    const known = this.found.get(key)?.overrun;
    if (known && overrun) {
      known.start = Math.min(known.start, overrun.start);
      known.end = Math.max(known.end, overrun.end);
    }
    if (this.isNew(key)) this.found.set(key, { fault: fault(), node, overrun });
  }

  addRace(run: Run, now: RacingAccess, before: RacingAccess, cell: RacedCell, fault: () => Fault): void {
    const [node, other] = [now, before].map(({ site }) => this.positionOf(site.node));
    const key = `data-race ${Math.min(node, other)} ${Math.max(node, other)}`;
    const bothStore = now.mode === "write" && before.mode === "write";
    if (this.isNew(key)) {
      const race = { other, space: cell.space, bothStore, withinGroup: true, barriers: new Set<number>() };
      this.found.set(key, { fault: fault(), node, race });
    }
    const race = this.found.get(key)?.race;
    if (!race) return;
    race.withinGroup &&= cell.withinGroup;
    if (run.item.collective) race.barriers.add(this.positionOf(run.item.collective.site.node));
    if (bothStore && this.store) this.store.overlaps.push({ key, start: cell.start, end: cell.end });
    else if (bothStore || [now, before].some(({ mode }) => mode.startsWith("atomic"))) this.unequal.add(key);
  }

  beforeAccess(run: Run, block: Allocation, offset: number, size: number, stores: boolean, { node }: Site): void {
    this.finishStore();
    if (!stores) return;
    // Image writes and asynchronous copies do not store right after their check.
    if (node.kind === "Call" && !node.callee.startsWith("vstore")) {
      this.changing.add(this.positionOf(node));
      return;
    }
    const { grid, group, item } = run;
    const [x, y, z] = group.id.map((id, axis) => id * grid.local[axis] + item.localId[axis]);
    this.store = {
      block,
      offset,
      old: block.bytes.slice(offset, offset + size),
      wasSet: block.shadow?.[offset] !== SHADOW.unset,
      node,
      item: x + grid.global[0] * (y + grid.global[1] * z),
      items: product(grid.global),
      overlaps: [],
    };
  }

  /** Puts zeros after a block, so that the run can go on. Its size stays. */
  makeRoom(block: Allocation, end: number): void {
    if (end <= block.bytes.length) return;
    const grown = (bytes: Uint8Array | undefined): Uint8Array => {
      const larger = new Uint8Array(2 * end - block.size);
      if (bytes) larger.set(bytes);
      return larger;
    };
    block.setBytes(grown(block.bytes));
    block.shadow = grown(block.shadow);
  }

  /** The run's own result if it found no fault. */
  answer(ending: ReferenceResult): ReferenceResult & { readonly listing?: FaultListing } {
    this.finishStore();
    const sites = [...this.found].map(([key, site]) =>
      this.hasEqualValues(key, site) ? { ...site, fault: { ...site.fault, equalValues: true as const } } : site,
    );
    if (ending.status === "fault") {
      sites.push({ fault: ending.fault, node: this.positionOf(this.origins.get(ending.fault)?.node) });
    }
    // A read that lacks a barrier finds local memory unset. The race says more.
    const racing = new Set(sites.flatMap(({ node, race }) => (race ? [node, race.other] : [])));
    const distinct = sites.filter(({ fault, node }) => fault.kind !== "uninitialized" || !racing.has(node));
    if (distinct.length === 0) return ending;
    const stores = new Map([...this.stores].filter(([node]) => racing.has(node)));
    const listing = { sites: distinct, ended: ending.status === "ok", stores };
    return { status: "fault", fault: distinct[0].fault, listing };
  }

  private hasEqualValues(key: string, { node, race }: FaultSite): boolean {
    if (!race || this.unequal.has(key)) return false;
    return race.bothStore || !(this.changing.has(node) || this.changing.has(race.other));
  }

  private finishStore(): void {
    if (!this.store) return;
    const { block, offset, old, wasSet, node, item, items, overlaps } = this.store;
    this.store = undefined;
    const kept = (start: number, end: number): boolean => {
      for (let at = start; at < end; at++) if (block.bytes[at] !== old[at - offset]) return false;
      return true;
    };
    for (const { key, start, end } of overlaps) if (!kept(start, end)) this.unequal.add(key);
    const position = this.positionOf(node);
    const changes = !wasSet || !kept(offset, offset + old.length);
    if (changes) this.changing.add(position);
    if (items > MOST_ITEMS) return;
    const byItem = this.stores.get(position) ?? new Uint8Array(items);
    this.stores.set(position, byItem);
    const repeated = overlaps.reduce((bytes, { start, end }) => bytes + end - start, 0);
    byItem[item] |= !changes && repeated >= old.length ? STORED.again : STORED.first;
  }

  private isNew(key: string): boolean {
    return this.found.size < MOST_SITES && !this.found.has(key);
  }

  private positionOf(node: Node | undefined): number {
    return (node && this.positions.get(node)) ?? 0;
  }
}
