// Where recorded cases go: to folders under Node and Deno, and to a download in a page.
import type { Files } from "./snapshot.js";
import { zip } from "./zip.js";

export interface Store {
  /** Gives the case's path. */
  add(entryPoint: string, files: Files): string;
  /** The cases that are kept in memory. */
  zip(): Blob;
}

interface Link {
  href: string;
  download: string;
  textContent: string;
  onclick: () => void;
  readonly style: { cssText: string };
}

interface Page {
  createElement(tag: "a"): Link;
  readonly documentElement: { append(link: Link): void };
}

const LINK_STYLE =
  "position: fixed; right: 16px; bottom: 16px; z-index: 2147483647; padding: 8px 14px; border-radius: 6px; " +
  "background: #1f2328; color: #fff; font: 14px system-ui, sans-serif; text-decoration: none";

function nameOf(number: number, entryPoint: string): string {
  return `${String(number).padStart(3, "0")}-${entryPoint.replace(/\P{XID_Continue}/gu, "_").slice(0, 64)}`;
}

/** It writes at once, so that a program that then exits loses nothing. It replaces no file. */
function folderStore(fs: typeof import("node:fs"), output: string): Store {
  let number = 0;
  return {
    add(entryPoint, files) {
      fs.mkdirSync(output, { recursive: true });
      number ||= Math.max(0, ...fs.readdirSync(output).map((name) => Number.parseInt(name, 10) || 0));
      let folder: string;
      do folder = `${output}/${nameOf(++number, entryPoint)}`;
      while (fs.mkdirSync(folder, { recursive: true }) === undefined);
      for (const [name, data] of files) fs.writeFileSync(`${folder}/${name}`, data);
      return folder;
    },
    zip: () => zip(new Map()),
  };
}

function pageStore(page: Page | undefined, output: string): Store {
  const all: Files = new Map();
  const link = page?.createElement("a");
  let count = 0;
  if (link) {
    link.style.cssText = LINK_STYLE;
    link.href = "#";
    link.download = `${output}.zip`;
    link.onclick = () => {
      URL.revokeObjectURL(link.href);
      link.href = URL.createObjectURL(zip(all) as never);
    };
  }
  return {
    add(entryPoint, files) {
      const folder = nameOf(++count, entryPoint);
      for (const [name, data] of files) all.set(`${folder}/${name}`, data);
      if (link) link.textContent = `Download ${count} case${count === 1 ? "" : "s"} for clshrink`;
      if (link) page?.documentElement.append(link);
      return folder;
    },
    zip: () => zip(all),
  };
}

export function openStore(output: string): Store {
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  return fs ? folderStore(fs, output) : pageStore((globalThis as { document?: Page }).document, output);
}
