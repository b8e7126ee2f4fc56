// The files in the Intercept Layer's folder for one launch.
import { join } from "node:path";
import { checkBufferBytes } from "../check-launch.js";
import { fileSize, listFolder, readBytes, readIfFile, readText } from "../files.js";
import { type Locator, locatorFor } from "../locator.js";
import { wholeFrom } from "../numbers.js";

export const AGAIN = "Capture the launch again.";
export const USE_CAPTURE = 'Record the application with "clshrink capture".';

/** Anchored at the end, since a kernel's name may hold `_Arg_` too. */
const CONTENTS_FILE = /_Arg_(\d+)_(Buffer|Image)_(\d+)(?:\.bin|_\d+x\d+x\d+_\d+bpp\.raw)$/;

/** The file, in Pre and in Post, of one argument's memory. Aliases have the same `allocation`. */
export interface Contents {
  readonly name: string;
  readonly index: number;
  readonly isImage: boolean;
  readonly allocation: number;
  readonly bytes: number;
}

export class Dump {
  private constructor(
    readonly folder: string,
    readonly names: readonly string[],
    /** In the order of the arguments. */
    readonly contents: readonly Contents[],
  ) {}

  static async open(folder: string): Promise<Dump> {
    const names = await listFolder(folder);
    return new Dump(folder, names, names.includes("Pre") ? await listContents(join(folder, "Pre")) : []);
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  where(name = ""): Locator {
    return locatorFor(join(this.folder, name));
  }

  text(name: string): Promise<string> {
    return readText(join(this.folder, name), locatorFor(""));
  }

  bytes(name: string, limit?: number): Promise<Uint8Array> {
    return readBytes(join(this.folder, name), locatorFor(""), limit);
  }

  /** The whole numbers on each line of a file. */
  async numbers(name: string): Promise<number[][]> {
    const lines = (await this.text(name)).trim().split(/[\r\n]+/);
    return lines.map((line, index) =>
      (line.match(/\S+/g) ?? []).map((word) => wholeFrom(word, 0, this.where(`${name}:${index + 1}`))),
    );
  }

  contentsOf(index: number): Contents | undefined {
    return this.contents.find((contents) => contents.index === index);
  }

  before({ name }: Contents): Promise<Uint8Array> {
    return this.bytes(join("Pre", name));
  }

  /** What the application's driver left in the memory. Undefined after a crash or a hang. */
  after({ name, bytes }: Contents): Buffer | undefined {
    const data = readIfFile(join(this.folder, "Post", name));
    return data?.length === bytes ? data : undefined;
  }
}

async function listContents(folder: string): Promise<Contents[]> {
  const found: Contents[] = [];
  for (const name of await listFolder(folder)) {
    const [, index, kind, allocation] = CONTENTS_FILE.exec(name) ?? [];
    if (index === undefined) continue;
    const bytes = await fileSize(join(folder, name), locatorFor(""));
    if (bytes === 0) throw locatorFor(join(folder, name)).error(`the file is empty. ${AGAIN}`);
    found.push({ name, bytes, index: Number(index), isImage: kind === "Image", allocation: Number(allocation) });
  }
  checkBufferBytes([...new Map(found.map((one) => [one.allocation, one])).values()], locatorFor(folder));
  return found.sort((a, b) => a.index - b.index);
}
