// Runs one work-group: each work-item in turn, up to the next barrier.
import { quote, Unchecked, where } from "./runtime/faults.js";
import { enter, type Frame, type Routine, resume } from "./runtime/frame.js";
import { volume } from "./runtime/grid.js";
import { type Run, WorkItem } from "./runtime/run.js";
import type { Datum } from "./runtime/values.js";

/** Work-items keep their frames from one group to the next. */
export class GroupRunner {
  private readonly items: WorkItem[] = [];

  constructor(
    private readonly run: Run,
    private readonly kernel: Routine,
    private readonly args: readonly Datum[],
  ) {}

  runGroup(index: number): void {
    const { run } = this;
    const group = { index, ...run.grid.group(index), handedOver: false, copies: [] };
    const size = volume(group.size);
    run.group = group;
    run.groups.push(group);
    run.clocks.local.startGroup(size);
    run.clocks.global.startGroup(size);
    for (const block of run.shared) if (block.space === "local") block.unset();
    let waiting: Frame[] = [];
    for (let item = 0; item < size; item++) {
      // A work-item that ends leaves its frames to the next.
      this.items[waiting.length] ??= new WorkItem();
      run.item = this.items[waiting.length];
      run.item.index = item;
      run.item.localId = run.grid.localId(group, item);
      const frame = enter(run, this.kernel, this.args);
      if (!resume(frame)) waiting.push(frame);
    }
    while (waiting.length > 0) {
      this.meet(waiting.map((frame) => frame.item));
      waiting = waiting.filter((frame) => {
        run.item = frame.item;
        return !resume(frame);
      });
    }
    const [forgotten] = run.group.copies;
    if (forgotten) throw new Unchecked("unsupported", `${where(forgotten.site.at)}: nothing waits for this copy`);
  }

  private meet(items: readonly WorkItem[]): void {
    const { run } = this;
    const [first] = items;
    const { meeting } = first;
    if (!meeting) return;
    run.item = first;
    const divergence = this.divergenceOf(items);
    if (divergence) {
      run.raise(
        "barrier-divergence",
        meeting.site,
        () => `${this.nameOf(first.index)} reaches ${quote(meeting.site.node)}, but ${divergence}`,
      );
    }
    const present = items.filter((item) => item.meeting === meeting);
    const results = meeting.hold(
      run,
      present.map((item) => item.brought),
    );
    if (present.length < items.length && results.length > 0)
      throw run.fatal("barrier-divergence", meeting.site, divergence ?? "");
    present.forEach((item, position) => {
      item.received = results[position];
    });
  }

  private divergenceOf(items: readonly WorkItem[]): string | undefined {
    const [first] = items;
    if (items.length < volume(this.run.group.size)) {
      const gap = items.findIndex((item, position) => item.index !== position);
      return `${this.nameOf(gap < 0 ? items.length : gap)} of the same group ends without it`;
    }
    const other = items.find((item) => item.meeting !== first.meeting || item.route !== first.route);
    if (!other?.meeting) return undefined;
    const { site } = other.meeting;
    return other.meeting === first.meeting
      ? `${this.nameOf(other.index)} reaches it in another iteration or through another call`
      : `${this.nameOf(other.index)} waits at another ${quote(site.node)} (${where(site.at)})`;
  }

  private nameOf(index: number): string {
    return this.run.describeWorkItem({ ordinal: this.run.groups.length - 1, distance: index });
  }
}
