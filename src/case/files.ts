import { readFileSync, statSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { decodeText } from "../text.js";
import { archived } from "./archive.js";
import { describeBytes, LIMITS } from "./limits.js";
import { type Locator, locatorFor } from "./locator.js";
import { quote } from "./message-text.js";

const CAUSES = new Map([
  ["ENOENT", "there is no such file or folder"],
  ["ENOTDIR", "there is no such file or folder"],
  ["EACCES", "permission is denied"],
]);

function unreadable(path: string, where: Locator): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw where.error(`cannot read ${path}: ${CAUSES.get(error.code ?? "") ?? error.message}. Check the path.`);
  };
}

/** A path that a user's file names, with either kind of slash. */
export function pathFrom(folder: string, written: string, where: Locator): string {
  if (/\p{Cc}/u.test(written)) {
    throw where.error(`in ${quote(written)}, a single backslash makes a control character. Write / or \\\\ in paths.`);
  }
  return resolve(folder, written.replaceAll("\\", "/"));
}

export async function fileSize(path: string, where: Locator): Promise<number> {
  const { file } = (await archived(path)) ?? {};
  if (file) return file.length;
  const status = await stat(path).catch(unreadable(path, where));
  if (!status.isFile()) throw where.error(`${path} is not a regular file. Name a file.`);
  return status.size;
}

export async function readBytes(path: string, where: Locator, limit: number = LIMITS.bufferBytes): Promise<Uint8Array> {
  const size = await fileSize(path, where);
  if (size > limit) {
    throw where.error(
      `${path} has ${describeBytes(size)}, over the limit of ${describeBytes(limit)}. Make it smaller.`,
    );
  }
  const { file } = (await archived(path)) ?? {};
  if (file) return file.slice();
  const bytes = await readFile(path).catch(unreadable(path, where));
  // A small Buffer is a view of a shared pool, which would travel with it to every worker.
  return bytes.byteLength === bytes.buffer.byteLength ? new Uint8Array(bytes.buffer) : new Uint8Array(bytes);
}

/** A user's text file, without the NULs that C programs leave at the end. */
export async function readText(path: string, where: Locator): Promise<string> {
  const text = decodeText(await readBytes(path, where, LIMITS.textBytes));
  let end = text.length;
  while (end > 0 && "\0\r\n".includes(text[end - 1])) end--;
  return text.slice(0, end) + text.slice(end).replaceAll("\0", "");
}

export async function listFolder(path: string): Promise<string[]> {
  const names = (await archived(path))?.names ?? (await readdir(path).catch(unreadable(path, locatorFor(""))));
  return names.sort(new Intl.Collator("en", { numeric: true }).compare);
}

export async function isFolder(path: string): Promise<boolean> {
  if ((await archived(path))?.names) return true;
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** For a header that may be missing. The driver reports it, if it needs the file. */
export function readIfFile(path: string): Buffer | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}
