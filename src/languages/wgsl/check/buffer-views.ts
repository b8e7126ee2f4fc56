// The language extension `buffer_view`: buffers of bytes, which a shader views as other types.
import type { Call, Variable } from "../../../ir/tree.js";
import type { Pointer, Type } from "../../../ir/types.js";
import { typeName } from "../type-names.js";
import {
  concretise,
  HOLDS,
  holdsOf,
  isBuffer,
  isInteger,
  layoutOf,
  pointerTo,
  strideOf,
  type WgslArray,
} from "../types.js";
import { type Checker, CONST, type NodeInfo, OVERRIDE, type Phase, UNKNOWN_INFO, viewInfo } from "./checker.js";
import { applyOverload, noOverload } from "./constructors.js";
import { isUnknown } from "./values.js";
import { onlyTemplateType } from "./written-types.js";

/** `bufferView<T>(p, offset)` and `bufferArrayView<T>(p, offset, size)`. */
export function checkBufferView(c: Checker, node: Call, given: readonly NodeInfo[]): NodeInfo {
  const { callee: name } = node;
  const to = onlyTemplateType(c, node);
  if (to.kind === "unknown" || given.some(isUnknown)) return UNKNOWN_INFO;
  const hasSize = name === "bufferArrayView";
  const [buffer, ...integers] = given.map(({ type }) => type);
  if (integers.length !== (hasSize ? 2 : 1) || !integers.every(isInteger) || !pointsToBuffer(buffer))
    return noOverload(c, node, name, given);
  const holds = holdsOf(to) & ~HOLDS.array;
  if (holds !== HOLDS.runtimeArray && (hasSize || holds !== 0))
    return c.error(node, "type", `${name} cannot view a buffer as ${typeName(to)}`);
  const params = [buffer, ...integers.map(concretise)];
  const result = pointerTo(to, buffer.storage);
  const args = applyOverload(c, node, { name, params, result }, given);
  if (!args) return UNKNOWN_INFO;
  checkBounds(c, node, to, args);
  return viewInfo(result, args[0].view);
}

function pointsToBuffer(type: Type): type is Pointer {
  return type.kind === "pointer" && isBuffer(type.to);
}

function checkBounds(c: Checker, node: Call, to: Type, [buffer, offset, size]: readonly NodeInfo[]): void {
  const last = to.kind === "record" ? to.fields[to.fields.length - 1] : { type: to, offset: 0 };
  const stride = last.type.kind === "array" && last.type.unsized ? strideOf(last.type.of) : 0;
  const { alignment, bytes } = layoutOf(to);
  const least = stride ? last.offset + stride : bytes;
  const [start, length] = [Number(offset.value ?? 0), Number(size?.value ?? least)];
  if (start < 0 || start % alignment !== 0)
    c.badValue(node, offset.phase, `the offset must be a multiple of ${alignment} that is not negative, not ${start}`);
  else if (size && (length < least || (length - last.offset) % stride !== 0))
    c.badValue(node, size.phase, `${typeName(to)} cannot have a size of ${length} bytes`);
  else {
    const atCreation = (offset.phase === CONST ? start : 0) + (size?.phase === CONST ? length : least);
    needBytes(c, node, buffer, atCreation, CONST);
    if (start + length > atCreation) needBytes(c, node, buffer, start + length, OVERRIDE);
  }
}

/** The buffer that this points to must have so many bytes, and so must those that callers pass for it. */
function needBytes(c: Checker, node: Call, { type, view }: NodeInfo, bytes: number, phase: Phase): void {
  const { to } = type as Pointer;
  const size = layoutOf(to).bytes;
  if (bytes >= 2 ** 32 || (size > 0 && bytes > size))
    c.badValue(node, (to as WgslArray).override ? OVERRIDE : phase, `the view needs ${bytes} bytes of ${typeName(to)}`);
  if (view && phase === CONST) c.viewedBytes.set(view.root, Math.max(bytes, c.viewedBytes.get(view.root) ?? 0));
}

/** Whether the argument points to a buffer that may stand for the parameter's, which is no larger or has no size. */
export function passesAsBuffer(c: Checker, node: Call, arg: NodeInfo, param: Variable): boolean {
  const [from, to] = [arg.type, c.infoOf(param).type];
  if (!pointsToBuffer(from) || !pointsToBuffer(to) || from.storage !== to.storage) return false;
  needBytes(c, node, arg, c.viewedBytes.get(param) ?? 0, CONST);
  const [given, wanted] = [from.to, to.to] as WgslArray[];
  return wanted.unsized === true || (!given.override && !wanted.override && given.length >= wanted.length);
}
