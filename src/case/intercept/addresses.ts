// A dump of the Intercept Layer has each argument's bytes, but not where they lay. This refuses a launch that needs that.
import type { Analysis } from "../../ir/analysis.js";
import type { Expression } from "../../ir/tree.js";
import { sizeOf, someWithin, type Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import type { Argument } from "../case.js";
import { type Dump, USE_CAPTURE } from "./dump.js";

/** Every device demands at least this of a sub-buffer's origin. */
const ORIGIN_ALIGNMENT = 64;
/** Data that repeats within so many bytes, such as a fill, matches anywhere. */
const PATTERN_BYTES = 16;
const MOST_MATCHES = 64;

function hasPointerAt(data: Uint8Array, at: number, type: Type): boolean {
  if (type.kind === "pointer") return data.subarray(at, at + type.bytes).some(Boolean);
  if (type.kind === "array") return hasPointerIn(data.subarray(at, at + sizeOf(type)), type.of);
  // The bytes of a union may as well be those of another member.
  const fields = type.kind === "record" && type.keyword === "struct" ? type.fields : [];
  return fields.some((field) => hasPointerAt(data, at + field.offset, field.type));
}

/** Whether an array of this type holds a pointer that is not null. */
function hasPointerIn(data: Uint8Array, element: Type): boolean {
  const size = sizeOf(element);
  if (size === 0 || !someWithin(element, ({ kind }) => kind === "pointer")) return false;
  for (let at = 0; at < data.length; at += size) if (hasPointerAt(data, at, element)) return true;
  return false;
}

export function refuseStoredPointers(dump: Dump, args: readonly Argument[], types: readonly Type[]): void {
  const index = types.findIndex((type, at) => {
    const argument = args[at];
    return "data" in argument && hasPointerIn(argument.data, type.kind === "pointer" ? type.to : type);
  });
  if (index < 0) return;
  const cause = `argument ${index} holds pointers, which mean nothing outside the application`;
  throw dump.where().error(`${cause}. Write a case that passes their memory as arguments.`);
}

/** Where in `outer` the bytes of `inner` start, if the two agree from there on as if they were one memory. */
function originWithin(outer: Uint8Array, inner: Uint8Array): number | undefined {
  const last = inner.length - 2 * PATTERN_BYTES;
  let start = 0;
  while (start <= last && inner[start] === inner[start + PATTERN_BYTES]) start++;
  if (start > last) return undefined;
  const searched = Buffer.from(outer.buffer, outer.byteOffset, outer.length);
  const sample = inner.subarray(start, start + 2 * PATTERN_BYTES);
  let found = searched.indexOf(sample, start);
  for (let matches = 0; found >= 0 && matches < MOST_MATCHES; matches++) {
    const origin = found - start;
    if (origin % ORIGIN_ALIGNMENT === 0 && agreeFrom(origin, outer, inner)) return origin;
    found = searched.indexOf(sample, found + 1);
  }
  return undefined;
}

function agreeFrom(origin: number, outer: Uint8Array, inner: Uint8Array): boolean {
  const shared = outer.subarray(origin, origin + inner.length);
  return Buffer.compare(shared, inner.subarray(0, shared.length)) === 0;
}

/** Whether the program compares or subtracts pointers to buffers, or makes an integer of one. */
function observesAddresses(analysis: Analysis): boolean {
  const isAddress = (node: Expression) => {
    const type = analysis.typeOf(node);
    const isNull = node.kind === "Cast" && node.operand.kind === "Number";
    return type.kind === "pointer" && !isNull && type.storage.space !== "private" && type.storage.space !== "local";
  };
  return nodesOf(analysis.program).some((node) => {
    if (node.kind === "Cast") return isAddress(node.operand) && analysis.typeOf(node).kind === "numeric";
    return node.kind === "Binary" && /^[-<>=!]/.test(node.operator) && isAddress(node.left) && isAddress(node.right);
  });
}

/**
 * Sub-buffers are recorded as unrelated buffers, and only their data shows that they overlap. As separate buffers they
 * give the same result, unless the launch changes the shared bytes or looks at addresses.
 */
export function refuseOverlap(dump: Dump, args: readonly Argument[], analysis?: Analysis): void {
  const buffers = dump.contents.flatMap((contents) => {
    const argument = args.at(contents.index);
    return argument?.kind === "buffer" && !argument.svm ? [{ ...contents, data: argument.data }] : [];
  });
  for (const outer of buffers) {
    for (const inner of buffers.filter((other) => other !== outer)) {
      const origin = originWithin(outer.data, inner.data);
      // Two that are equal in whole are far more often copies.
      if (origin === undefined || (origin === 0 && outer.bytes <= inner.bytes)) continue;
      const [outerAfter = outer.data, innerAfter = inner.data] = [dump.after(outer), dump.after(inner)];
      if (!agreeFrom(origin, outerAfter, innerAfter)) continue;
      const isWritten = !agreeFrom(origin, outer.data, innerAfter);
      if (!isWritten && analysis && !observesAddresses(analysis)) continue;
      const cause =
        `argument ${inner.index} has the data of argument ${outer.index} from byte ${origin} on, so they seem to be ` +
        "overlapping sub-buffers. The Intercept Layer does not record that, and the result may depend on it";
      throw dump.where().error(`${cause}. ${USE_CAPTURE}`);
    }
  }
}
