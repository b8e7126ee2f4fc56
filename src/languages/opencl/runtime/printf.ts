import type { Lane, Value } from "../../../ir/types.js";
import { Inexact, isBounded, isNarrow } from "../../../reference/bounds/inexact.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { type Site, unsupported } from "../../../reference/runtime/faults.js";
import { access } from "../../../reference/runtime/memory.js";
import type { Run } from "../../../reference/runtime/run.js";
import {
  type Cause,
  type Cell,
  causeOfAll,
  cellsOf,
  FatPointer,
  isVector,
  laneOf,
  type Numbers,
  type RuntimeValue,
  untainted,
} from "../../../reference/runtime/values.js";
import { formatMismatch, parseFormat } from "../printf-format.js";
import { formatPrintf } from "./printf-text.js";

const MAX_TEXT = 16 << 20;
const DECODER = new TextDecoder();

function textAt({ block, offset }: FatPointer): string {
  block.lazyCopy?.prepare(offset, block.size - offset);
  const end = block.bytes.indexOf(0, offset);
  return DECODER.decode(block.bytes.subarray(offset, end < 0 ? block.size : end));
}

function taintOutput(run: Run, cause: Cause | undefined, site: Site): void {
  if (cause) run.taintStdout(run.consume(cause, site, "an output"));
}

function printable(run: Run, arg: RuntimeValue, letter: string, site: Site): Value | string {
  if (!(arg instanceof FatPointer)) {
    const cells = cellsOf(arg as Numbers).filter((cell) => !isBounded(cell) || !isNarrow(cell));
    taintOutput(run, causeOfAll([cells]), site);
    return untainted(arg as Numbers);
  }
  taintOutput(run, arg.history?.cause, site);
  if (letter === "p") {
    taintOutput(run, { reason: "address" }, site);
    return BigInt(arg.address);
  }
  if (arg.block.space !== "constant")
    run.raise("printf-format", site, () => `"%s" prints ${arg.block.name}, not a string literal`);
  return textAt(arg);
}

/** The value with each lane at one end of its bound. */
function endOf(value: Numbers, end: "low" | "high"): Value {
  const lane = (cell: Cell): Lane => (cell instanceof Inexact && isNarrow(cell) ? cell[end] : laneOf(cell));
  return isVector(value) ? value.map(lane) : lane(value);
}

export function printfFor(call: CallSite): Builtin | undefined {
  if (call.overload.name !== "printf") return undefined;
  const site = call.site({ scalar: true });
  const types = call.node.args.slice(1).map(call.typeOf);
  const formats = new Map<string, { readonly mismatch?: string; readonly letters: readonly string[] }>();
  return ([first, ...args], run) => {
    access(run, first as FatPointer, 1, 1, "read", site);
    const format = textAt(first as FatPointer);
    taintOutput(run, (first as FatPointer).history?.cause, site);
    const { mismatch, letters } = formats.get(format) ?? {
      mismatch: formatMismatch(format, types),
      letters: parseFormat(format).flatMap((piece) => (typeof piece === "string" ? [] : piece.letter)),
    };
    formats.set(format, { mismatch, letters });
    if (mismatch) {
      run.raise("printf-format", site, () => `in this printf, ${mismatch}`);
      taintOutput(run, { reason: "allowed" }, site);
      return 0;
    }
    const values = letters.map((letter, index) => printable(run, args[index], letter, site));
    run.stdout += formatPrintf(format, values);
    const valuesAt = (end: "low" | "high"): (Value | string)[] =>
      values.map((value, index) => (args[index] instanceof FatPointer ? value : endOf(args[index] as Numbers, end)));
    run.choices.writes?.noteText((end) => formatPrintf(format, valuesAt(end)));
    if (run.stdout.length > MAX_TEXT) throw unsupported(site, "a kernel that prints more than 16 MB");
    return 0;
  };
}
