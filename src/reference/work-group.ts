// Runs one work-group: each work-item in turn, up to the next barrier.

import { product } from "../ir/product.js";
import type { GeneratedCode, Tiers } from "./codegen/tiers.js";
import { BlockedLoop, Faulted, quoteSite, Unchecked, waiting, where } from "./runtime/faults.js";
import { enter, type Frame, type Routine, resume } from "./runtime/frame.js";
import { type Run, WorkItem } from "./runtime/run.js";
import type { RuntimeValue } from "./runtime/values.js";

/** Work-items keep their frames from one group to the next. */
export class GroupRunner {
  private items: WorkItem[] = [];
  /** The first work-item that was left in a loop, to see whether another ends that loop. */
  private blocked: BlockedLoop | undefined;
  private generated: GeneratedCode | undefined;

  constructor(
    private readonly run: Run,
    private readonly kernel: Routine,
    private readonly args: readonly RuntimeValue[],
    private readonly tiers: Tiers,
    private readonly onProgress?: (run: Run) => void,
  ) {}

  /** No group starts once `maxSteps` are spent, and none may take more than that itself. */
  runGroups(groups: Iterable<number>, maxSteps: number): void {
    const { run } = this;
    let isLong = false;
    try {
      for (const group of groups) {
        if (!isLong && this.tiers.isDue(run, maxSteps)) {
          isLong = true;
          this.generated = this.tiers.generatedFor(run, this.args);
        }
        run.stepLimit = run.steps + maxSteps;
        this.runGroup(group);
        if (run.steps >= maxSteps) break;
        this.onProgress?.(run);
      }
    } catch (error) {
      if (!this.blocked || !(error instanceof Faulted || error instanceof Unchecked)) throw error;
      if (error instanceof Unchecked || error.fault.kind === "data-race")
        throw waiting(this.blocked.fault, run.options.wording.workItem);
    }
    if (this.blocked) throw this.blocked;
  }

  /** Whether the work-item stops at a barrier. */
  private waits(frame: Frame): boolean {
    this.run.item = frame.item;
    try {
      const hasEnded = resume(frame);
      this.onProgress?.(this.run);
      return !hasEnded;
    } catch (error) {
      if (!(error instanceof BlockedLoop)) throw error;
      this.blocked ??= error;
      this.generated = undefined;
      this.items = [];
      return false;
    }
  }

  /** The participants in the next sub-group call, if any work-item waits at one. */
  private readySubGroup(waiting: readonly Frame[]): Frame[] | undefined {
    const { subGroupSize, guessedSubGroups } = this.run.grid;
    const first = waiting.find(({ item }) => item.collective?.scope !== "work-group");
    if (!first) return undefined;
    const idOf = ({ item }: Frame): number => Math.floor(item.index / subGroupSize);
    const members = waiting.filter((frame) => idOf(frame) === idOf(first));
    // Calls that need only part of the sub-group run first, the earliest in the source first, so that paths reconverge.
    const ready = members.filter(
      ({ item }) => item.collective?.scope === "active" || (guessedSubGroups && item.collective?.scope === "sub-group"),
    );
    const [next] = ready.toSorted((a, b) => a.next - b.next);
    return next
      ? ready.filter(({ item }) => item.collective === next.item.collective && item.pathHash === next.item.pathHash)
      : members;
  }

  private runGroup(index: number): void {
    const { run } = this;
    const group = { index, ...run.grid.group(index), branchedOnAtomic: false, copies: [] };
    const size = product(group.size);
    run.group = group;
    run.groups.push(group);
    run.choices.startGroup(index);
    run.clocks.local.startGroup(size);
    run.clocks.global.startGroup(size);
    run.clocks.texture.startGroup(size);
    this.resetLocalMemory();
    for (const runner of this.generated?.byGroup ? this.generated.runners : []) {
      if (runner.attempt(0, size)) return;
      for (const clock of Object.values(run.clocks)) clock.restartGroup();
      run.choices.startGroup(index);
      this.resetLocalMemory();
    }
    let waiting: Frame[] = [];
    for (let item = 0; item < size; item++) {
      if (this.generated?.byGroup === false && this.attempt(this.generated, item)) continue;
      // A work-item that ends leaves its frames to the next.
      this.items[waiting.length] ??= new WorkItem();
      run.item = this.items[waiting.length];
      run.item.index = item;
      run.item.localId = run.grid.localId(group, item);
      const frame = enter(run, this.kernel, this.args);
      if (this.waits(frame)) waiting.push(frame);
    }
    while (waiting.length > 0) {
      if (this.blocked && waiting.length < size) {
        this.items = [];
        return;
      }
      const subGroup = this.readySubGroup(waiting);
      const participants = subGroup ?? waiting;
      this.runCollective(participants.map((frame) => frame.item));
      const ended = new Set(participants.filter((frame) => !this.waits(frame)));
      if (ended.size > 0) waiting = waiting.filter((frame) => !ended.has(frame));
    }
    const [pending] = run.group.copies;
    if (pending) throw new Unchecked("unsupported", `${where(pending.site.at)}: nothing waits for this copy`);
  }

  private attempt({ runners }: GeneratedCode, item: number): boolean {
    for (let index = 0; index < runners.length; index++) if (runners[index].attempt(item, item + 1)) return true;
    return false;
  }

  private resetLocalMemory(): void {
    const { shared, options } = this.run;
    for (const block of shared) if (block.space === "local") block.reset(options.rules);
  }

  private runCollective(items: readonly WorkItem[]): void {
    const { run } = this;
    const [first] = items;
    const { collective } = first;
    if (!collective) return;
    run.item = first;
    const divergence = this.divergenceOf(items);
    const message = (): string =>
      `${this.nameOf(first.index)} reaches ${quoteSite(collective.site)}, but ${divergence}`;
    if (divergence) run.raise("barrier-divergence", collective.site, message);
    const present = items.filter((item) => item.collective === collective);
    const argsByItem = present.map((item) => item.collectiveArgs);
    const results = collective.perform(run, argsByItem, present);
    if (present.length < items.length && results.length > 0)
      throw run.fatal("barrier-divergence", collective.site, divergence ?? "");
    for (const [position, item] of present.entries()) item.collectiveResult = results[position];
  }

  private divergenceOf(items: readonly WorkItem[]): string | undefined {
    const [first] = items;
    const { grid, group } = this.run;
    const scope = items.find(({ collective }) => collective?.scope !== "work-group")?.collective?.scope;
    if (scope === "active" || (scope && grid.guessedSubGroups)) return undefined;
    const start = scope ? first.index - (first.index % grid.subGroupSize) : 0;
    if (items.length < Math.min(scope ? grid.subGroupSize : Infinity, product(group.size) - start)) {
      const gap = items.findIndex((item, position) => item.index !== start + position);
      return `${this.nameOf(start + (gap < 0 ? items.length : gap))} of the same ${scope ?? "group"} ends without it`;
    }
    const other = items.find((item) => item.collective !== first.collective || item.pathHash !== first.pathHash);
    if (!other?.collective) return undefined;
    const { site } = other.collective;
    return other.collective === first.collective
      ? `${this.nameOf(other.index)} reaches it in another iteration or through another call`
      : `${this.nameOf(other.index)} waits at another ${quoteSite(site)} (${where(site.at)})`;
  }

  private nameOf(index: number): string {
    return this.run.describeWorkItem({ ordinal: this.run.groups.length - 1, distance: index });
  }
}
