// Runs a formula. At anything out of the ordinary it gives up, and it has then changed nothing.
import { MARK } from "../runtime/block.js";
import type { Frame } from "../runtime/frame.js";
import type { Run } from "../runtime/run.js";
import type { Cell, Numbers, Pointer } from "../runtime/values.js";
import { type Formula, LANE_BYTES, Op, WIDTH } from "./formula.js";

/** The engine folds the fields of a local literal into the code, but not those of an import. */
const OP = Object.freeze({ ...Op });
const LEAST = 2 ** -126;
const MOST = 2 ** 60;

/** It is no denormal, and a sum of such products does not overflow. Every int is ordinary. */
export function isOrdinary(x: number): boolean {
  const size = Math.abs(x);
  return size >= LEAST ? size <= MOST : x === 0;
}

export function evaluate(formula: Formula, frame: Frame): Numbers | undefined {
  const { run } = frame;
  if (!applies(formula, run) || !perform(formula, frame)) return undefined;
  const value = resultOf(formula);
  if (formula.target !== undefined) frame.registers[formula.target] = value;
  run.steps += formula.steps;
  return value;
}

function applies({ skips, steps }: Formula, run: Run): boolean {
  const { usual, met } = run.choices;
  return usual && (met.error || !skips.error) && (met.either || !skips.either) && run.steps + steps <= run.stepLimit;
}

function resultOf({ slots, result }: Formula): Numbers {
  if (result.length === 1) return slots[result[0]];
  if (result.length === 3) return [slots[result[0]], slots[result[1]], slots[result[2]]];
  if (result.length === 4) return [slots[result[0]], slots[result[1]], slots[result[2]], slots[result[3]]];
  return lanesIn(slots, result);
}

function lanesIn(slots: readonly number[], result: readonly number[]): number[] {
  return result.map((slot) => slots[slot]);
}

/** One loop with one switch, since a call for each operation would cost more than the operation. */
function perform(formula: Formula, frame: Frame): boolean {
  const { code, slots, blocks } = formula;
  const { registers } = frame;
  for (let at = 0; at < code.length; at += WIDTH) {
    const op: Op = code[at];
    const to = code[at + 1];
    const a = code[at + 2];
    const b = code[at + 3];
    if (op <= OP.Greatest) {
      const exact = onFloats(op, slots[a], slots[b], slots[code[at + 4]], slots[code[at + 5]]);
      if (!isOrdinary(exact)) return false;
      slots[to] = Math.fround(exact);
    } else if (op <= OP.Accumulate) {
      slots[to] = op === OP.Product ? slots[a] * slots[b] : slots[a] * slots[b] + slots[code[at + 4]];
    } else if (op <= OP.MultiplyInts) {
      const exact = toInt(op, slots[a], slots[b]);
      if (exact !== (exact | 0)) return false;
      slots[to] = exact | 0;
    } else if (op <= OP.Lane) {
      const cell = op === OP.Scalar ? registers[a] : (registers[a] as Cell[] | undefined)?.[b];
      if (typeof cell !== "number" || !isOrdinary(cell)) return false;
      slots[to] = cell;
    } else if (op <= OP.LoadInt) {
      const block = blocks[a];
      const offset = (slots[a] + b) | 0;
      const value = op === OP.LoadFloat ? block.view.getFloat32(offset, true) : block.view.getInt32(offset, true);
      if (!block.isKnown(offset, LANE_BYTES) || !isOrdinary(value)) return false;
      slots[to] = value;
    } else if (!(op <= OP.Part ? locate(formula, at, frame) : access(formula, at, frame.run))) {
      return false;
    }
  }
  return true;
}

function onFloats(op: Op, a: number, b: number, c: number, d: number): number {
  switch (op) {
    case OP.Add:
      return a + b;
    case OP.Multiply:
      return a * b;
    case OP.Minor:
      return a * b - c * d;
    case OP.Subtract:
      return a - b;
    case OP.Round:
      return a;
    case OP.Negate:
      return -a;
    case OP.Divide:
      return a / b;
    case OP.Root:
      return Math.sqrt(a);
    default:
      // Either of two zeros may be the greater.
      if (a === b && 1 / a !== 1 / b) return NaN;
      return op === OP.Least ? Math.min(a, b) : Math.max(a, b);
  }
}

function toInt(op: Op, a: number, b: number): number {
  switch (op) {
    case OP.Less:
      return a < b ? 1 : 0;
    case OP.AddInts:
      return a + b;
    case OP.AtMost:
      return a <= b ? 1 : 0;
    case OP.Equal:
      return a === b ? 1 : 0;
    case OP.Unequal:
      return a !== b ? 1 : 0;
    case OP.And:
      return a & b;
    case OP.Or:
      return a | b;
    case OP.Xor:
      return a ^ b;
    case OP.ShiftLeft:
      return a << b;
    case OP.ShiftRight:
      return a >> b;
    case OP.SubtractInts:
      return a - b;
    default:
      return a * b;
  }
}

/** An address is live and has no history, and a part lies wholly within its bounds. */
function locate({ code, slots, blocks }: Formula, at: number, frame: Frame): boolean {
  const op: Op = code[at];
  const to = code[at + 1];
  const a = code[at + 2];
  if (op <= OP.Variable) {
    const pointer = op === OP.Pointer ? (frame.registers[a] as Pointer | undefined) : frame.blocks[a]?.pointer;
    if (!pointer || pointer.history || pointer.life !== pointer.block.life) return false;
    blocks[to] = pointer.block;
    slots[to] = pointer.offset;
    slots[to + 1] = pointer.start;
    slots[to + 2] = pointer.end;
    return true;
  }
  const isPart = op === OP.Part;
  const size = code[at + 4];
  blocks[to] = blocks[a];
  slots[to] = slots[a] + (isPart ? code[at + 3] : slots[code[at + 3]] * size);
  slots[to + 1] = isPart ? slots[to] : slots[a + 1];
  slots[to + 2] = isPart ? slots[to] + size : slots[a + 2];
  return slots[to + 1] >= slots[a + 1] && slots[to + 2] <= slots[a + 2];
}

/** An access passes every check, and nothing needs to be noted of it. */
function access({ code, slots, blocks }: Formula, at: number, run: Run): boolean {
  const op: Op = code[at];
  const address = code[at + 2];
  const bytes = code[at + 3];
  const block = blocks[address];
  const offset = slots[address];
  if (op <= OP.Writable) {
    if (offset < slots[address + 1] || offset + bytes > slots[address + 2] || offset >= 2 ** 30) return false;
    if ((offset & (bytes - 1)) !== 0 || bytes > block.alignment || block.accesses || block.restrictions) return false;
    if (op === OP.Readable) return true;
    return block.space === "private" && !block.readOnly && !block.borrowed && run.item.watches.length === 0;
  }
  const lane = (offset + bytes) | 0;
  if (op === OP.StoreFloat) block.view.setFloat32(lane, slots[code[at + 4]], true);
  if (op === OP.StoreInt) block.view.setInt32(lane, slots[code[at + 4]], true);
  block.mark(lane, LANE_BYTES, op === OP.Unset ? MARK.unset : MARK.known);
  return true;
}
