import { SCALARS, type ScalarName } from "../ir/types.js";
import { fileSize, pathFrom, readBytes } from "./files.js";
import { generate, rampSeries, randomSeries, repeat } from "./generate.js";
import type { Locator } from "./locator.js";
import { plural } from "./message-text.js";
import { readNpy } from "./npy.js";
import { type NumberText, pack, wholeFrom } from "./numbers.js";
import { DATA_KEYS, type DataEntry } from "./schema.js";

/** What an argument's data is made of. `count` is in elements of `lanes` lanes, where the entry gives it. */
export interface DataShape {
  readonly element: ScalarName;
  readonly lanes: number;
  /** The lanes that an element takes in memory: four for a 3-vector. */
  readonly stored: number;
  readonly count?: number;
}

export interface DataContext {
  readonly folder: string;
  readonly where: Locator;
  /** The seed of random data that names none. */
  readonly seed: number;
}

/** Something whose size is known before it is made, so that a case over the limit is refused at no cost. */
export interface Planned<Value> {
  readonly bytes: number;
  make(): Value | Promise<Value>;
}

/** The bytes of one element. A 3-vector may come with its fourth lane or without. */
export function packElement(values: readonly NumberText[], shape: DataShape, where: Locator): Uint8Array {
  if (values.length !== shape.lanes && values.length !== shape.stored) {
    throw where.error(`${plural(values.length, "value")} for ${plural(shape.lanes, "lane")}. Give one for each lane.`);
  }
  return pack(values.length < shape.stored ? [...values, 0] : values, shape.element, (index) => where.at(index));
}

function packValues(values: NonNullable<DataEntry["values"]>, shape: DataShape, where: Locator): Uint8Array {
  if (values.some(Array.isArray)) {
    const rows = values.map((row, index) => {
      if (Array.isArray(row) && shape.lanes > 1) return packElement(row, shape, where.at(index));
      return pack([row].flat(), shape.element, (lane) => where.at(index, lane));
    });
    return new Uint8Array(Buffer.concat(rows));
  }
  if (shape.lanes !== shape.stored && values.length % shape.stored !== 0) {
    throw where.error("a 3-vector takes the room of four lanes. List four values for each, or write [[x, y, z], ...].");
  }
  return pack(values.flat(), shape.element, (index) => where.at(index));
}

function checkLength(data: Uint8Array, shape: DataShape, where: Locator): Uint8Array {
  if (data.length === 0) throw where.error("there is no data. Give at least one element, or null for a null pointer.");
  const size = SCALARS[shape.element].bytes * shape.stored;
  if (shape.count !== undefined && data.length !== shape.count * size) {
    const wanted = `${plural(shape.count, "element")} of ${plural(size, "byte")}`;
    throw where.error(`there are ${data.length} bytes of data, for ${wanted}. Correct the size or the data.`);
  }
  return data;
}

function generated(entry: DataEntry, shape: DataShape, lanes: number, { where, seed }: DataContext): Uint8Array {
  const { element } = shape;
  const { random, ramp, fill = 0 } = entry;
  if (random) {
    const ownSeed = wholeFrom(random.seed ?? seed, 0, where.at("random", "seed"));
    return generate(element, lanes, randomSeries(random, ownSeed, element, where.at("random")));
  }
  if (ramp) return generate(element, lanes, rampSeries(ramp, lanes, element, where.at("ramp")));
  const at = where.at("fill");
  const pattern = Array.isArray(fill) ? packElement(fill, shape, at) : pack([fill], element, () => at);
  return repeat(pattern, lanes * SCALARS[element].bytes);
}

export async function planData(entry: DataEntry, shape: DataShape, context: DataContext): Promise<Planned<Uint8Array>> {
  const { where, folder } = context;
  const [first, second] = DATA_KEYS.filter((key) => entry[key] !== undefined);
  if (second) throw where.at(second).error(`"${first}" gives the data already. Remove one of the two.`);
  if (entry.file !== undefined) {
    const at = where.at("file");
    const path = pathFrom(folder, entry.file, at);
    if (/\.npz$/i.test(path)) throw at.error("a .npz file is an archive. Write the one array with numpy.save.");
    const decode = (file: Uint8Array) => (/\.npy$/i.test(path) ? readNpy(file, shape, at) : file);
    const make = async () => checkLength(decode(await readBytes(path, at)), shape, at);
    return { bytes: await fileSize(path, at), make };
  }
  if (entry.values) {
    const data = checkLength(packValues(entry.values, shape, where.at("values")), shape, where.at("values"));
    return { bytes: data.length, make: () => data };
  }
  if (shape.count === undefined) throw where.error('the size is missing. Add "count", "values" or "file".');
  const lanes = shape.count * shape.stored;
  return { bytes: lanes * SCALARS[shape.element].bytes, make: () => generated(entry, shape, lanes, context) };
}
