import { createRequire } from "node:module";
import type { Readable, Writable } from "node:stream";
import type { Side } from "../../case/case.js";
import type { DeviceInfo, Outcome, RunOptions } from "../device.js";
import type { Change, Parcel } from "../parcel.js";

export const VERSION: string = createRequire(import.meta.url)("../../../package.json").version;

const HEARTBEAT_MILLISECONDS = 5000;
const SILENT_BEATS = 12;

export type Question =
  | { readonly type: "open"; readonly side: Pick<Side, "device" | "env">; readonly jobs: number }
  | { readonly type: "warm" }
  | { readonly type: "run"; readonly parcel: Parcel; readonly options: Omit<RunOptions, "signal" | "onBuild"> };

export interface Answer {
  readonly info?: DeviceInfo;
  /** Its buffers are left out, and `changes` stands for them. */
  readonly outcome?: Outcome;
  readonly changes?: readonly Change[];
}

export type ClientMessage = (Question | { readonly type: "abort" }) & { readonly id: number };

/** `hello` comes first and unasked, and must keep its form in every version. */
export type ServerMessage =
  | { readonly type: "hello"; readonly version: string }
  | { readonly type: "building"; readonly id: number }
  | { readonly type: "answer"; readonly id: number; readonly answer: Answer }
  | { readonly type: "error"; readonly id: number; readonly message: string };

/** Sends empty lines, and calls `onSilence` if the other end sends nothing for a minute: a cut cable closes no pipe. */
export function startHeartbeat(input: Readable, output: Writable, onSilence: () => void): NodeJS.Timeout {
  let silentBeats = 0;
  input.on("data", () => {
    silentBeats = 0;
  });
  return setInterval(() => {
    if (++silentBeats > SILENT_BEATS) onSilence();
    else output.write("\n");
  }, HEARTBEAT_MILLISECONDS);
}
