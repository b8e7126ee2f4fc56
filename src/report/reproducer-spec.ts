// What a stand-alone reproducer must know, whichever language it is written in.
import { isDeepStrictEqual } from "node:util";
import type { Launch } from "../case/case.js";
import { type LanePlace, lanesOf } from "../case/layout.js";
import { locatorFor } from "../case/locator.js";
import { type NumberText, pack, unpack } from "../case/numbers.js";
import type { DeviceInfo, Outcome } from "../device/device.js";
import { numeric, SCALARS, type ScalarName, sizeOf, type Type } from "../ir/types.js";
import { printedLines } from "../oracle/compare-printf-text.js";
import type { Difference, Expectation } from "../oracle/comparison-types.js";
import { allowanceAt, SIGNIFICANT_DIFFERENCE } from "../oracle/value-tolerance.js";
import type { Symptom } from "../oracle/verdict-types.js";

export interface ReproducerSpec {
  readonly title: string;
  /** Self-contained, with the wrong side's options. */
  readonly launch: Launch;
  /** One for each argument. */
  readonly parameters: readonly KernelParameter[];
  /** The same for each earlier launch. */
  readonly earlierParameters?: readonly (readonly KernelParameter[])[];
  /** The wrong side's name. */
  readonly side: string;
  readonly device?: Pick<DeviceInfo, "platform" | "device">;
  readonly env: Readonly<Record<string, string>>;
  readonly symptom: Symptom;
  /** The first few wrong values that the wrong side gave. */
  readonly differences: readonly Difference[];
  /** After so many seconds, a run counts as hung. */
  readonly hangSeconds: number;
  readonly checks: readonly BufferCheck[];
  readonly printed?: PrintfCheck;
  readonly signedZeros: boolean;
}

export interface KernelParameter {
  readonly name: string;
  /** Of the value, or of one element of the memory. */
  readonly type?: Type;
  /** The type of a shader's variable, as WGSL writes it. */
  readonly declared?: string;
}

/** A buffer or an image to compare. */
export interface BufferCheck {
  readonly argument: number;
  readonly expected: Uint8Array;
  /** What the wrong side left in it. */
  readonly actual?: Uint8Array;
  readonly stride: number;
  readonly lanes: readonly LanePlace[];
  /** How far each scalar may be off, element by element; infinite if it is not compared. Absent if none may be. */
  readonly allowance?: Float64Array;
}

export interface PrintfCheck {
  readonly text: string;
  readonly sharesLines: boolean;
  /** For numbers with a point, relative or absolute. */
  readonly tolerance: number;
}

/** Each earlier launch as a reproducer of its own, which compares nothing. */
export function earlierSpecsOf(spec: ReproducerSpec): ReproducerSpec[] {
  const { source, file, options, earlier = [] } = spec.launch;
  return earlier.map((one, index) => ({
    ...spec,
    launch: { source, file, options, ...one },
    parameters: spec.earlierParameters?.[index] ?? [],
    checks: [],
    printed: undefined,
  }));
}

/** Text that a correct driver may change is compared only if the bug is in it. */
export function printfCheckOf(expectation: Expectation, symptom: Symptom): PrintfCheck | undefined {
  const { stdout, text, alternatives, tolerance } = expectation;
  const isDeterministic = alternatives.every((other) =>
    isDeepStrictEqual(printedLines(other.stdout), printedLines(stdout)),
  );
  if (symptom.kind !== "wrong-printf" && (text === "free" || stdout === "" || !isDeterministic)) return undefined;
  return {
    text: stdout,
    sharesLines: text === "pieces",
    tolerance: Math.max(tolerance, isDeterministic ? 0 : SIGNIFICANT_DIFFERENCE),
  };
}

/** The memory that the kernel or the wrong side changes. */
export function checksOf(launch: Launch, expectation: Expectation, outcome: Outcome): BufferCheck[] {
  return expectation.layouts.flatMap(({ argument, type }, index) => {
    const input = launch.args[argument];
    const expected = expectation.buffers[index];
    const actual = outcome.status === "ok" ? outcome.buffers[index] : undefined;
    const isInput = (data: Uint8Array) => "data" in input && Buffer.compare(input.data, data) === 0;
    if (isInput(expected) && isInput(actual ?? expected)) return [];
    const element = sizeOf(type) > 0 ? type : numeric("uchar");
    const check = { argument, expected, actual, stride: sizeOf(element), lanes: lanesOf(element) };
    if (check.lanes.length === 0) return [];
    const allowance = new Float64Array(Math.ceil(expected.length / check.stride) * check.lanes.length);
    forEachScalar(check, (at, byte, scalar) => {
      allowance[at] = allowanceAt(expectation, index, byte, scalar);
    });
    return [{ ...check, allowance: allowance.some((error) => error !== 0) ? allowance : undefined }];
  });
}

/** Visits the scalars in the order of `allowance`. */
export function forEachScalar(check: BufferCheck, visit: (at: number, byte: number, scalar: ScalarName) => void): void {
  let at = 0;
  for (let start = 0; start < check.expected.length; start += check.stride) {
    for (const { offset, element } of check.lanes) {
      if (start + offset + SCALARS[element].bytes <= check.expected.length) visit(at, start + offset, element);
      at++;
    }
  }
}

/** Readable numbers that give back every bit: in the type's own scalar if it has only one, and else in hexadecimal. */
export function numbersOf(data: Uint8Array, type: Type | undefined): { element: ScalarName; values: NumberText[] } {
  const elements = new Set(type ? lanesOf(type).map((lane) => lane.element) : []);
  const [element] = elements;
  if (elements.size === 1 && element !== "half" && element !== "bool" && data.length % SCALARS[element].bytes === 0) {
    const values = unpack(data, element);
    const again = pack(values, element, () => locatorFor(""));
    if (Buffer.compare(again, data) === 0) return { element, values };
  }
  const widest = element === "half" ? "ushort" : "uint";
  const bits = data.length % SCALARS[widest].bytes === 0 ? widest : "uchar";
  return { element: bits, values: unpack(data, bits).map((value) => value && `0x${Number(value).toString(16)}`) };
}

export function repeatsOneValue(data: Uint8Array, element: ScalarName): boolean {
  const { bytes } = SCALARS[element];
  return data.length > bytes && Buffer.compare(data.subarray(bytes), data.subarray(0, -bytes)) === 0;
}
