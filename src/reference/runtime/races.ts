// Finds data races. Work-items run one after another, so each access is checked against those before it.
//
// A stamp names one work-item between two barriers, and stamps only grow. An earlier access is ordered before the
// present one if it has the same stamp, or comes from the same group before its last barrier for that memory.

import type { Allocation } from "./allocation.js";
import { quoteSite, type Site, unsupported, where } from "./faults.js";
import { BAILOUT, type Journal } from "./journal.js";
import { isOrderedByAtomics } from "./memory-order.js";
import { PAGE_BYTES, PageTable } from "./page-table.js";
import type { Run } from "./run.js";
import { TAINT } from "./values.js";

export type AccessMode = "read" | "write" | "atomic-read" | "atomic-write";

const CONFLICTS: Readonly<Record<AccessMode, readonly number[]>> = {
  write: [0, 1, 2, 3],
  read: [0, 2],
  "atomic-write": [0, 1],
  "atomic-read": [0],
};
const PLANES: Readonly<Record<AccessMode, number>> = { write: 0, read: 1, "atomic-write": 2, "atomic-read": 3 };
const MODES = Object.keys(PLANES) as AccessMode[];
const VERBS: Readonly<Record<AccessMode, string>> = {
  read: "reads",
  write: "writes",
  "atomic-read": "atomically reads",
  "atomic-write": "atomically changes",
};
const SEVERAL_ALIASES = "several";
const MAX_LANE_STORES = 1 << 20;

/** The stamps of one address space. */
export class Clock {
  /** The first stamp of the running group, and its first since the last barrier. */
  groupStart = 1;
  epochStart = 1;
  private stride = 0;
  private readonly starts: number[] = [];
  /** By work-item: how far its sub-group's barriers have moved its stamps past `epochStart`. */
  private leads: number[] = [];
  private subGroupSize = 1;

  /** The stamp after the last work-item's is that of the group's asynchronous copies. */
  startGroup(items: number): void {
    this.advance();
    this.groupStart = this.epochStart;
    this.stride = items + 1;
    this.starts.push(this.groupStart);
  }

  /** Starts the group again, so that what it has done to local memory is forgotten. */
  restartGroup(): void {
    this.starts.pop();
    this.startGroup(this.stride - 1);
  }

  advance(): void {
    this.epochStart += this.stride + this.leads.reduce((most, lead) => Math.max(most, lead), 0);
    this.leads = [];
  }

  advanceSubGroup(item: number, size: number): void {
    const first = item - (item % size);
    this.subGroupSize = size;
    if (this.leads.length === 0) this.leads = new Array(this.stride).fill(0);
    this.leads.fill(this.leads[item] + this.stride, first, Math.min(first + size, this.stride - 1));
  }

  get hasSubGroupBarriers(): boolean {
    return this.leads.length > 0;
  }

  stampOf(item: number): number {
    return this.epochStart + item + (this.leads.length > 0 ? this.leads[item] : 0);
  }

  /** Whether a stamp is of this group, with no barrier of the group or of a shared sub-group since. */
  isConcurrent(stamp: number, item: number): boolean {
    const distance = stamp - this.epochStart;
    if (distance < 0 || this.leads.length === 0 || distance >= this.leads[item]) return distance >= 0;
    return Math.floor((distance % this.stride) / this.subGroupSize) !== Math.floor(item / this.subGroupSize);
  }

  /** The position of a stamp's group among those run, and its distance from that group's first stamp. */
  locate(stamp: number): { ordinal: number; distance: number } {
    const ordinal = this.starts.findLastIndex((start) => start <= stamp);
    return { ordinal, distance: stamp - this.starts[ordinal] };
  }
}

/** For each mode, a stamp and a site for each cell. A negative site says that others accessed it too. */
interface Page {
  /** Cells are words until something smaller is accessed. */
  shift: number;
  planes: (Int32Array | undefined)[];
}

/** The last accesses to a block that work-items share. Pages are allocated on first use. */
export class Accesses {
  private readonly pages: PageTable<Page>;
  private readonly isLocal: boolean;
  /** The `alias` of the stores so far. */
  private storedAlias: string | undefined = undefined;
  /** The `epochStart` of the last change, and of the last read that was not recorded. */
  private changedIn = 0;
  private skippedIn = 0;
  private readonly laneStores = new Map<number, number>();
  /** The size of the widest vector that was accessed by its lanes. */
  widestVector = 1;

