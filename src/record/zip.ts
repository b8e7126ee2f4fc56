// A ZIP archive without compression, since the recorder can import no library.
import type { Files } from "./snapshot.js";

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});
const VERSION = 20;
const UTF8_NAMES = 0x800;
const JANUARY_1980 = 0x21;

function crc32(data: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < data.length; at++) crc = CRC_TABLE[(crc ^ data[at]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}

const short = (...values: number[]) => values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]);
const long = (...values: number[]) => values.flatMap((value) => short(value, value >>> 16));

export function zip(files: Files): Blob {
  const parts: Uint8Array[] = [];
  const directory: number[] = [];
  let offset = 0;
  for (const [path, content] of files) {
    const [name, data] = [path, content].map((one) => (typeof one === "string" ? new TextEncoder().encode(one) : one));
    const common = [
      ...short(VERSION, UTF8_NAMES, 0, 0, JANUARY_1980),
      ...long(crc32(data), data.length, data.length),
      ...short(name.length, 0),
    ];
    const header = Uint8Array.from([...long(0x04034b50), ...common, ...name]);
    directory.push(...long(0x02014b50), ...short(VERSION), ...common, ...short(0, 0, 0), ...long(0, offset), ...name);
    parts.push(header, data);
    offset += header.length + data.length;
  }
  const end = [...long(0x06054b50), ...short(0, 0, files.size, files.size), ...long(directory.length, offset), 0, 0];
  return new Blob([...parts, Uint8Array.from([...directory, ...end])] as Uint8Array<ArrayBuffer>[]);
}
