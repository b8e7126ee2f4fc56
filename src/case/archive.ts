// A ZIP archive as a folder, so that `cases.zip/001-main` names a case in the recorder's download.
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { InputError } from "../errors.js";
import { describeBytes, LIMITS } from "./limits.js";

/** A file's bytes, a folder's names, or nothing at that path. */
export interface Archived {
  readonly file?: Uint8Array;
  readonly names?: string[];
}

let latest: { readonly key: string; readonly files: Promise<Map<string, Uint8Array>> } | undefined;

async function unzip(path: string): Promise<Map<string, Uint8Array>> {
  const { unzipSync } = await import("fflate");
  let bytes = 0;
  const filter = ({ originalSize }: { originalSize: number }) => {
    bytes += originalSize;
    if (bytes > LIMITS.bufferBytes) throw new Error(`it holds over ${describeBytes(LIMITS.bufferBytes)}`);
    return true;
  };
  try {
    return new Map(Object.entries(unzipSync(new Uint8Array(await readFile(path)), { filter })));
  } catch (cause) {
    throw new InputError(`${path}: cannot read this archive: ${(cause as Error).message}. Unpack it, or get it again.`);
  }
}

/** Undefined unless the path is an archive or leads into one. */
export async function archived(path: string): Promise<Archived | undefined> {
  const [, archive, inner = ""] = /^(.*\.zip)(?:[\\/](.*))?$/is.exec(resolve(path)) ?? [];
  const status = archive ? await stat(archive).catch(() => undefined) : undefined;
  if (!status?.isFile()) return undefined;
  const key = `${status.mtimeMs} ${status.size} ${archive}`;
  if (latest?.key !== key) latest = { key, files: unzip(archive) };
  const files = await latest.files;
  const name = inner.replaceAll("\\", "/");
  const prefix = name && `${name}/`;
  const below = [...files.keys()].filter((one) => one.startsWith(prefix));
  const names = new Set(below.map((one) => one.slice(prefix.length).split("/")[0]).filter(Boolean));
  return below.length > 0 || !name ? { names: [...names] } : { file: files.get(name) };
}
