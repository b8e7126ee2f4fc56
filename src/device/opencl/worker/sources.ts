import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { joinOptions } from "../../../case/build-options.js";
import type { Launch } from "../../../case/case.js";
import { pathForDriver } from "../../windows/wine.js";
import { INCLUDE, isCompilerElsewhere, needsHeaders } from "../headers.js";
import { includePaths, mapIncludeOptions } from "../include-options.js";

/** A path that every driver takes in its options. Most split them at spaces, whatever the quotes. */
const SAFE_PATH = /^[\w.:/+~@-]+$/;

export interface Sources {
  /** The launch, with options that work from the current folder. */
  readonly launch: Launch;
  /** Puts the user's own paths in place of temporary ones, which differ from run to run. */
  restorePaths(log: string): string;
}

/** Enters a folder from which the launch's includes are found: the user's own files, or a copy of its `headers`. */
export function enterSources(launch: Launch, scratch: string): Sources {
  process.chdir(scratch);
  const links = new Map<string, string>();
  const area = join(scratch, "sources");
  const changes = isCompilerElsewhere()
    ? withAbsoluteIncludes(launch, area, links)
    : needsHeaders(launch) && { options: enterIncludes(launch, area, links) };
  const restorePaths = (log: string) =>
    [...links]
      .reduce((text, [link, path]) => text.replaceAll(link, () => path), log)
      .replaceAll(join(scratch, "/"), "")
      .replace(/tempfile[_-]\w+\.cl/g, () => launch.file);
  return { launch: { ...launch, ...changes }, restorePaths };
}

/** Gives the options to build with. If a path is not safe, all are reached through links, which go into `links`. */
function enterIncludes(launch: Launch, area: string, links: Map<string, string>): string {
  rmSync(area, { recursive: true, force: true });
  mkdirSync(area);
  const folder = launch.headers ? writeHeaders(launch, area) : launch.folder;
  if (folder === undefined || !existsSync(folder)) return launch.options;
  // A driver gets the source as a string, and so does not know to look beside its file.
  const options = `${joinOptions(["-I", dirname(launch.file)])} ${launch.options}`;
  if ([...includePaths(options, "-I"), ...includePaths(options, "-include")].every((path) => SAFE_PATH.test(path))) {
    process.chdir(folder);
    return mapIncludeOptions(options, (path) => path);
  }
  const link = (path: string) => {
    const name = `include-${links.size}.link`;
    symlinkSync(resolve(folder, path), join(area, name), "junction");
    links.set(name, path);
    return name;
  };
  process.chdir(area);
  return mapIncludeOptions(`${options} -I .`, (path, flag) =>
    flag === "-I" ? link(path) : `${link(dirname(path))}/${basename(path)}`,
  );
}

/** Writes copies of the headers, and has each `#include` name one by its absolute path. Those go into `links`. */
function withAbsoluteIncludes(launch: Launch, area: string, links: Map<string, string>): Partial<Launch> {
  const { file, folder = "", headers = new Map<string, string>() } = launch;
  rmSync(area, { recursive: true, force: true });
  mkdirSync(area);
  const copyName = (name: string) => `${[...headers.keys()].indexOf(name)}-${basename(name).replace(/\W/g, "_")}`;
  const driverArea = pathForDriver(area);
  const copies = new Map<string, string>();
  for (const name of headers.keys()) {
    copies.set(resolve(folder, name), posix.join(driverArea, copyName(name)));
    links.set(posix.join(driverArea, copyName(name)), name);
  }
  const searched = [dirname(file), ...includePaths(launch.options, "-I"), "."];
  const copyOf = (written: string, near = ".") =>
    [near, ...searched].map((start) => copies.get(resolve(folder, start, written))).find(Boolean) ?? written;
  const redirect = (text: string, name: string) =>
    text.replace(INCLUDE, (_, directive: string, written: string) => directive + copyOf(written, dirname(name)));
  for (const [name, text] of headers) writeFileSync(join(area, copyName(name)), redirect(text, name));
  // The user's own folders serve an include that a macro names.
  const own = needsHeaders(launch) ? `${joinOptions(["-I", dirname(file)])} ` : "";
  const options = mapIncludeOptions(own + launch.options, (path, flag) => {
    const absolute = flag === "-I" ? pathForDriver(resolve(folder, path)) : copyOf(path);
    return flag === "-I" && !SAFE_PATH.test(absolute) ? "." : absolute;
  });
  return { source: redirect(launch.source, file), options };
}

function writeHeaders(launch: Launch, area: string): string {
  // The copy repeats the whole path of the user's folder, so that `..` leads where it did, and never out of `area`.
  const copyOf = (name: string) =>
    join(area, posix.normalize(`/${launch.folder ?? ""}/${name}`.replaceAll("\\", "/").replaceAll(":", "")));
  const headers = [...(launch.headers ?? [])];
  const files = [launch.file, ...headers.map(([name]) => name)];
  for (const folder of [".", ...includePaths(launch.options, "-I"), ...files.map(dirname)]) {
    mkdirSync(copyOf(folder), { recursive: true });
  }
  for (const [name, text] of headers) writeFileSync(copyOf(name), text);
  return copyOf(".");
}
