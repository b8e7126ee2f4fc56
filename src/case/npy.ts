import { viewOf } from "../ir/lanes.js";
import { product } from "../ir/product.js";
import { SCALAR_NAMES, SCALARS, type ScalarName } from "../ir/types.js";
import type { Locator } from "./locator.js";

const MAGIC = "\x93NUMPY";

/** What the array is wanted as: `count` vectors, if that is known, each with room for `stored` lanes. */
interface Wanted {
  readonly element: ScalarName;
  readonly lanes: number;
  readonly stored: number;
  readonly count?: number;
}

const LETTERS = { signed: "i", unsigned: "u", float: "f" };
/** NumPy's kinds, such as `f4`, as the elements that they are made of. A complex number is two floats. */
const ELEMENTS = new Map<string, ScalarName>([
  ...SCALAR_NAMES.map((name) => [LETTERS[SCALARS[name].class] + SCALARS[name].bytes, name] as const),
  ["b1", "uchar"],
  ["c8", "float"],
  ["c16", "double"],
]);

function split(file: Uint8Array, where: Locator): { header: string; body: Uint8Array } {
  const text = (start: number, end: number) => Buffer.from(file.subarray(start, end)).toString("latin1");
  if (file.length < 12 || text(0, 6) !== MAGIC) throw where.error("this is no NumPy file. Write it with numpy.save.");
  const view = viewOf(file);
  const [start, length] = file[6] === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  // It is a Python literal, which other writers than NumPy may quote otherwise.
  const header = text(start, start + Math.min(length, 2 ** 16)).replaceAll('"', "'");
  return { header, body: file.slice(start + length) };
}

/** Fortran's order has the first index run fastest, and C's the last. */
function toRowMajor(body: Uint8Array, shape: readonly number[], itemBytes: number): Uint8Array {
  const result = new Uint8Array(body.length);
  for (let item = 0; item < body.length / itemBytes; item++) {
    let [rest, target] = [item, 0];
    for (const extent of shape) [rest, target] = [Math.floor(rest / extent), target * extent + (rest % extent)];
    result.set(body.subarray(item * itemBytes, (item + 1) * itemBytes), target * itemBytes);
  }
  return result;
}

function padRows(data: Uint8Array, rowBytes: number, storedBytes: number): Uint8Array {
  const rows = data.length / rowBytes;
  const padded = new Uint8Array(rows * storedBytes);
  for (let row = 0; row < rows; row++)
    padded.set(data.subarray(row * rowBytes, (row + 1) * rowBytes), row * storedBytes);
  return padded;
}

/** Whether a flat array lists 3-vectors without their fourth lanes. */
function isUnpadded(data: Uint8Array, { element, count }: Wanted, where: Locator): boolean {
  const { bytes } = SCALARS[element];
  const length = data.length / bytes;
  if (count !== undefined) return length === 3 * count;
  if (length % 3 !== 0 || length % 4 !== 0) return length % 3 === 0;
  if (data.every((byte, at) => byte === 0 || Math.floor(at / bytes) % 4 !== 3)) return false;
  throw where.error(
    `these ${length} values may be ${length / 3} ${element}3, or ${length / 4} with a fourth lane each. ` +
      'Add "count", or give the array the shape (N, 3) or (N, 4).',
  );
}

/** The last axes of the array are the lanes. `shape` counts elements. */
function asVectors(data: Uint8Array, shape: readonly number[], wanted: Wanted, where: Locator): Uint8Array {
  const { element, lanes, stored } = wanted;
  const { bytes } = SCALARS[element];
  const axes = shape.filter((extent) => extent !== 1);
  const isFlat = axes.length < 2;
  if (lanes < stored && (isFlat ? isUnpadded(data, wanted, where) : axes.at(-1) === lanes))
    return padRows(data, lanes * bytes, stored * bytes);
  const row = product(isFlat || product(axes) === stored ? axes : axes.slice(1));
  if (row % stored === 0 && (isFlat || lanes === stored || axes.at(-1) === stored)) return data;
  const cause = `an array of shape (${shape.join(", ")}) is no list of ${element}${lanes}`;
  throw where.error(`${cause}. Give it the shape (N, ${lanes}), or change the type.`);
}

/** The array in a `.npy` file, as a kernel reads it. `uchar` takes any array as raw bytes. */
export function readNpy(file: Uint8Array, wanted: Wanted, where: Locator): Uint8Array {
  const { header, body } = split(file, where);
  const shapeText = /'shape'\s*:\s*\(([\d\sL,]*)\)/.exec(header)?.[1];
  if (shapeText === undefined) throw where.error("the NumPy header is damaged. Write the file again with numpy.save.");
  const shape = (shapeText.match(/\d+/g) ?? []).map(Number);
  const items = product(shape);
  if (items === 0) return new Uint8Array();
  const [, byteOrder, kind = ""] = /'descr'\s*:\s*'([<>|=]?)(\w+)'/.exec(header) ?? [];
  const element = ELEMENTS.get(kind);
  const isRecord = /'descr'\s*:\s*\[/.test(header) && !/'(>|\|O)/.test(header);
  if (!element && !isRecord) {
    throw where.error("the NumPy array holds neither numbers nor little-endian structs. Convert it with astype.");
  }
  const fields = [...header.matchAll(/'[<|=]([a-z]\d+)'/g)].map(([, field]) => ELEMENTS.get(field));
  const [held, another] = new Set(element ? [element] : fields);
  const isAlike = held === wanted.element && !another;
  const takesAny = ["uchar", "bool"].includes(wanted.element) || (isRecord && (wanted.lanes === 1 || !held || another));
  if (!isAlike && !takesAny) {
    const remedy = "Convert it with astype, or change the type.";
    throw where.error(`the NumPy array holds ${held}, not ${wanted.element}. ${remedy}`);
  }
  const itemBytes = element ? Number(kind.slice(1)) : body.length / items;
  if (body.length < items * itemBytes || !Number.isInteger(itemBytes)) {
    throw where.error(`the NumPy file's ${body.length} bytes do not fit its shape (${shape}). Write it again.`);
  }
  // As numpy.load does, this reads the first of several arrays that were saved to one file.
  const stored = body.length === items * itemBytes ? body : body.slice(0, items * itemBytes);
  const { bytes } = SCALARS[element ?? wanted.element];
  if (byteOrder === ">") {
    for (let start = 0; start < stored.length; start += bytes) stored.subarray(start, start + bytes).reverse();
  }
  const data = /'fortran_order'\s*:\s*True/.test(header) ? toRowMajor(stored, shape, itemBytes) : stored;
  if (!isAlike || wanted.lanes === 1) return data;
  // The parts of a complex number, and the fields of a struct, are one more axis.
  return asVectors(data, itemBytes > bytes ? [...shape, itemBytes / bytes] : shape, wanted, where);
}