  constructor(
    private readonly block: Allocation,
    private readonly clock: Clock,
  ) {
    this.pages = new PageTable(block.size);
    this.isLocal = block.space === "local";
  }

  /**
   * Whether generated code may leave a read unrecorded. Between most barriers local memory is only read, and such reads
   * race with nothing. If a write does follow, it bails out.
   */
  skipsRead({ journal }: Run, { alias }: Site): boolean {
    const { clock, storedAlias } = this;
    if (!this.isLocal || this.changedIn === clock.epochStart || (journal as Journal).recordsAllReads) return false;
    if (storedAlias !== alias && storedAlias && alias && !this.block.type) return false;
    this.skippedIn = clock.epochStart;
    return true;
  }

  record(run: Run, offset: number, size: number, mode: AccessMode, site: Site): void {
    if (mode !== "read") this.noteChange(run);
    if (mode === "write" && site.alias !== undefined && site.alias !== this.storedAlias)
      this.storedAlias = this.storedAlias === undefined ? site.alias : SEVERAL_ALIASES;
    if (!this.recordPlainly(run, offset, size, mode, site)) this.recordFully(run, offset, size, mode, site);
  }

  private noteChange({ journal }: Run): void {
    this.changedIn = this.clock.epochStart;
    if (this.skippedIn !== this.changedIn || !journal) return;
    journal.recordsAllReads = true;
    throw BAILOUT;
  }

  /** A fast path for a load or a store within a page with no atomics. False where there may be more to do. */
  private recordPlainly(run: Run, offset: number, size: number, mode: AccessMode, site: Site): boolean {
    const page = this.pages.at(offset);
    const start = offset & (PAGE_BYTES - 1);
    const { clock, storedAlias } = this;
    if (page === undefined || start + size > PAGE_BYTES || !run.hasPlainRaces || clock.hasSubGroupBarriers)
      return false;
    const { shift, planes } = page;
    const isWrite = mode === "write";
    const writes = planes[0];
    const reads = planes[1];
    const own = isWrite ? writes : mode === "read" ? reads : undefined;
    if (own === undefined || planes[2] !== undefined || planes[3] !== undefined) return false;
    if (shift > 0 && ((start | size) & 3) !== 0) return false;
    if (!isWrite && storedAlias !== site.alias && storedAlias && site.alias && !this.block.type) return false;
    const { epochStart } = clock;
    const mine = epochStart + run.item.index;
    // Stamps below this one, but for 0, are of other groups and conflict.
    const ordered = this.isLocal ? 0 : clock.groupStart;
    // The first change saves all cells from there on.
    let journal = this.isLocal ? undefined : run.journal;
    const last = ((start + size) >> shift) * 2;
    for (let cell = (start >> shift) * 2; cell < last; cell += 2) {
      const written = writes === undefined ? 0 : writes[cell];
      if (written >= epochStart ? written !== mine : written < ordered && written !== 0) return false;
      const read = reads === undefined ? 0 : reads[cell];
      if (read >= epochStart) {
        const isShared = (reads as Int32Array)[cell + 1] < 0;
        if (isWrite && (isShared || read !== mine)) return false;
        if (!isWrite) {
          if (isShared || read === mine) continue;
          journal?.beforeStamps(own, cell, last);
          journal = undefined;
          own[cell + 1] = -own[cell + 1];
          continue;
        }
      } else if (read < ordered && read !== 0) {
        if (isWrite) return false;
        continue;
      }
      if (own[cell] !== mine) {
        journal?.beforeStamps(own, cell, last);
        journal = undefined;
      }
      own[cell] = mine;
      own[cell + 1] = site.id;
    }
    return true;
  }

