import { plural } from "../case/message-text.js";
import { passTitle } from "../deprecated.js";
import type { TriageProgress } from "../index.js";
import { formatSeconds } from "./show/text.js";
import type { Terminal } from "./terminal.js";

/** Where no line can be redrawn, a new one comes at most this often. */
const LINE_MILLISECONDS = 1000;

/** Shows how a reduction or a triage is getting on. */
export class ProgressView {
  /** The notes shown so far, which the result need not repeat. */
  readonly told = new Set<string>();
  private activity = "";
  private sizes?: { readonly first: number; readonly best: number };
  private counts = { tests: 0, driverRuns: 0 };
  private began = performance.now();
  private lastLine = { at: -Infinity, best: Number.NaN };

  constructor(private readonly terminal: Terminal) {}

  begin(activity: string): void {
    this.showActivity(activity);
    if (!this.terminal.isLive) this.terminal.tell(`${activity[0].toUpperCase()}${activity.slice(1)}.`);
  }

  /** It gets a line of its own only if it takes long. */
  showActivity(activity: string): void {
    this.activity = activity;
    this.terminal.showStatus(() => this.describe());
  }

  readonly show = (event: TriageProgress): void => {
    const { terminal } = this;
    switch (event.kind) {
      case "verdict":
        terminal.tell(`[${event.done}/${event.of}] ${event.case.name}: ${event.case.verdict}`);
        this.showActivity("checking");
        break;
      case "watching":
        // The program shares the terminal, so no line is redrawn.
        terminal.tellAfterSilence(
          `clshrink: ${this.figures()}  ${plural(event.launches, "launch")}, ${event.compared} compared, ${event.differing} differing`,
        );
        break;
      case "captured":
        this.showActivity("checking");
        break;
      case "explaining":
        this.sizes = undefined;
        this.begin(`explaining the difference in ${event.kernel}`);
        break;
      case "reducing":
        [this.sizes, this.counts, this.began] = [undefined, { tests: 0, driverRuns: 0 }, performance.now()];
        terminal.tell(`Reducing ${event.case.name}.`);
        break;
      case "checked":
        if ("symptom" in event.check) terminal.tell(event.check.summary);
        break;
      case "note":
        this.told.add(event.message);
        terminal.tell(event.message);
        break;
      case "best":
        this.sizes = { first: this.sizes?.first ?? event.tokens, best: event.tokens };
        this.advance();
        break;
      case "test":
        this.counts = event;
        this.activity = passTitle(event.pass);
        this.advance();
        break;
      case "rejected":
        terminal.tell(`Refused (${event.passes.map(passTitle).join(", ")}): ${event.reason}`);
        break;
      case "final-check":
        this.begin("checking the result in a fresh process");
        break;
      case "report":
        if (!event.step) this.begin("writing the report");
    }
  };

  private advance(): void {
    if (this.terminal.isLive || !this.sizes) return;
    const { best } = this.sizes;
    if (best === this.lastLine.best || performance.now() - this.lastLine.at < LINE_MILLISECONDS) return;
    this.lastLine = { at: performance.now(), best };
    this.terminal.tell(this.figures());
  }

  private figures(): string {
    const time = formatSeconds((performance.now() - this.began) / 1000);
    if (!this.sizes) return time;
    const { first, best } = this.sizes;
    return `${time}  ${first} -> ${best} tokens  ${plural(this.counts.tests, "test")}, ${plural(this.counts.driverRuns, "driver run")}`;
  }

  private describe(): string {
    return `${this.figures()}  ${this.activity}`;
  }
}
