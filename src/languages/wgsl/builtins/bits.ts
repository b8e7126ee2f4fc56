import { countOnes, trailingZeros } from "../../../reference/builtins/integers.js";

/** The built-in functions on the bits of one integer. An `i32` comes with its sign, and the caller wraps the result. */
export const BIT_FUNCTIONS = {
  countLeadingZeros: Math.clz32,
  countOneBits: countOnes,
  countTrailingZeros: (x) => trailingZeros(x, 32),
  firstLeadingBit: (x) => 31 - Math.clz32(x < 0 ? ~x : x),
  firstTrailingBit: (x) => 31 - Math.clz32(x & -x),
  reverseBits(x) {
    let reversed = 0;
    for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((x >>> bit) & 1);
    return reversed;
  },
} satisfies Record<string, (x: number) => number>;
