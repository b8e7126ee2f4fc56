// Copies of the headers that a build reads, taken while the application waits, since it may delete them afterwards.

import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { preprocessorOptions } from "../case/build-options.js";
import { readIfFile } from "../case/files.js";
import { mapIncludePaths, pathWithin, withSearchFolder } from "../case/options.js";
import { pathForDriver } from "../device/windows/wine.js";
import { InputError } from "../errors.js";
import { languageOf } from "../languages/registry.js";

/** The name that the source has in a captured case. */
export const SOURCE_FILE = "kernel.cl";
export const language = languageOf(SOURCE_FILE);

/** A program that needs nothing outside its own folder. `headers` are by their paths in that folder. */
export interface SourceUnit {
  readonly source: string;
  readonly options: string;
  readonly headers: ReadonlyMap<string, Uint8Array>;
}

export interface Build {
  readonly source: string;
  readonly options: string;
  /** The application's working folder. */
  readonly folder: string;
  /** The headers given to clCompileProgram, by name. */
  readonly embedded: ReadonlyMap<string, string>;
}

const HEADER_FOLDER = "include";
const INCLUDE = /(?<=^[^\S\n]*#[ \t]*include[ \t]*["<])[^">\n]+|(?<=__has_include[ \t]*\([ \t]*["<])[^">\n]+/gm;
const INCLUDE_BY_MACRO = /#[ \t]*include[ \t]+\w/;

/** Latin-1 keeps every byte as it is. */
const asText = (bytes: Uint8Array) => Buffer.from(bytes).toString("latin1");
const nameOf = (latin1: string) => Buffer.from(latin1, "latin1").toString().replaceAll("\\", "/");

/** By `relative`, since Windows ignores letter case. */
function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** Gives each path its place under `HEADER_FOLDER`. Folders on several drives have no common one. */
function copiesOf(folders: readonly string[]): (path: string) => string {
  const holdsAll = (root: string) => folders.every((folder) => isInside(root, folder));
  let root = folders[0];
  while (!holdsAll(root) && root !== dirname(root)) root = dirname(root);
  if (holdsAll(root)) return (path) => posix.join(HEADER_FOLDER, pathWithin(root, path));
  return (path) => posix.join(HEADER_FOLDER, path.replaceAll(sep, "/").replace(/[:?]/g, ""));
}

/** Follows includes in every branch, since the good side may take another one. */
class IncludeCollector {
  /** By absolute path. */
  readonly files = new Map<string, Uint8Array>();
  /** The search folders that gave a header. */
  readonly usedFolders = new Set<string>();
  /** Embedded headers are taken to lie here. */
  readonly embeddedFolder: string;
  private readonly searched: readonly string[];

  constructor(private readonly build: Build) {
    const { folder, options, embedded, source } = build;
    const given = preprocessorOptions(options);
    const folders = given.filter(({ flag }) => flag === "-I").map(({ value }) => resolve(folder, value));
    this.embeddedFolder = join(folder, "embedded");
    this.searched = [this.embeddedFolder, folder, ...folders];
    for (const [name, text] of embedded) this.files.set(resolve(this.embeddedFolder, name), Buffer.from(text));
    if (embedded.size > 0) this.usedFolders.add(this.embeddedFolder);
    for (const { flag, value } of given) if (flag === "-include") this.find(value);
    this.scan(asText(Buffer.from(source)));
    this.follow();
    const texts = [source, ...[...this.files.values()].map(asText)];
    if (texts.some((text) => INCLUDE_BY_MACRO.test(text))) this.addNamedByMacros();
  }

  /** The header's absolute path. `includer` is the path of the header that names it. */
  find(name: string, includer?: string): string | undefined {
    for (const folder of includer ? [dirname(includer), ...this.searched] : this.searched) {
      const path = resolve(folder, name);
      const isVirtual = folder === this.embeddedFolder;
      const bytes = this.files.get(path) ?? (isVirtual ? undefined : readIfFile(path));
      if (!bytes) continue;
      this.files.set(path, bytes);
      if (!isAbsolute(name) && (!includer || folder !== dirname(includer))) this.usedFolders.add(folder);
      return path;
    }
    return undefined;
  }

  private scan(text: string, includer?: string): void {
    for (const [name] of text.matchAll(INCLUDE)) this.find(nameOf(name), includer);
  }

  /** A Map's iterator also visits the entries that are added on the way. */
  private follow(): void {
    for (const [path, bytes] of this.files) this.scan(asText(bytes), path);
  }

  private addNamedByMacros(): void {
    const file = "<source>";
    try {
      for (const name of language.read({ ...this.build, file }).files.keys()) {
        const path = name === file ? undefined : this.find(resolve(this.build.folder, name));
        for (const folder of this.searched) if (path && isInside(folder, path)) this.usedFolders.add(folder);
      }
      this.follow();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
}

/** The headers keep their places relative to each other, so that `../common.h` still leads to the same file. */
export function makeUnit(build: Build): SourceUnit {
  const collector = new IncludeCollector(build);
  const { files, usedFolders } = collector;
  const folders = [...[...files.keys()].map(dirname), ...usedFolders, ...(files.size ? [] : [build.folder])];
  const copyOf = copiesOf(folders);

  let needsOwnFolder = false;
  // An absolute path would leave the case, and a header must not share the source's name.
  const redirect = (bytes: Uint8Array, includer?: string) => {
    const text = asText(bytes).replace(INCLUDE, (written) => {
      const name = nameOf(written);
      const path = isAbsolute(name) || name === SOURCE_FILE ? collector.find(name, includer) : undefined;
      if (!path) return written;
      needsOwnFolder = true;
      return asText(Buffer.from(copyOf(path)));
    });
    return Buffer.from(text, "latin1");
  };
  const source = redirect(Buffer.from(build.source)).toString();
  const headers = new Map<string, Uint8Array>([...files].map(([path, bytes]) => [copyOf(path), redirect(bytes, path)]));

  let options = mapIncludePaths(build.options, (written, flag) => {
    const path = flag === "-I" ? resolve(build.folder, written) : collector.find(written);
    return path && (usedFolders.has(path) || files.has(path)) ? copyOf(path) : undefined;
  });
  for (const folder of [build.folder, collector.embeddedFolder]) {
    if (usedFolders.has(folder)) options = withSearchFolder(options, copyOf(folder));
  }
  if (needsOwnFolder) options = withSearchFolder(options, ".");
  // A search folder with no header of its own must exist all the same, for a name that starts with `..`.
  for (const folder of usedFolders) {
    if (![...files.keys()].some((path) => isInside(folder, path)))
      headers.set(`${copyOf(folder)}/.keep`, new Uint8Array());
  }
  return { source, options, headers };
}

/**
 * The unit as a driver can build it from any working folder, once its headers are in `folder`. Includes get absolute
 * names, since a driver may look in the application's own folder first.
 */
export function unitIn(folder: string, { source, options, headers }: SourceUnit): SourceUnit {
  const searched = preprocessorOptions(options).flatMap(({ flag, value }) => (flag === "-I" ? [value] : []));
  const absolute = (path: string) => posix.join(pathForDriver(folder), path);
  const redirect = (bytes: Uint8Array, includer: string) => {
    const text = asText(bytes).replace(INCLUDE, (written) => {
      const paths = [posix.dirname(includer), ...searched].map((start) => posix.join(start, nameOf(written)));
      const path = paths.find((candidate) => headers.has(candidate));
      return path ? asText(Buffer.from(absolute(path))) : written;
    });
    return Buffer.from(text, "latin1");
  };
  return {
    source: redirect(Buffer.from(source), SOURCE_FILE).toString(),
    options: mapIncludePaths(options, absolute),
    headers: new Map([...headers].map(([path, bytes]) => [path, redirect(bytes, path)])),
  };
}
