import { isDeepStrictEqual } from "node:util";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { ReferenceRequest } from "../result.js";
import { type HelpWanted, type PartMessage, type SplitRun, takePart } from "./messages.js";
import { OpenRun } from "./open-run.js";
import type { Part, PartRunner } from "./part.js";
import { partAt } from "./partition.js";
import type { Helpers } from "./split-runner.js";

/** For each thread, how many later parts may arrive before a part counts as overdue. */
const MOST_AHEAD = 4;
/** The share of the helpers that start on the next run early. */
const EARLY_SHARE = 1 / 8;

/** The helpers of one request, as its own thread sees them. They are asked for when the first part is needed. */
export class HelperThreads implements Helpers {
  private ports?: readonly MessagePort[];
  private runs = 0;
  private early?: OpenRun;
  readonly longSteps = 8_000_000;

  /** `threads` counts this one too. */
  constructor(
    private readonly request: ReferenceRequest,
    readonly threads: number,
    private readonly main: MessagePort,
  ) {}

  /** It never waits, since a helper may be starting, compiling or lost. It runs a new part instead, or an overdue one. */
  *partsOf(split: SplitRun, own: PartRunner): Generator<Part> {
    const { spec, partition } = split;
    const run = this.open(split);
    const { wanted, arrived } = run;
    this.ports ??= this.connect();
    run.start(this.ports);
    try {
      for (let start = 0; start < spec.groups; ) {
        this.receive(run, start);
        const part = arrived.get(start);
        if (part) {
          arrived.delete(start);
          start = part.end;
          yield part;
          continue;
        }
        const isOverdue = arrived.size > MOST_AHEAD * this.threads;
        const span = (!isOverdue && takePart(wanted)) || partAt(partition, start);
        arrived.set(span.start, own.run(spec, span));
      }
    } finally {
      run.stop();
    }
  }

  startEarly(split: SplitRun): void {
    const { early, ports = [] } = this;
    if (early) return;
    this.early = new OpenRun(split, ++this.runs);
    this.early.start(ports.slice(0, Math.ceil(EARLY_SHARE * ports.length)));
  }

  close(): void {
    this.early?.stop();
    for (const port of this.ports ?? []) port.close();
  }

  /** The one that has started early, if that is still the same. */
  private open(split: SplitRun): OpenRun {
    const { early } = this;
    this.early = undefined;
    if (early && isDeepStrictEqual(early.split, split)) return early;
    early?.stop();
    return new OpenRun(split, ++this.runs);
  }

  /** The parts of `present` before `start` are no longer needed. */
  private receive(present: OpenRun, start: number): void {
    const { early, ports = [] } = this;
    for (const message of ports.flatMap((port) => [...messagesOn(port)])) {
      if ("error" in message) throw message.error;
      const { run, part } = message;
      if (run === present.wanted.run && part.start >= start) present.arrived.set(part.start, part);
      else if (run === early?.wanted.run) early.addEarly(part);
    }
  }

  private connect(): MessagePort[] {
    const channels = Array.from({ length: this.threads - 1 }, () => new MessageChannel());
    const ports = channels.map(({ port2 }) => port2);
    this.main.postMessage({ ports } satisfies HelpWanted, ports);
    for (const { port1 } of channels) port1.postMessage(this.request);
    return channels.map(({ port1 }) => port1);
  }
}

function* messagesOn(port: MessagePort): Generator<PartMessage> {
  for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) yield got.message;
}
