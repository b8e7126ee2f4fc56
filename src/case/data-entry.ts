// Bytes as the data keys of a case file.
import { SCALARS, type ScalarName } from "../ir/types.js";
import { locatorFor } from "./locator.js";
import { type NumberText, pack, unpack } from "./numbers.js";

/** More values than this go to a file of their own. */
const MAX_VALUES = 256;

/** Stores an argument's bytes, and gives the name of their file. */
export type StoreData = (data: Uint8Array) => string;

export function exactValues(data: Uint8Array, element: ScalarName): NumberText[] | undefined {
  if (data.length > MAX_VALUES * SCALARS[element].bytes) return undefined;
  const values = unpack(data, element);
  const again = pack(values, element, () => locatorFor(""));
  return Buffer.compare(again, data) === 0 ? values : undefined;
}

export function dataEntry(
  data: Uint8Array,
  element: ScalarName,
  store: StoreData,
): { fill?: NumberText; values?: NumberText[]; file?: string } {
  const { bytes } = SCALARS[element];
  const isUniform = data.length > bytes && Buffer.compare(data.subarray(bytes), data.subarray(0, -bytes)) === 0;
  const fill = isUniform ? exactValues(data.subarray(0, bytes), element) : undefined;
  if (fill) return { fill: fill[0] };
  const values = exactValues(data, element);
  return values ? { values } : { file: store(data) };
}
