import { totalmem } from "node:os";
import { dataBytes, type Launch } from "../case/case.js";
import type { Outcome, RunOptions, Stage } from "./device.js";
import { applyChanges, byIdentity, Packer } from "./launch-message.js";
import { type DriverProblem, type FoundDevice, KEPT_PROGRAMS, type RunReply } from "./protocol.js";
import { TransientError } from "./retry.js";
import { TERMINATED } from "./windows/exit-code.js";
import { type WorkerCommand, type WorkerEvent, WorkerProcess } from "./worker-process.js";

/** The limit on all work outside a stage: loading a driver, and moving data. */
const OVERHEAD_SECONDS = 120;
const DEFAULT_TIMEOUT = { build: 300, run: 120 };
const DEFAULT_MEMORY = Math.min(4 * 2 ** 30, totalmem() / 2, (process.constrainedMemory() || Infinity) / 2);
/** No driver sends these to itself. */
const OUTSIDE_SIGNALS = new Set(["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", TERMINATED]);

export interface Discovery {
  readonly devices: readonly FoundDevice[];
  readonly problem?: DriverProblem;
}

/** The client of one worker process, which handles one request at a time. */
export class Worker {
  readonly #process: WorkerProcess;
  readonly #packer = new Packer(byIdentity);
  #programKeys: string[] = [];
  #stopped = false;
  /** Whether it has been given a run. */
  used = false;

  constructor(private readonly command: WorkerCommand) {
    this.#process = new WorkerProcess(command);
  }

  get alive(): boolean {
    return !this.#stopped && !this.#process.hasEnded;
  }

  hasBuilt(programKey?: string): boolean {
    return programKey !== undefined && this.#programKeys.includes(programKey);
  }

  /** The first step: the driver's devices. */
  async discover(): Promise<Discovery> {
    const event = await this.#process.next(OVERHEAD_SECONDS);
    if (event.type === "devices") return event;
    const failure = this.#fail(event);
    if (isOutsideSignal(event)) throw failure;
    return { devices: [], problem: { kind: "not-loaded", detail: failure.message } };
  }

  /** The second step: the device for all later runs. */
  async select(index: number): Promise<void> {
    this.#process.send({ type: "select", index });
    const event = await this.#process.next(OVERHEAD_SECONDS);
    if (event.type !== "selected") throw this.#fail(event);
  }

  async run(launch: Launch, options: RunOptions, programKey?: string): Promise<Outcome> {
    const { buildOnly = false, memory = DEFAULT_MEMORY } = options;
    this.used = true;
    if (programKey && !this.hasBuilt(programKey))
      this.#programKeys = [...this.#programKeys, programKey].slice(-KEPT_PROGRAMS);
    const message = this.#packer.pack(launch);
    // A CPU driver keeps the data once or twice, and the worker reads it back.
    const allowance = memory + 3 * dataBytes(launch);
    this.#process.send({ type: "run", message, buildOnly, memory: allowance, programKey });
    const endWatch = this.command.blocksItsTimers ? this.#process.watchMemory(allowance) : undefined;
    return this.#follow(launch, options).finally(endWatch);
  }

  async #follow(launch: Launch, { timeout = DEFAULT_TIMEOUT, onBuild }: RunOptions): Promise<Outcome> {
    const seconds = { build: 0, run: 0 };
    let stage: Stage | undefined;
    let built: Pick<Outcome, "kernel"> = {};
    let event = await this.#process.next(OVERHEAD_SECONDS);
    while (event.type === "stage") {
      stage = event.stage;
      if (stage === "build") onBuild?.();
      const start = performance.now();
      event = await this.#process.next(timeout[stage]);
      seconds[stage] = (performance.now() - start) / 1000;
      if (event.type !== "built") continue;
      built = { kernel: event.kernel };
      event = await this.#process.next(OVERHEAD_SECONDS);
    }
    if (stage === undefined) throw this.#fail(event);
    if (event.type !== "left") return { ...this.#interrupted(stage, event), seconds, ...built };
    event = await this.#process.next(OVERHEAD_SECONDS);
    if (event.type === "done") return { ...(await this.#completed(launch, stage, event)), ...built };
    if (event.type === "timeout") throw this.#fail(event);
    return { ...this.#interrupted(stage, event), seconds, ...built };
  }

  /** What the process has written to standard error outside its runs. */
  takeLog(): string {
    return this.#process.stderr.take().join("").trim();
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#process.stop();
  }

  async #completed(launch: Launch, stage: Stage, { result, seconds, leaking }: RunReply): Promise<Outcome> {
    const { stdout, stderr } = this.#process;
    const markers = stage === "build" ? 2 : 3;
    const drained = () => (!stdout || stdout.ended >= markers) && stderr.ended >= markers;
    await this.#process.until(drained, OVERHEAD_SECONDS);
    if (!drained()) throw this.#fail({ type: "timeout" });
    const [, , printed = ""] = stdout?.take() ?? [];
    const log = stderr.take().slice(1, markers).join("");
    // After a failed launch, a GPU's context may fail all that follows.
    if (leaking || stdout?.overflowed || ("error" in result && stage === "run")) void this.stop();
    if (stdout?.overflowed) return { status: "timeout", stage, limit: "memory", seconds };
    if ("error" in result) {
      return { status: "refused", stage, error: result.error, log: `${result.log}\n${log}`.trim(), seconds };
    }
    const output = { buffers: applyChanges(launch, result.changes), stdout: stage === "run" ? printed : "" };
    return { status: "ok", ...output, ...(log && { log }), seconds };
  }

  #interrupted(stage: Stage, event: WorkerEvent): Outcome {
    if (event.type === "timeout" || event.type === "out-of-memory") {
      void this.stop();
      return { status: "timeout", stage, limit: event.type === "timeout" ? "time" : "memory" };
    }
    if (event.type !== "ended" || this.#stopped) throw this.#fail(event);
    const log = this.#process.stderr.take().slice(1).join("").trim();
    const crash = this.command.describeCrash?.(event.signal, log) ?? { signal: event.signal, log };
    // On Windows, a panic exits with the code of a kill.
    if (OUTSIDE_SIGNALS.has(crash.signal)) throw this.#fail(event);
    return { status: "crash", stage, ...crash };
  }

  #fail(event: WorkerEvent): TransientError {
    void this.stop();
    if (event.type === "failed") return new TransientError(event.message);
    if (event.type !== "ended") return new TransientError("the driver's process did not answer");
    const log = this.takeLog().slice(-1000);
    if (isOutsideSignal(event) && event.signal !== TERMINATED) {
      return new TransientError(
        `the driver's process got ${event.signal} from outside, as happens when memory runs out`,
      );
    }
    const ending = event.signal === TERMINATED ? "was killed from outside" : `ended with ${event.signal}`;
    return new TransientError(`the driver's process ${ending}${log && `: ${log}`}`);
  }
}

function isOutsideSignal(event: WorkerEvent): boolean {
  return event.type === "ended" && OUTSIDE_SIGNALS.has(event.signal);
}