  private recordFully(run: Run, offset: number, size: number, mode: AccessMode, site: Site): void {
    const end = Math.min(offset + size, this.block.size);
    run.faults?.beforeAccess(run, this.block, offset, size, mode === "write", site);
    if ((mode === "read" || mode === "write") && run.isContended(site, "write")) this.block.wholeTaint = TAINT.unknown;
    for (let from = offset; from < end; ) {
      const to = Math.min(end, from - (from % PAGE_BYTES) + PAGE_BYTES);
      const page =
        this.pages.at(from) ?? this.pages.add(from, { shift: 2, planes: [undefined, undefined, undefined, undefined] });
      if (page.shift > 0 && ((from | to) & 3) !== 0) splitIntoBytes(page, run.journal);
      this.check(run, page, from, to, mode, site);
      this.stamp(run, page, from, to, mode, site);
      from = to;
    }
  }

  /** Compilers access a lane through its whole vector, so a race on any other lane is a tolerated fault. */
  checkOtherLanes(run: Run, vector: number, size: number, mode: AccessMode, site: Site): void {
    this.widestVector = Math.max(this.widestVector, size);
    const page = this.pages.at(vector);
    if (!page || run.group.branchedOnAtomic) return;
    run.muted = TAINT.order;
    this.check(run, page, vector, vector + size, mode, site);
    run.muted = undefined;
  }

  /** Compilers store a lane by storing the whole vector, and the specification does not say whether they may. */
  recordLaneStore(run: Run, vector: number, site: Site): void {
    const { groupStart } = this.clock;
    const mine = this.clock.stampOf(run.item.index);
    const stamp = this.laneStores.get(vector) ?? mine;
    const isOtherItem = stamp !== mine && this.clock.isConcurrent(stamp, run.item.index);
    const races = stamp < groupStart ? this.block.space !== "local" : isOtherItem;
    if (races) throw unsupported(site, "work-items that store to different lanes of one vector at once");
    if (this.laneStores.size >= MAX_LANE_STORES) this.laneStores.clear();
    const before = this.laneStores.get(vector);
    if (before !== mine)
      run.journal?.onUndo(() => (before ? this.laneStores.set(vector, before) : this.laneStores.delete(vector)));
    this.laneStores.set(vector, mine);
  }

  get hasAtomics(): boolean {
    return this.pages
      .all()
      .some(({ page }) => page.planes[PLANES["atomic-write"]] ?? page.planes[PLANES["atomic-read"]]);
  }

  /** The start and the end of each range of bytes that were accessed in this mode, in ascending order. */
  rangesOf(mode: AccessMode): number[] {
    const ranges: number[] = [];
    for (const { page, offset } of this.pages.all()) {
      const plane = page.planes[PLANES[mode]];
      if (plane) addRanges(ranges, plane, offset, page.shift);
    }
    return ranges;
  }

  private check(run: Run, page: Page, from: number, to: number, mode: AccessMode, site: Site): void {
    const { groupStart } = this.clock;
    const mine = this.clock.stampOf(run.item.index);
    const perGroup = this.block.space === "local";
    const first = ((from & (PAGE_BYTES - 1)) >> page.shift) * 2;
    const last = first + ((to - from) >> page.shift) * 2;
    for (const index of CONFLICTS[mode]) {
      const plane = page.planes[index];
      for (let cell = first; plane && cell < last; cell += 2) {
        const stamp = plane[cell];
        if (stamp === 0 || (perGroup && stamp < groupStart)) continue;
        const other = plane[cell + 1];
        if (stamp < groupStart || ((stamp !== mine || other < 0) && this.clock.isConcurrent(stamp, run.item.index))) {
          const byte = from + (((cell - first) >> 1) << page.shift);
          const before = { mode: MODES[index], site: run.siteOf(other), stamp };
          this.report(run, byte, 1 << page.shift, { mode, site, stamp: mine }, before);
        } else if (index === 0 && mode === "read" && site.alias) {
          const store = run.siteOf(other);
          if (store.alias && store.alias !== site.alias && !this.block.type) this.reportStoredType(run, site, store);
        }
      }
    }
  }

