// The names of WebGPU sides. Every command loads this file, so it imports nothing.

export const COMPILER_NAMES = ["dawn", "wgpu", "chromium"] as const;
export type CompilerName = (typeof COMPILER_NAMES)[number];

/** `host` + `compiler` + "/" + `driver` is the side's name. */
export interface SideParts {
  /** Such as `ssh://lab/`, or empty. */
  readonly host: string;
  readonly compiler: string;
  /** Absent for the system's best adapter. */
  readonly driver?: string;
}

/** A compiler and a driver that are installed and can be used together. */
export interface WebGpuSide {
  readonly name: string;
  readonly compiler: string;
  readonly driver: string;
}

/** A compiler or a driver that is installed. */
export interface Installed {
  readonly name: string;
  /** May read a large file or start a program, the first time that it is asked on a machine. */
  version(): string | undefined;
}

/** Undefined if the name is not that of a WebGPU side. */
export function splitWebGpuSide(name: string): SideParts | undefined {
  const [, host = "", first = "", second] = /^(ssh:\/\/[^/]*\/)?([^/]*)(?:\/(.*))?$/is.exec(name.trim()) ?? [];
  const [compiler, driver] = [first, second].map((part) => part?.trim().toLowerCase());
  if (!COMPILER_NAMES.some((known) => known === splitVersion(compiler).name)) return undefined;
  return { host, compiler, ...(driver && { driver }) };
}

export function splitVersion(word: string): { name: string; version?: string } {
  const [, name = word, version] = /^(.*)-(\d+(?:\.\d+)*)$/.exec(word) ?? [];
  return { name, version };
}

/** The newest of those that a word such as `lavapipe` or `lavapipe-22` names. */
export function select<T extends Installed>(word: string, installed: readonly T[]): T | undefined {
  const { name, version } = splitVersion(word);
  const hasVersion = (one: T) => version === undefined || `${one.version()}.`.startsWith(`${version}.`);
  return newestFirst(installed.filter((one) => one.name === name && hasVersion(one))).at(0);
}

/** One for each name and version, with the word that selects it. The word has a version only where there are several. */
export function withWords<T extends Installed>(installed: readonly T[]): (T & { readonly word: string })[] {
  return [...new Set(installed.map(({ name }) => name))].flatMap((name) => {
    const alike = newestFirst(installed.filter((one) => one.name === name));
    const distinct = alike.filter((one, index) => index === 0 || one.version() !== alike[index - 1].version());
    if (distinct.length === 1) return [{ ...distinct[0], word: name }];
    return distinct.flatMap((one) => {
      const parts = one.version()?.split(".") ?? [];
      const words = parts.map((_, index) => `${name}-${parts.slice(0, index + 1).join(".")}`);
      const word = words.find((short) => short !== `${name}-0` && select(short, distinct) === one);
      return word ? [{ ...one, word }] : [];
    });
  });
}

function newestFirst<T extends Installed>(installed: readonly T[]): T[] {
  return installed.toSorted((a, b) => compareVersions(b.version(), a.version()));
}

function compareVersions(...versions: (string | undefined)[]): number {
  const [a, b] = versions.map((version) => version?.match(/\d+/g)?.map(Number) ?? []);
  return a.map((part, index) => part - (b[index] ?? -1)).find((difference) => difference !== 0) ?? a.length - b.length;
}
