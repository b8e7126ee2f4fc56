import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { ReferenceRequest } from "../result.js";
import { type HelpWanted, type PartMessage, type PartsWanted, type SplitRun, takePart } from "./messages.js";
import type { Part, PartRunner } from "./part.js";
import { partAt } from "./partition.js";
import type { Helpers } from "./split-runner.js";

/** For each thread, how many later parts may arrive before a part counts as overdue. */
const MOST_AHEAD = 4;

/** The helpers of one request, as its own thread sees them. They are asked for when the first part is needed. */
export class HelperThreads implements Helpers {
  private ports?: readonly MessagePort[];
  private runs = 0;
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
    this.ports ??= this.connect();
    const { ports } = this;
    const next = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const wanted: PartsWanted = { ...split, run: ++this.runs, next };
    for (const port of ports) port.postMessage(wanted);
    const arrived = new Map<number, Part>();
    try {
      for (let start = 0; start < spec.groups; ) {
        for (const message of ports.flatMap((port) => [...messagesOn(port)])) {
          if ("error" in message) throw message.error;
          if (message.run === wanted.run && message.part.start >= start) arrived.set(message.part.start, message.part);
        }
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
      Atomics.store(next, 0, -1);
    }
  }

  close(): void {
    for (const port of this.ports ?? []) port.close();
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
