// `bitcast`, and the built-ins that pack lanes into a word or unpack them.
import { isFloat, type Numeric, numeric, SCALARS, type ScalarName } from "../../../ir/types.js";
import { reinterpreted } from "../../../reference/bounds/inexact.js";
import { flushable, withEitherZero } from "../../../reference/bounds/zeros.js";
import { reinterpret } from "../../../reference/builtins/bits.js";
import { applyFloatMode } from "../../../reference/compile/floats.js";
import { type Cell, causeOf, laneOf, taint } from "../../../reference/runtime/values.js";
import type { Arithmetic, Vector } from "./arithmetic.js";
import type { VectorFormula } from "./formulas.js";

/** A float may be flushed, and only a finite one has a value. */
function asFloat(m: Arithmetic, cell: Cell): Cell {
  const value = applyFloatMode(m.run.choices, laneOf(cell) as number, m.type, []);
  const { operation } = m;
  return operation && typeof value !== "object" ? flushable(cell, operation) : taint(value, causeOf(cell));
}

function withAnySign(m: Arithmetic, cell: Cell): Cell {
  const { operation } = m;
  if (laneOf(cell) !== 0) return cell;
  if (operation)
    return withEitherZero(cell, { ...operation, floatMode: { ...operation.floatMode, unsignedZeros: true } });
  const zero = laneOf(cell) as number;
  return taint(m.run.choices.either(zero, -zero), causeOf(cell));
}

/** Between types of one size. */
function castLane(m: Arithmetic, given: Cell, from: ScalarName, to: ScalarName): Cell {
  if (from === to) return given;
  const cell = isFloat(numeric(from)) ? withAnySign(m.on(from), asFloat(m.on(from), given)) : given;
  const result = reinterpreted(cell, from, reinterpret(laneOf(cell), from, to, m.run.choices), to);
  return isFloat(numeric(to)) ? asFloat(m.on(to), result) : result;
}

function packed(m: Arithmetic, lanes: Vector): Cell {
  const [words, bits] = [m.on("uint"), 32 / lanes.length];
  return lanes.map((lane, index) => words.shiftLeft(words.and(lane, 2 ** bits - 1), index * bits)).reduce(words.or);
}

function unpacked(m: Arithmetic, word: Cell, count: number, type: "int" | "uint"): Vector {
  const bits = 32 / count;
  return Array.from({ length: count }, (_, index) => m.on(type).call("extractBits", word, index * bits, bits));
}

const packHalves = (m: Arithmetic, halves: Vector): Cell =>
  packed(
    m,
    halves.map((half) => castLane(m, half, "half", "ushort")),
  );
const unpackHalves = (m: Arithmetic, word: Cell): Vector =>
  unpacked(m, word, 2, "uint").map((bits) => castLane(m, bits, "ushort", "half"));

export function bitcast({ element: from }: Numeric, { element: to }: Numeric): VectorFormula {
  if (SCALARS[from].bytes === SCALARS[to].bytes) return (m, v) => v.map((lane) => castLane(m, lane, from, to));
  if (to === "half") return (m, v) => v.flatMap((lane) => unpackHalves(m, castLane(m, lane, from, "uint")));
  return (m, v) =>
    [v.slice(0, 2), v.slice(2)].flatMap((pair) =>
      pair.length > 0 ? castLane(m, packHalves(m, pair), "uint", to) : [],
    );
}

function packNormalized(least: number, limit: number): VectorFormula {
  return (m, v) => [
    packed(
      m,
      v.map((x) => m.call("quantized", m.call("clamp", x, least, 1), limit)),
    ),
  ];
}

function unpackNormalized(count: number, type: "int" | "uint", limit: number): VectorFormula {
  return (m, [word]) => unpacked(m, word, count, type).map((whole) => m.on("float").call("normalized", whole, limit));
}

function packClamped(least: number): VectorFormula {
  return (m, v) => [
    packed(
      m,
      v.map((x) => m.call("clamp", x, least, least + 255)),
    ),
  ];
}

function packedDot(type: "int" | "uint"): VectorFormula {
  return (m, [a], [b]) => [m.on(type).dot(unpacked(m, a, 4, type), unpacked(m, b, 4, type))];
}

export const PACKING: Readonly<Record<string, VectorFormula>> = {
  dot4I8Packed: packedDot("int"),
  dot4U8Packed: packedDot("uint"),
  pack2x16float: (m, v) => [
    packHalves(
      m,
      v.map((x) => m.call("quantizeToF16", x)),
    ),
  ],
  pack2x16snorm: packNormalized(-1, 32767),
  pack2x16unorm: packNormalized(0, 65535),
  pack4x8snorm: packNormalized(-1, 127),
  pack4x8unorm: packNormalized(0, 255),
  pack4xI8: (m, v) => [packed(m, v)],
  pack4xI8Clamp: packClamped(-128),
  pack4xU8: (m, v) => [packed(m, v)],
  pack4xU8Clamp: packClamped(0),
  unpack2x16float: (m, [word]) => unpackHalves(m, word),
  unpack2x16snorm: unpackNormalized(2, "int", 32767),
  unpack2x16unorm: unpackNormalized(2, "uint", 65535),
  unpack4x8snorm: unpackNormalized(4, "int", 127),
  unpack4x8unorm: unpackNormalized(4, "uint", 255),
  unpack4xI8: (m, [word]) => unpacked(m, word, 4, "int"),
  unpack4xU8: (m, [word]) => unpacked(m, word, 4, "uint"),
};
