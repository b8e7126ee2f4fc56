// The integer built-ins (section 6.15.3).

import type { Lane } from "../../../../ir/types.js";
import { clamp, countOnes, greatest, least, trailingZeros } from "../../../../reference/builtins/integers.js";
import {
  type Binding,
  type LaneFunction,
  lanewise,
  type Makers,
  makersOf,
  outsideDomain,
} from "../../../../reference/builtins/lanewise.js";
import { INTEGERS, saturatorOf, wrapperOf } from "../../../../reference/numerics/convert.js";

/** Gives the mathematical result, which is then wrapped or saturated. */
interface IntegerFunction {
  /** For types of up to 32 bits. */
  readonly narrow: (x: number, y: number, z: number, bits: number) => Lane;
  /** For `long` and `ulong`. */
  readonly wide: (x: bigint, y: bigint, z: bigint) => Lane;
  readonly saturates?: true;
  /** The rule that these arguments break, if any. */
  readonly breaks?: (x: Lane, y: Lane, z: Lane, signed: boolean) => string | undefined;
}

const TWO_TO_32 = 0x100000000;

function highHalf(x: number, y: number, bits: number): number {
  // A double's product of 32-bit values is off by far less than the 2^31 that rounding removes.
  return bits === 32 ? Math.round((x * y - (Math.imul(x, y) >>> 0)) / TWO_TO_32) : Math.floor((x * y) / (1 << bits));
}

function unsigned(x: number, bits: number): number {
  return (x << (32 - bits)) >>> (32 - bits);
}

const low = (x: bigint): number => Number(BigInt.asUintN(32, x));
const high = (x: bigint): number => low(x >> 32n);
function rotateNarrow(x: number, count: number, _: number, bits: number): number {
  const by = count & (bits - 1);
  return (x << by) | (unsigned(x, bits) >>> (bits - by));
}

function beyond24Bits(x: Lane, y: Lane, _: Lane, signed: boolean): string | undefined {
  const from = signed ? -0x800000 : 0;
  const below = from + 0x1000000;
  return x < from || x >= below || y < from || y >= below ? "a factor does not fit in 24 bits" : undefined;
}

const FUNCTIONS: Readonly<Record<string, IntegerFunction>> = {
  abs: { narrow: (x) => Math.abs(x), wide: (x) => (x < 0n ? -x : x) },
  abs_diff: { narrow: (x, y) => Math.abs(x - y), wide: (x, y) => (x < y ? y - x : x - y) },
  add_sat: { narrow: (x, y) => x + y, wide: (x, y) => x + y, saturates: true },
  sub_sat: { narrow: (x, y) => x - y, wide: (x, y) => x - y, saturates: true },
  mad_sat: { narrow: (x, y, z) => x * y + z, wide: (x, y, z) => x * y + z, saturates: true },
  hadd: { narrow: (x, y) => Math.floor((x + y) / 2), wide: (x, y) => (x + y) >> 1n },
  rhadd: { narrow: (x, y) => Math.floor((x + y + 1) / 2), wide: (x, y) => (x + y + 1n) >> 1n },
  min: { narrow: least, wide: least },
  max: { narrow: greatest, wide: greatest },
  clamp: { narrow: clamp, wide: clamp, breaks: (_, min, max) => (min > max ? "the bounds are reversed" : undefined) },
  clz: {
    narrow: (x, _y, _z, bits) => Math.clz32(unsigned(x, bits)) - (32 - bits),
    wide: (x) => (high(x) === 0 ? 32 + Math.clz32(low(x)) : Math.clz32(high(x))),
  },
  ctz: {
    narrow: (x, _y, _z, bits) => trailingZeros(x, bits),
    wide: (x) => (low(x) === 0 ? 32 + trailingZeros(high(x), 32) : trailingZeros(low(x), 32)),
  },
  popcount: {
    narrow: (x, _y, _z, bits) => countOnes(unsigned(x, bits)),
    wide: (x) => countOnes(low(x)) + countOnes(high(x)),
  },
  mul_hi: { narrow: (x, y, _, bits) => highHalf(x, y, bits), wide: (x, y) => (x * y) >> 64n },
  mad_hi: { narrow: (x, y, z, bits) => highHalf(x, y, bits) + z, wide: (x, y, z) => ((x * y) >> 64n) + z },
  rotate: { narrow: rotateNarrow, wide: (x, y) => (x << (y & 63n)) | (BigInt.asUintN(64, x) >> (64n - (y & 63n))) },
  mul24: { narrow: (x, y) => Math.imul(x, y), wide: (x, y) => x * y, breaks: beyond24Bits },
  mad24: { narrow: (x, y, z) => Math.imul(x, y) + z, wide: (x, y, z) => x * y + z, breaks: beyond24Bits },
};

function laneFunction({ name, type, params, result }: Binding, entry: IntegerFunction): LaneFunction<Lane> {
  const { bits, signed } = INTEGERS[type];
  const { breaks } = entry;
  const compute = (bits === 64 ? entry.wide : entry.narrow) as (x: Lane, y: Lane, z: Lane, bits: number) => Lane;
  const finish = (entry.saturates ? saturatorOf : wrapperOf)(result.element);
  return (x, y, z, context) => {
    const rule = breaks?.(x, y, z, signed);
    if (rule) outsideDomain(context, name, [x, y, z].slice(0, params.length), rule);
    return finish(compute(x, y, z, bits));
  };
}

function upsample({ type }: Binding): LaneFunction<number> {
  const { bits } = INTEGERS[type];
  return bits === 32 ? (hi, lo) => (BigInt(hi) << 32n) | BigInt(lo) : (hi, lo) => hi * (1 << bits) + lo;
}

export const INTEGER_BUILTINS: Makers = {
  ...makersOf(FUNCTIONS, (binding, entry) => lanewise(binding, laneFunction(binding, entry))),
  upsample: (binding) => lanewise(binding, upsample(binding)),
};
