// clang's `__builtin_` functions.
import { type Lane, type Numeric, sizeOf } from "../../../ir/types.js";
import { targetOf } from "../../../reference/compile/pointers.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { wrapperOf } from "../../../reference/numerics/convert.js";
import { quoteSite, type Site, unsupported } from "../../../reference/runtime/faults.js";
import { access, aliasOf, copy, LaneAccess } from "../../../reference/runtime/memory.js";
import type { Run } from "../../../reference/runtime/run.js";
import { type Cell, causeOf, causeOfAll, type FatPointer, laneOf, taint } from "../../../reference/runtime/values.js";
import { pureFor } from "./pure-builtins.js";

/** Takes the binary digits of the first argument, highest first, and the second. Undefined where the result is. */
type OnDigits = (digits: string, count: number) => number | string | undefined;

const ones = (digits: string): number => digits.replaceAll("0", "").length;
const rotated = (digits: string, left: number): string => digits.slice(left) + digits.slice(0, left);

const ON_DIGITS = new Map<string, OnDigits>([
  ["clz", (digits) => (ones(digits) ? digits.indexOf("1") : undefined)],
  ["ctz", (digits) => (ones(digits) ? digits.length - 1 - digits.lastIndexOf("1") : undefined)],
  ["ffs", (digits) => (ones(digits) ? digits.length - digits.lastIndexOf("1") : 0)],
  ["popcount", ones],
  ["parity", (digits) => ones(digits) % 2],
  ["bitreverse", (digits) => [...digits].reverse().join("")],
  ["bswap", (digits) => digits.match(/.{8}/g)?.reverse().join("")],
  ["rotateleft", (digits, count) => rotated(digits, count)],
  ["rotateright", (digits, count) => rotated(digits, digits.length - count)],
]);

const EXACT = new Map<string, (a: bigint, b: bigint) => bigint>([
  ["add_overflow", (a, b) => a + b],
  ["sub_overflow", (a, b) => a - b],
  ["mul_overflow", (a, b) => a * b],
]);

export function compilerBuiltinFor(call: CallSite): Builtin | undefined {
  const [, name] = /^__builtin_(.*)/.exec(call.overload.name) ?? [];
  if (!name) return undefined;
  const site = call.site({ scalar: true });
  const onDigits = ON_DIGITS.get(name.replace(/(l|\d+)$/, ""));
  const exact = EXACT.get(name);
  if (onDigits) return bitOperation(call, site, onDigits);
  if (exact) return checkedArithmetic(call, site, exact);
  if (/^(expect|unpredictable|assume_aligned|prefetch)/.test(name)) return ([value]) => value;
  if (/^(inf|huge_val)/.test(name)) return () => Infinity;
  if (name.startsWith("mem")) return name === "memset" ? fill(site) : copyBytes(site, name === "memmove");
  if (name === "assume" || name === "unreachable") {
    // The compiler assumes that the condition holds, or that the call is never reached.
    return ([condition = 0], run) => {
      if (condition === 0) throw run.fatal("builtin-domain", site, `${quoteSite(site)} promises what is not so`);
      return undefined;
    };
  }
  if (name === "trap") {
    return () => {
      throw unsupported(site);
    };
  }
  const standard = name.startsWith("is") ? name : name.replace(/f$/, "");
  return pureFor({ ...call, overload: { ...call.overload, name: standard } });
}

function bitOperation({ overload: { params, result } }: CallSite, site: Site, operate: OnDigits): Builtin {
  const bits = 8 * sizeOf(params[0]);
  const wrap = wrapperOf((result as Numeric).element);
  return (args, run) => {
    const cells = args as Cell[];
    const [value, count = 0n] = cells.map((cell) => BigInt(laneOf(cell)));
    const answer = operate(value.toString(2).padStart(bits, "0"), Number(count % BigInt(bits)));
    const inherited = causeOfAll(cells);
    const lane = wrap(typeof answer === "string" ? BigInt(`0b${answer}`) : (answer ?? bits));
    if (inherited) return taint(lane, run.compute(inherited, site));
    if (answer !== undefined) return lane;
    return taint(lane, run.unspecified("builtin-domain", site, `${quoteSite(site)} has no defined value for 0`));
  };
}

function checkedArithmetic(call: CallSite, site: Site, operate: (a: bigint, b: bigint) => bigint): Builtin {
  const type = targetOf(call.overload.params[2]) as Numeric;
  const lanes = new LaneAccess(type.element);
  const wrap = wrapperOf(type.element);
  const store = call.site({ scalar: true, alias: aliasOf(type) });
  return (args, run) => {
    const [a, b, out] = args as [Cell, Cell, FatPointer];
    const exact = operate(BigInt(laneOf(a)), BigInt(laneOf(b)));
    const inherited = causeOfAll([a, b]);
    const cause = inherited && run.compute(inherited, site);
    const wrapped: Lane = wrap(BigInt.asIntN(8 * lanes.bytes, exact));
    access(run, out, lanes.bytes, lanes.bytes, "write", store);
    lanes.write(run, out, 0, taint(wrapped, cause), store);
    return taint(Number(BigInt(wrapped) !== exact), cause);
  };
}

function byteCount(run: Run, count: Cell, site: Site): number {
  const cause = causeOf(count);
  if (cause && run.consume(cause, site, "an address"))
    throw unsupported(site, `${quoteSite(site)}, whose length is not known`);
  return Number(laneOf(count));
}

function fill(site: Site): Builtin {
  const bytes = new LaneAccess("uchar");
  return (args, run) => {
    const [to, value, count] = args as [FatPointer, Cell, Cell];
    const size = byteCount(run, count, site);
    const byte = taint(Number(laneOf(value)) & 0xff, causeOf(value));
    access(run, to.widened(), size, 1, "write", site);
    for (let at = 0; at < size; at++) bytes.write(run, to, at, byte, site);
    return to;
  };
}

function copyBytes(site: Site, mayOverlap: boolean): Builtin {
  return (args, run) => {
    const [to, from, count] = args as [FatPointer, FatPointer, Cell];
    const size = byteCount(run, count, site);
    access(run, from.widened(), size, 1, "read", site);
    access(run, to.widened(), size, 1, "write", site);
    const distance = from.block === to.block ? Math.abs(from.offset - to.offset) : 0;
    if (distance === 0 || distance >= size) {
      copy(run, from, to, size, site);
      return to;
    }
    if (!mayOverlap) run.raise("aliasing", site, () => `${quoteSite(site)} copies bytes onto some that they overlap`);
    const { pointer } = run.allocate({ name: "a temporary object", space: "private", size, alignment: 1 });
    copy(run, from, pointer, size, site);
    copy(run, pointer, to, size, site);
    return to;
  };
}
