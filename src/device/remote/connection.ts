import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { split } from "shlex";
import type { Launch } from "../../case/case.js";
import { imageTypeOf } from "../../case/images.js";
import { InputError } from "../../errors.js";
import { readMessages, sendMessage } from "../channel.js";
import type { Outcome, RunOptions } from "../device.js";
import { applyChanges, byContent, Packer } from "../launch-message.js";
import { killGroup } from "../process-group.js";
import { TransientError } from "../retry.js";
import { spawnChild } from "../scratch.js";
import type { Host } from "./address.js";
import {
  type ClientMessage,
  type RemoteRequest,
  type RemoteResponse,
  type ServerMessage,
  startHeartbeat,
  VERSION,
} from "./protocol.js";

const SSH_OPTIONS = ["BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=5", "ServerAliveCountMax=4"];
const SSH_FAILED = 255;
/** How ssh words a connection that was made and then cut. */
const CUT = /reset by|closed by|connection (closed|reset)|broken pipe/i;
const LOG_CHARACTERS = 2000;
/** The wait for ssh's last output, and for a server to end once it is told to. */
const LINGER_MILLISECONDS = 2000;

/** No clshrink ever answered. When opening, that is the user's error; later it may be transient. */
export class Unreachable extends TransientError {}

interface PendingRequest {
  resolve(answer: RemoteResponse): void;
  reject(error: Error): void;
  onBuild?(): void;
}

/** One `ssh` process, with `serve` at its far end. It keeps Node alive only while a request is pending. */
export class Connection {
  readonly #ssh: ChildProcessWithoutNullStreams;
  readonly #heartbeat: NodeJS.Timeout;
  readonly #exited: Promise<void>;
  readonly #packer = new Packer(byContent);
  readonly #pending = new Map<number, PendingRequest>();
  #nextId = 0;
  #log = "";
  #hello?: { readonly allImageTypes?: true };
  #failure?: Error;

  constructor(private readonly host: Host) {
    const [program, ...options] = sshCommand();
    const words = [...options, "-T", ...SSH_OPTIONS.flatMap((option) => ["-o", option]), ...host.arguments];
    this.#ssh = spawnChild(program, [...words, remoteCommand()]);
    const { stdin, stdout, stderr } = this.#ssh;
    for (const stream of [stdin, stdout, stderr]) (stream as Socket).on("error", () => {}).unref();
    stderr.setEncoding("utf8").on("data", (text) => {
      this.#log = (this.#log + text).slice(-LOG_CHARACTERS);
    });
    readMessages<ServerMessage>(stdout, (message) => this.#receive(message));
    this.#heartbeat = startHeartbeat(stdout, stdin, () =>
      this.#fail(new TransientError(`${host.name} fell silent`)),
    ).unref();
    this.#exited = this.#watch(program);
  }

  get alive(): boolean {
    return this.#failure === undefined;
  }

  get load(): number {
    return this.#pending.size;
  }

  request(request: RemoteRequest, { signal, onBuild }: RunOptions = {}): Promise<RemoteResponse> {
    if (this.#failure) return Promise.reject(this.#failure);
    const id = this.#nextId++;
    const abort = () => this.#send({ type: "abort", id });
    signal?.addEventListener("abort", abort);
    this.#heartbeat.ref();
    this.#send({ ...request, id });
    return new Promise<RemoteResponse>((resolve, reject) =>
      this.#pending.set(id, { resolve, reject, onBuild }),
    ).finally(() => {
      signal?.removeEventListener("abort", abort);
      this.#pending.delete(id);
      if (this.#pending.size === 0) this.#heartbeat.unref();
    });
  }

  async run(launch: Launch, { signal, onBuild, ...options }: RunOptions): Promise<Outcome> {
    const type = launch.args
      .flatMap((arg) => (arg.kind === "image" ? imageTypeOf(arg) : []))
      .find((one) => /1d|_/.test(one));
    if (type && !this.#hello?.allImageTypes) {
      throw new InputError(`The clshrink on ${this.host.name} is too old for an image of type ${type}. Update it.`);
    }
    const message = this.#packer.pack(launch);
    const { outcome, changes = [] } = await this.request(
      { type: "run", parcel: message, options },
      { signal, onBuild },
    );
    if (!outcome) throw new TransientError(`${this.host.name} answered with no outcome`);
    return outcome.status === "ok" ? { ...outcome, buffers: applyChanges(launch, changes) } : outcome;
  }

  /** Lets the server clean up and leave. */
  async close(): Promise<void> {
    this.#ssh.stdin.end();
    const timer = setTimeout(
      () => this.#fail(new TransientError(`${this.host.name} did not close in time`)),
      LINGER_MILLISECONDS,
    );
    await this.#exited;
    clearTimeout(timer);
  }

  #send(message: ClientMessage): void {
    void sendMessage(this.#ssh.stdin, message);
  }

  #receive(message: ServerMessage): void {
    if (message.type === "hello") {
      this.#hello = message;
      if (message.version !== VERSION) this.#fail(versionMismatch(this.host, message.version));
      return;
    }
    const pending = this.#pending.get(message.id);
    if (message.type === "building") pending?.onBuild?.();
    else if (message.type === "answer") pending?.resolve(message.answer);
    else pending?.reject(new InputError(`On ${this.host.name}: ${message.message}`));
  }

  async #watch(program: string): Promise<void> {
    const failure = await new Promise<Error>((resolve) => {
      const ended = (code: number | null) => resolve(this.#explain(code));
      this.#ssh.on("error", ({ message }) => {
        resolve(
          new InputError(`Cannot run ${program} (${message}). Install OpenSSH, or name a client in CLSHRINK_SSH.`),
        );
      });
      // A master connection that outlives ssh may hold its streams open.
      this.#ssh.on("exit", (code) => setTimeout(ended, LINGER_MILLISECONDS, code).unref());
      this.#ssh.on("close", ended).unref();
    });
    this.#fail(failure);
  }

  #explain(code: number | null): TransientError {
    const { name } = this.host;
    const said = this.#log.trim() ? ` (${this.#log.trim()})` : "";
    if (this.#hello || code === null || CUT.test(said))
      return new TransientError(`the connection to ${name} was lost${said}`);
    if (code === SSH_FAILED) {
      return new Unreachable(`ssh cannot reach ${name}${said}. It must work without a password or a prompt`);
    }
    return new Unreachable(
      `"${remoteCommand()}" does not run on ${name}${said}. ` +
        `Install clshrink ${VERSION} there, or give the command in CLSHRINK_REMOTE`,
    );
  }

  #fail(failure: Error): void {
    this.#failure ??= failure;
    clearInterval(this.#heartbeat);
    for (const { reject } of this.#pending.values()) reject(this.#failure);
    const { pid, exitCode, signalCode } = this.#ssh;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    this.#ssh.ref();
    killGroup(pid);
  }
}

function sshCommand(): string[] {
  try {
    const command = process.env.CLSHRINK_SSH?.trim() || "ssh";
    // On Windows a backslash is part of a path.
    return split(process.platform === "win32" ? command.replaceAll("\\", "/") : command);
  } catch (error) {
    throw new InputError(`CLSHRINK_SSH is not a command (${(error as Error).message}). Quote it as for a shell.`);
  }
}

function remoteCommand(): string {
  return process.env.CLSHRINK_REMOTE || "clshrink worker";
}

function versionMismatch(host: Host, version: string): InputError {
  return new InputError(`${host.name} has clshrink ${version}, and this machine ${VERSION}. Install the same on both.`);
}
