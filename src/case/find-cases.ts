import { realpath } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { isFolder, listFolder, readText } from "./files.js";
import { locatorFor } from "./locator.js";

export function isInterceptFolder(names: readonly string[]): boolean {
  return names.includes("kernelName.txt") || names.includes("knlName.txt");
}

/**
 * Every case under a folder, as paths for `loadCase`, with numbers in their order: case files, `.sim` files,
 * Intercept Layer folders, and the `.cl` and `.wgsl` files that belong to none of those.
 */
export async function findCases(root: string): Promise<string[]> {
  const seen = new Set<string>();
  const found: { path: string; isBare: boolean }[] = [];
  /** The paths, as written, that cases name as their source and kernels include, each with its folder. */
  const used = new Set<string>();

  /** Does not parse: a broken case is listed too, so that loading it can say what is wrong. */
  async function visitFile(folder: string, name: string, isOwned: boolean): Promise<void> {
    const extension = extname(name).toLowerCase();
    if (![".json", ".jsonc", ".sim", ".cl", ".wgsl"].includes(extension)) return;
    const path = join(folder, name);
    const text = await readText(path, locatorFor("")).catch(() => "");
    const use = (written = "") => used.add(join(folder, written.replace(/\\+/g, "/")));
    if (extension === ".cl") {
      for (const [, header] of text.matchAll(/#[ \t]*include[ \t]*["<]([^">\n]+)/g)) use(header);
      if (!isOwned && /\b(__)?kernel\b/.test(text)) found.push({ path, isBare: true });
    } else if (extension === ".wgsl") {
      if (!isOwned && /@\s*compute\b/.test(text)) found.push({ path, isBare: true });
    } else if (extension === ".sim") {
      const program = /\S+/.exec(text.replace(/#.*/g, ""))?.[0] ?? "";
      use(program);
      use(basename(program));
      found.push({ path, isBare: false });
    } else if (name === "case.json" || ["source", "kernel", "args"].every((key) => text.includes(`"${key}"`))) {
      use(/"source"\s*:\s*"([^"\n]*)"/.exec(text)?.[1]);
      found.push({ path, isBare: false });
    }
  }

  /** A folder with a case.json owns the kernel files in it and below it. */
  async function visitFolder(folder: string, isInCase: boolean): Promise<void> {
    const names = await listFolder(folder);
    const identity = await realpath(folder).catch(() => folder);
    if (seen.has(identity)) return;
    seen.add(identity);
    if (isInterceptFolder(names)) {
      found.push({ path: folder, isBare: false });
      return;
    }
    const isOwned = isInCase || names.includes("case.json");
    for (const name of names.filter((entry) => !entry.startsWith(".") && entry !== "node_modules")) {
      // An archive is read only if it is named: a result's repro.zip repeats its case.
      if (/\.zip$/i.test(name)) continue;
      if (await isFolder(join(folder, name))) await visitFolder(join(folder, name), isOwned);
      else await visitFile(folder, name, isOwned);
    }
  }

  await visitFolder(root, false);
  if (found.length === 0 && (await listFolder(root)).includes("clintercept_report.txt")) {
    const cause = "it needs CLI_CaptureReplay=1, and sees neither clEnqueueTask nor command buffers";
    throw locatorFor(root).error(`the Intercept Layer has recorded no launch: ${cause}. Try "clshrink capture".`);
  }
  return found.filter(({ path, isBare }) => !isBare || !used.has(path)).map(({ path }) => path);
}
