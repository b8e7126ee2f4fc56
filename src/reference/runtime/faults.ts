// The errors that stop a run early, and helpers for their messages.
import type { Node, Place } from "../../ir/tree.js";
import type { Fault, FaultKind, ReferenceResult } from "../result.js";

/** A node that does something at run time. */
export interface Site {
  /** Positive, and small enough to keep for every word of a buffer. */
  readonly id: number;
  readonly node: Node;
  readonly at: Place;
  /** For an access: the type that it accesses, without sign. Absent if it may alias any. */
  readonly alias?: string;
  readonly volatile?: boolean;
  /** It computes on single values, so an unset operand is a use, not a lane that is only copied. */
  readonly scalar?: boolean;
  print(node: Node): string;
}

export class Faulted extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

/** A loop repeats its state, but reads memory that a work-item yet to run may change. */
export class BlockedLoop extends Faulted {}

export class Unchecked extends Error {
  constructor(
    readonly why: Extract<ReferenceResult, { status: "unchecked" }>["cause"],
    message: string,
  ) {
    super(message);
  }
}

export const HINTS: Readonly<Record<FaultKind, string>> = {
  uninitialized: "Give it a value on every path before this use. Local memory does not start as zero.",
  "out-of-bounds": "Check the index against the length, and the launch's size against the buffer's.",
  misaligned: "Align the address to the type's size, or use vloadn and vstoren, which need only the element's.",
  "null-pointer": "Test the pointer before this use, or pass a buffer for it.",
  "dangling-pointer": "Declare the variable in a scope that outlives the pointer.",
  "unrelated-pointers": "Only pointers into the same object can be ordered or subtracted. Compare indices instead.",
  "address-dependent": "Addresses differ between drivers and runs. Use an index, or a difference within one object.",
  "constant-write": "Write to a copy, declare the object without const or constant, or create the buffer writable.",
  "write-only-read": "Keep the value in a variable, or create the buffer for both reading and writing.",
  "image-bounds": "Check the coordinates against the image's size, or read through a sampler that clamps.",
  restrict: "Remove restrict, or pass memory that does not overlap.",
  aliasing:
    "Reinterpret a value with as_type or a union, not through a pointer to another type. " +
    "Give a copy, or an image that is written, memory of its own.",
  "data-race":
    "Within a work-group, put a barrier with this memory's fence flag between the two accesses. " +
    "Between groups, use atomics or separate launches.",
  "barrier-divergence": "Every work-item of a group must reach the same barrier, equally often, with the same flags.",
  "signed-overflow": "Compute in an unsigned or a wider type.",
  unsequenced: "Split the expression into two statements.",
  "missing-return": "Return a value on every path.",
  "printf-format": "Make the format fit the arguments, or cast them.",
  "division-by-zero": "Test the divisor first. The most negative integer divided by -1 has no value either.",
  "conversion-range": "Clamp the value first, or use a convert_type_sat function.",
  "builtin-domain": "Keep the arguments within the range for which the built-in is defined.",
  "endless-loop": "Make sure that each iteration changes something that the loop's exit depends on.",
};

const MAX_QUOTE = 60;

/** A variable or a name needs no `print`. */
export function quote(node: Node, print: Site["print"] = () => ""): string {
  const text = (node.kind === "Variable" || node.kind === "Name" ? node.name : print(node)).replace(/\s+/g, " ").trim();
  return `\`${text.length > MAX_QUOTE ? `${text.slice(0, MAX_QUOTE)}...` : text}\``;
}

export function quoteSite({ node, print }: Site): string {
  return quote(node, print);
}

export function where({ file, line }: Place): string {
  return `${file}:${line}`;
}

export function waiting(loop: Place, workItem: string): Unchecked {
  return new Unchecked("waits", `${where(loop)}: this loop waits for another ${workItem}, which may never get to run`);
}

export function unsupported(site: Site, what = quoteSite(site)): Unchecked {
  return new Unchecked("unsupported", `${where(site.at)}: the reference cannot run ${what}`);
}

/** V8's messages for a limit that a kernel can exceed. Any other RangeError is a defect of ours. */
const EXHAUSTED = /call stack size|size exceeded|allocation failed|Invalid (string length|typed array length: \d)/;

/** Whether the stack or the memory ran out. */
export function isExhaustion(error: unknown): error is Error {
  if (error instanceof RangeError) return EXHAUSTED.test(error.message);
  return error instanceof Error && "code" in error && error.code === "ERR_WORKER_OUT_OF_MEMORY";
}
