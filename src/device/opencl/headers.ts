import { createHash } from "node:crypto";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import type { Launch } from "../../case/case.js";
import { readIfFile } from "../../case/files.js";
import { decodeText } from "../../text.js";
import { isWine } from "../windows/wine.js";
import { includePaths, mapIncludeOptions } from "./include-options.js";

/** Also matches in comments and in branches that are not taken, which only brings a file too many. */
export const INCLUDE = /(#[ \t]*include[ \t]*["<])([^">\r\n]+)(?=[">])/g;

/**
 * Whether the compiler needs absolute paths to copies of the headers. Apple's is a service that may not read Documents or
 * Desktop. Under Wine it is a Linux library.
 */
export function isCompilerElsewhere(): boolean {
  return process.platform === "darwin" || isWine();
}

export function needsHeaders({ source, options }: Launch): boolean {
  return /#\s*include/.test(source) || options.includes("-include");
}

/** The launch with the text of all that it includes, for a driver that cannot see the user's folder. */
export function withHeaders(launch: Launch): Launch {
  return needsHeaders(launch) ? new HeaderCollector(launch).collect() : { ...launch, headers: undefined };
}

/** For a driver on this machine. It builds from the user's own files, unless they are in a form that it cannot read. */
export function withReadableHeaders(launch: Launch): Launch {
  if (!needsHeaders(launch)) return { ...launch, headers: undefined };
  const collector = new HeaderCollector(launch);
  const copy = collector.collect();
  return collector.needsCopy || isCompilerElsewhere() ? copy : { ...launch, headers: undefined };
}

/** A digest of all that the compiler reads, wherever the files are. */
export function programKey(launch: Launch): string {
  const { source, file, options, headers = [] } = withHeaders(launch);
  return createHash("sha256")
    .update(JSON.stringify([source, file, options, [...headers]]))
    .digest("base64");
}

class HeaderCollector {
  readonly #folder: string;
  readonly #searchPath: string[];
  readonly #headers = new Map<string, string>();
  needsCopy = false;

  constructor(private readonly launch: Launch) {
    this.#folder = launch.folder ?? resolve();
    const folders = includePaths(launch.options, "-I").map((path) => resolve(this.#folder, path));
    this.#searchPath = [dirname(resolve(this.#folder, launch.file)), ...folders, this.#folder];
  }

  collect(): Launch {
    const { file, headers, options, source } = this.launch;
    const main = resolve(this.#folder, file);
    const rewritten = this.#follow(source, main);
    for (const name of [...(headers?.keys() ?? []), ...includePaths(options, "-include")]) {
      if (resolve(this.#folder, name) !== main) this.#find(name, this.#folder);
    }
    return {
      ...this.launch,
      source: rewritten,
      file: this.#nameOf(main),
      folder: this.#folder,
      options: mapIncludeOptions(options, (path) => (isAbsolute(path) ? this.#nameOf(path) : path)),
      headers: this.#headers,
    };
  }

  /** Gathers what the text includes, and gives it back with names that work on any system and in any folder. */
  #follow(text: string, path: string): string {
    return text.replace(INCLUDE, (_, directive: string, written: string) => {
      const name = written.replace(/\\+/g, "/");
      if (name !== written) this.needsCopy = true;
      this.#find(name, dirname(path));
      return directive + (isAbsolute(name) ? this.#nameOf(name, dirname(path)) : name);
    });
  }

  /** Takes every file that the name could mean, and leaves the choice to the driver. */
  #find(included: string, near: string): void {
    for (const path of [near, ...this.#searchPath].map((folder) => resolve(folder, included))) {
      const name = this.#nameOf(path);
      const text = this.#headers.has(name) ? undefined : this.#read(path);
      if (text === undefined) continue;
      // Entered before it is followed, since headers may include each other.
      this.#headers.set(name, text);
      this.#headers.set(name, this.#follow(text.replace(/\0+$/, ""), path));
    }
  }

  #read(path: string): string | undefined {
    const bytes = this.launch.folder === undefined ? undefined : readIfFile(path);
    const text = this.launch.headers?.get(this.#nameOf(path)) ?? (bytes && decodeText(bytes));
    // A NUL means UTF-16, or a file that was saved with its terminator.
    if (text !== undefined && (!bytes || bytes.includes(0) || text !== decodeText(bytes))) this.needsCopy = true;
    return text;
  }

  #nameOf(path: string, from = this.#folder): string {
    return relative(from, path).replaceAll("\\", "/") || ".";
  }
}
