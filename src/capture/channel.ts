// The socket or named pipe on which the layer sends its messages. native/message.c writes them.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { scratchFolder } from "../device/scratch.js";
import { IS_WINDOWS } from "../device/windows/api.js";
import { viewOf } from "../ir/lanes.js";
import { decodeText } from "../text.js";

const END_OF_MESSAGE = 2n ** 64n - 1n;
const MAX_SOCKET_PATH = 107;

/** The fields of one message, taken in the order in which they were put. */
export class Message {
  private position = 0;
  readonly topic: string;
  readonly process: number;

  constructor(private readonly fields: readonly Uint8Array[]) {
    this.topic = this.text();
    this.process = this.number();
  }

  bytes(): Uint8Array {
    return this.fields[this.position++];
  }

  text(): string {
    return decodeText(this.bytes());
  }

  number(): number {
    return Number(viewOf(this.bytes()).getBigInt64(0, true));
  }

  /** A count, and that many numbers. */
  numbers(): number[] {
    return Array.from({ length: this.number() }, () => this.number());
  }

  /** A name for an OpenCL object that no other process's object has. */
  handle(): string {
    return `${this.process}:${Buffer.from(this.bytes()).toString("hex")}`;
  }

  /** Undefined for a null handle. */
  optionalHandle(): string | undefined {
    const handle = this.handle();
    return /:0+$/.test(handle) ? undefined : handle;
  }

  get hasMore(): boolean {
    return this.position < this.fields.length;
  }

  /** Reads items until the message ends. */
  rest<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    while (this.hasMore) items.push(read());
    return items;
  }
}

/** Yields each piece of memory that the stream must fill next, and returns the fields. */
function* fieldsOfMessage(): Generator<Uint8Array, Uint8Array[]> {
  const fields: Uint8Array[] = [];
  const header = new Uint8Array(8);
  for (;;) {
    yield header;
    const length = viewOf(header).getBigUint64(0, true);
    if (length === END_OF_MESSAGE) return fields;
    fields.push(new Uint8Array(Number(length)));
    yield fields[fields.length - 1];
  }
}

function receive(socket: Socket, onMessage: (message: Message) => void): void {
  const reader = fieldsOfMessage();
  let step = reader.next();
  let filled = 0;
  socket.on("data", (chunk: Buffer) => {
    for (let used = 0; !step.done && used < chunk.length; ) {
      const copied = chunk.copy(step.value, filled, used);
      used += copied;
      filled += copied;
      if (filled < step.value.length) return;
      filled = 0;
      step = reader.next();
      if (step.done) onMessage(new Message(step.value));
    }
  });
}

/** A number, and with some of them what the layer is to build in a program's place. */
export type Answer = number | { readonly number: number; readonly build: { options: string; source: string } };

function encode(answer: Answer): Uint8Array {
  const { number, build } = typeof answer === "number" ? { number: answer, build: undefined } : answer;
  const text = Buffer.from(build ? `${build.options}\0${build.source}` : "");
  return Buffer.concat([new Uint8Array(BigInt64Array.of(BigInt(number), BigInt(text.length)).buffer), text]);
}

export interface LayerChannel {
  readonly address: string;
  /** Waits for the answers under way. From then on, a process that still has the layer runs unrecorded. */
  close(): Promise<void>;
}

interface Address {
  readonly address: string;
  release?(): void;
}

function pipeAddress(): Address {
  return { address: `\\\\.\\pipe\\clshrink-${randomUUID()}` };
}

function socketAddress(): Address {
  const folder = scratchFolder();
  const direct = join(folder, "socket");
  if (Buffer.byteLength(direct) <= MAX_SOCKET_PATH) return { address: direct };
  const descriptor = openSync(folder, "r");
  return { address: `/proc/${process.pid}/fd/${descriptor}/socket`, release: () => closeSync(descriptor) };
}

/** Messages are answered one at a time. `answer` must not reject, since a thread of the application waits for it. */
export async function openChannel(answer: (message: Message) => Promise<Answer>): Promise<LayerChannel> {
  const sockets = new Set<Socket>();
  let answered = Promise.resolve();
  const server = createServer((socket) => {
    sockets.add(socket);
    // An application may die at any moment.
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    receive(socket, (message) => {
      answered = answered.then(async () => {
        socket.end(encode(await answer(message)));
      });
    });
  });
  const { address, release } = IS_WINDOWS ? pipeAddress() : socketAddress();
  await once(server.listen(address), "listening");
  return {
    address,
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await answered;
      release?.();
    },
  };
}
