// Finds a loop that never ends, by Brent's method: remember a state now and then, and see whether it comes back.
import { product } from "../../ir/product.js";
import type { Allocation } from "./allocation.js";
import { BlockedLoop, type Site, waiting } from "./faults.js";
import type { Frame } from "./frame.js";
import { FatPointer, isVector, type RuntimeValue, Tainted } from "./values.js";

const FIRST_WATCH = 32;
/** A watch slows stores down, so each lasts for half the iterations so far, and they grow this much rarer. */
const WATCH_SPACING = 8;
const MAX_REMEMBERED_BYTES = 1 << 16;

/** A backward jump. An outer loop has the lower `target`. */
export interface BackEdge {
  readonly site: Site;
  readonly target: number;
  /** Registers that count iterations for the barrier check, and are no part of the kernel's state. */
  readonly counters: readonly number[];
}

export class LoopWatch {
  private readonly registers: readonly RuntimeValue[];
  /** What the bytes changed since the watch began held then. */
  private readonly before = new Map<Allocation, Map<number, number>>();
  private remembered = 0;
  private outermost: BackEdge;
  private readsShared = false;
  private polls = false;
  /** It passed a collective call, so its group may have changed what it reads. */
  passedCollective = false;

  constructor(
    private readonly frame: Frame,
    private readonly edge: BackEdge,
    readonly until: number,
  ) {
    this.registers = [...frame.registers];
    this.outermost = edge;
  }

  noteSharedRead(polls: boolean): void {
    this.readsShared = true;
    this.polls ||= polls;
  }

  beforeChange(block: Allocation, offset: number, size: number): void {
    if (this.remembered > MAX_REMEMBERED_BYTES) return;
    const bytes = this.before.get(block) ?? new Map<number, number>();
    this.before.set(block, bytes);
    for (let at = offset; at < offset + size; at++) {
      if (bytes.has(at)) continue;
      bytes.set(at, block.bytes[at]);
      this.remembered++;
    }
  }

  check(edge: BackEdge): void {
    if (edge.target < this.outermost.target) this.outermost = edge;
    if (edge !== this.edge || (this.passedCollective && this.readsShared) || !this.isBack()) return;
    const { run } = this.frame;
    const { site } = this.outermost;
    const message = "this loop comes back to the same state, so it never ends";
    if (!this.readsShared || product(run.grid.global) === 1) throw run.fatal("endless-loop", site, message);
    throw this.polls
      ? waiting(site.at, run.options.wording.workItem)
      : new BlockedLoop(run.fault("endless-loop", site, message));
  }

  private isBack(): boolean {
    const { registers } = this.frame;
    for (let i = 0; i < registers.length; i++) {
      if (!isSame(registers[i], this.registers[i]) && !this.edge.counters.includes(i)) return false;
    }
    for (const [block, bytes] of this.before) {
      for (const [at, byte] of bytes) if (block.bytes[at] !== byte) return false;
    }
    return this.remembered <= MAX_REMEMBERED_BYTES;
  }
}

function isSame(a: RuntimeValue, b: RuntimeValue): boolean {
  if (Object.is(a, b)) return true;
  if (a instanceof Tainted && b instanceof Tainted) return Object.is(a.value, b.value);
  if (a instanceof FatPointer && b instanceof FatPointer) return a.block === b.block && a.offset === b.offset;
  return isVector(a) && isVector(b) && a.every((cell, lane) => isSame(cell, b[lane]));
}

export function takeBackEdge(frame: Frame, edge: BackEdge): void {
  frame.run.checkSteps(edge.site);
  if (++frame.backEdges < frame.nextCheck) return;
  const { backEdges, watch, item } = frame;
  if (backEdges < FIRST_WATCH) {
    frame.nextCheck = FIRST_WATCH;
  } else if (!watch) {
    frame.watch = new LoopWatch(frame, edge, backEdges * 1.5);
    item.watches = [...item.watches, frame.watch];
  } else if (backEdges <= watch.until) {
    watch.check(edge);
  } else {
    frame.nextCheck = (watch.until / 1.5) * WATCH_SPACING;
    stopWatching(frame);
  }
}

export function stopWatching(frame: Frame): void {
  frame.item.watches = frame.item.watches.filter((watch) => watch !== frame.watch);
  frame.watch = undefined;
}
