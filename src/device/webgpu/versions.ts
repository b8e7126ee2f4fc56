// Finds the version of a program or library, and keeps it for later commands.
import { createHash } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, readSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { userCacheFolder } from "../../user-folders.js";

const CHUNK_BYTES = 2 ** 22;
/** More than any version with the text before it. */
const OVERLAP_BYTES = 64;

/** A function that calls `probe` only if the file has changed since any command last did. */
export function cachedVersion(file: string, probe: () => string | undefined): () => string | undefined {
  let known: string | undefined;
  return () => {
    known ??= lookUp(file, probe);
    return known || undefined;
  };
}

function lookUp(file: string, probe: () => string | undefined): string {
  const { size, mtimeMs } = statSync(file);
  const key = createHash("sha256").update(`${file} ${size} ${mtimeMs}`).digest("hex").slice(0, 24);
  const entry = join(userCacheFolder(), "versions", key);
  try {
    return JSON.parse(readFileSync(entry, "utf8"));
  } catch {
    const version = probe() ?? "";
    try {
      mkdirSync(dirname(entry), { recursive: true });
      writeFileSync(entry, JSON.stringify(version));
    } catch {
      // With no cache, the next command probes again.
    }
    return version;
  }
}

/** The first version, such as 1.2.3, that follows `prefix` in a binary file. */
export function versionInFile(file: string, prefix: string): string | undefined {
  const descriptor = openSync(file, "r");
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES + OVERLAP_BYTES);
  try {
    for (let position = 0; ; position += CHUNK_BYTES) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, position));
      if (chunk.length === 0) return undefined;
      for (let at = chunk.indexOf(prefix); at >= 0 && at < CHUNK_BYTES; at = chunk.indexOf(prefix, at + 1)) {
        const version = /^\d+\.\d+\.\d+/.exec(chunk.toString("latin1", at + prefix.length, at + OVERLAP_BYTES));
        if (version) return version[0];
      }
    }
  } finally {
    closeSync(descriptor);
  }
}
