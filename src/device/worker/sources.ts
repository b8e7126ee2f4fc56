import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import type { Launch } from "../../case/case.js";
import { joinOptions } from "../../language/options.js";
import { needsHeaders } from "../headers.js";
import { mapIncludeOptions } from "../include-options.js";

/** A path that every driver takes in its options. Most split them at spaces, whatever the quotes. */
const PLAIN_PATH = /^[\w.:/+~@-]+$/;

export interface Sources {
  /** The launch, with options that work from the current folder. */
  readonly launch: Launch;
  /** Puts the user's own paths in place of temporary ones, which differ from run to run. */
  tidy(log: string): string;
}

/** Enters the folder from which the launch's includes are found: the user's own, or a copy of its `headers`. */
export function enterSources(launch: Launch, scratch: string): Sources {
  const links = new Map<string, string>();
  const tidy = (log: string) =>
    [...links]
      .reduce((text, [link, path]) => text.replaceAll(link, () => path), log)
      .replaceAll(join(scratch, "/"), "")
      .replace(/tempfile[_-]\w+\.cl/g, () => launch.file);

  process.chdir(scratch);
  if (!needsHeaders(launch)) return { launch, tidy };
  const area = join(scratch, "sources");
  rmSync(area, { recursive: true, force: true });
  mkdirSync(area);
  const folder = launch.headers ? writeHeaders(launch, area) : launch.folder;
  if (folder === undefined || !existsSync(folder)) return { launch, tidy };
  process.chdir(folder);

  function plainFolder(path: string): string {
    if (launch.headers) mkdirSync(copyPath(launch, area, path), { recursive: true });
    if (PLAIN_PATH.test(path)) return path;
    const link = join(area, `${links.size}.link`);
    symlinkSync(resolve(path), link, "junction");
    links.set(link, path);
    return link;
  }
  // A driver gets the source as a string, and so does not know to look beside its file.
  const options = mapIncludeOptions(`${joinOptions(["-I", dirname(launch.file)])} ${launch.options}`, (path, flag) =>
    flag === "-I" ? plainFolder(path) : path,
  );
  return { launch: { ...launch, options }, tidy };
}

function writeHeaders(launch: Launch, area: string): string {
  const folder = copyPath(launch, area, ".");
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of launch.headers ?? []) {
    const path = copyPath(launch, area, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return folder;
}

/** The copy repeats the whole path of the user's folder, so that `..` leads where it did, and never out of `area`. */
function copyPath({ folder = "" }: Launch, area: string, name: string): string {
  const path = `/${folder}/${name}`.replaceAll("\\", "/").replaceAll(":", "");
  return join(area, posix.normalize(path));
}
