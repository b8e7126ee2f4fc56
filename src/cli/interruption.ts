import { constants } from "node:os";

/** Windows sends SIGHUP when the console is closed, and SIGBREAK for Ctrl-Break. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"] as const;
/** One Ctrl-C arrives twice where a parent, such as npm, passes it on. */
const ECHO_MILLISECONDS = 1000;

/** The first signal ends the work with its best so far. A second one ends the process at once. */
export class Interruption {
  /** The exit status that a shell expects, once a signal has come. */
  status?: number;
  private readonly controller = new AbortController();
  private firstAt = Infinity;

  constructor() {
    for (const name of SIGNALS) process.on(name, () => this.receive(128 + constants.signals[name]));
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  private receive(status: number): void {
    if (performance.now() > this.firstAt + ECHO_MILLISECONDS) process.exit(status);
    this.firstAt = Math.min(this.firstAt, performance.now());
    this.status ??= status;
    this.controller.abort();
  }
}