  private stamp(run: Run, page: Page, from: number, to: number, mode: AccessMode, site: Site): void {
    const { groupStart } = this.clock;
    const mine = this.clock.stampOf(run.item.index);
    const index = PLANES[mode];
    page.planes[index] ??= this.newPlane(page);
    const plane = page.planes[index];
    const journal = this.isLocal ? undefined : run.journal;
    const first = ((from & (PAGE_BYTES - 1)) >> page.shift) * 2;
    const last = first + ((to - from) >> page.shift) * 2;
    for (let cell = first; cell < last; cell += 2) {
      const stamp = plane[cell];
      // An access from an earlier group conflicts with all that this one does, so it stays.
      if (index > 0 && stamp > 0 && stamp < groupStart && this.block.space !== "local") continue;
      if (index > 0 && this.clock.isConcurrent(stamp, run.item.index)) {
        if (stamp === mine || plane[cell + 1] < 0) continue;
        journal?.beforeStamps(plane, cell, cell + 2);
        plane[cell + 1] = -plane[cell + 1];
      } else {
        if (stamp !== mine) journal?.beforeStamps(plane, cell, cell + 2);
        plane[cell] = mine;
        plane[cell + 1] = site.id;
      }
    }
  }

  private newPlane({ shift }: Page): Int32Array {
    const cells = Math.min(PAGE_BYTES, this.block.size + 3) >> shift;
    return new Int32Array(this.block.newPage(2 * cells * Int32Array.BYTES_PER_ELEMENT));
  }

  /** Memory from the host has the type of what was last stored in it. */
  private reportStoredType(run: Run, site: Site, store: Site): void {
    const stored = `${quoteSite(store)} (${where(store.at)}) stored as ${store.alias}`;
    run.raise("aliasing", site, () => `${quoteSite(site)} reads as ${site.alias} what ${stored}`);
  }

  private report(run: Run, byte: number, size: number, now: RacingAccess, before: RacingAccess): void {
    const nameOf = ({ stamp }: RacingAccess): string => run.describeWorkItem(this.clock.locate(stamp));
    const action = ({ mode, site }: RacingAccess): string =>
      `${VERBS[mode]} it in ${quoteSite(site)} (${where(site.at)})`;
    const { workItem, workGroup } = run.options.wording;
    const message = (): string =>
      `data race on byte ${byte} of ${this.block.name}: ` +
      `${before.stamp === now.stamp ? `another ${workItem}` : nameOf(before)} ${action(before)}, ` +
      `and ${nameOf(now)} ${action(now)}, ` +
      (before.stamp < this.clock.groupStart ? `from different ${workGroup}s` : "with no barrier for it in between");
    // OpenCL 1.x has no atomic load, and a volatile read is what kernels use for one.
    if (isVolatileReadOfAtomic(now, before) || isVolatileReadOfAtomic(before, now)) {
      run.tolerate("data-race", now.site, message);
      run.contend([now.site, before.site], "read");
    } else if (isOrderedByAtomics(run)) {
      run.contend([now.site, before.site], "write");
    } else if (run.faults && run.forbids("data-race")) {
      const space = this.block.space === "local" ? "local" : "global";
      const withinGroup = before.stamp >= this.clock.groupStart;
      const cell = { space, withinGroup, start: byte, end: byte + size } as const;
      run.faults.addRace(run, now, before, cell, () => run.fault("data-race", now.site, message()));
    } else {
      run.raise("data-race", now.site, message);
    }
  }
}

export interface RacingAccess {
  readonly mode: AccessMode;
  readonly site: Site;
  readonly stamp: number;
}

function isVolatileReadOfAtomic(read: RacingAccess, change: RacingAccess): boolean {
  return read.mode === "read" && read.site.volatile === true && change.mode === "atomic-write";
}

/** Of the cells that have a stamp, in a page that starts at `offset`. */
function addRanges(ranges: number[], plane: Int32Array, offset: number, shift: number): void {
  for (let cell = 0; cell < plane.length; cell += 2) {
    if (plane[cell] === 0) continue;
    const start = offset + ((cell >> 1) << shift);
    while (cell + 2 < plane.length && plane[cell + 2] !== 0) cell += 2;
    if (ranges.at(-1) === start) ranges.pop();
    else ranges.push(start);
    ranges.push(offset + (((cell >> 1) + 1) << shift));
  }
}

function splitIntoBytes(page: Page, journal: Journal | undefined): void {
  const before = { ...page };
  journal?.onUndo(() => Object.assign(page, before));
  page.shift = 0;
  page.planes = page.planes.map((words) => {
    if (!words) return undefined;
    const bytes = new Int32Array(words.length * 4 + 6);
    for (let i = 0; i < words.length * 4; i++) bytes[i] = words[(i >> 3) * 2 + (i & 1)];
    return bytes;
  });
}
