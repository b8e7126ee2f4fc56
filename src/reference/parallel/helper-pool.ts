import { setFlagsFromString } from "node:v8";
import type { Worker } from "node:worker_threads";
import { startThread } from "../start-thread.js";
import type { HelpWanted } from "./messages.js";

/** Helpers stay warm this long for the next long launch. */
const IDLE_MS = 5000;

let starting = 0;

/**
 * V8 optimizes code for the whole process on four threads, and many helpers would queue for those in slow code. So each
 * optimizes its own. V8 reads the flag for that when a thread starts, and it is set only until then.
 */
function startHelper(): Worker {
  if (starting++ === 0) setFlagsFromString("--no-concurrent-recompilation");
  const helper = startThread("parallel/helper.js");
  const started = (): void => {
    helper.off("online", started).off("exit", started);
    if (--starting === 0) setFlagsFromString("--concurrent-recompilation");
  };
  return helper.on("online", started).on("exit", started);
}

/** The helper threads, which all long launches share. They start with the first, and short launches never wait for them. */
export class HelperPool {
  private readonly helpers = new Set<Worker>();
  private launches = 0;
  private timer?: NodeJS.Timeout;

  /** Gives what to call when the launch has ended. */
  connect({ ports }: HelpWanted): () => void {
    clearTimeout(this.timer);
    this.launches++;
    while (this.helpers.size < ports.length) this.start();
    const helpers = [...this.helpers];
    for (const [index, port] of ports.entries()) helpers[index].postMessage(port, [port]);
    return () => {
      if (--this.launches === 0) this.timer = setTimeout(() => this.close(), IDLE_MS).unref();
    };
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    const helpers = [...this.helpers];
    this.helpers.clear();
    await Promise.all(helpers.map((helper) => helper.terminate()));
  }

  private start(): void {
    const helper = startHelper();
    this.helpers.add(helper);
    // The launch's own thread runs the part that a helper fails on, and reports what is wrong.
    helper.on("error", () => {});
    helper.once("exit", () => this.helpers.delete(helper));
    helper.unref();
  }
}
