// The syntax of a .sim file: words, and headers in <...>.
import { SCALAR_NAMES } from "../../ir/types.js";
import { Locator } from "../locator.js";
import { quote, suggest } from "../message-text.js";

export const ELEMENTS = SCALAR_NAMES.filter((name) => name !== "bool");
const SETTINGS = ["size", "fill", "range"];
const WORDS = [...SETTINGS, "noinit", "hex", "dump", "null", "ro", "wo", ...ELEMENTS];

export type Header = ReadonlyMap<string, string>;

/** The words and headers of a file, one after the other. */
export class Words {
  private readonly matches: IterableIterator<RegExpExecArray>;
  /** Where the last word taken starts. */
  offset = 0;
  private ahead: RegExpExecArray | undefined;
  private readonly text: string;

  constructor(
    text: string,
    private readonly file: string,
  ) {
    this.text = text.replace(/#.*/g, "");
    this.matches = this.text.matchAll(/<[^<>]*>?|[^\s<]+/g);
    this.ahead = this.matches.next().value;
  }

  /** The place of the last word taken. */
  get where(): Locator {
    return this.locationAt(this.offset);
  }

  locationAt(offset: number): Locator {
    return new Locator(() => `${this.file}:${this.text.slice(0, offset).split(/\r\n?|\n/).length}`);
  }

  peek(): string | undefined {
    return this.ahead?.[0];
  }

  take(wanted: string): string {
    const match = this.ahead;
    if (!match) throw this.where.error(`the file ends too soon. Add ${wanted}.`);
    this.offset = match.index;
    this.ahead = this.matches.next().value;
    return match[0];
  }
}

export function readHeader(words: Words, name: string): Header {
  const wanted = `an entry such as <size=16 fill=0> for parameter "${name}"`;
  const text = words.take(wanted);
  if (!/^<.*>$/s.test(text)) throw words.where.error(`${quote(text)} cannot be used here. Write ${wanted}.`);
  const header = new Map<string, string>();
  const items = text
    .slice(1, -1)
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/ ?([=:]) ?/g, "$1");
  for (const item of items.match(/\S+/g) ?? []) {
    const [key, ...value] = item.split("=");
    if (!WORDS.includes(key)) throw words.where.error(`${quote(key)} is not known. ${suggest(key, WORDS)}`);
    if (header.has(key)) throw words.where.error(`${key} is given twice. Remove one.`);
    if (SETTINGS.includes(key) !== value.length > 0) {
      throw words.where.error(`${quote(item)} is wrong. Write ${key}${value.length > 0 ? " alone" : "=VALUE"}.`);
    }
    header.set(key, value.join("="));
  }
  for (const exclusive of [ELEMENTS, ["fill", "range", "noinit", "null"], ["ro", "wo"]]) {
    const [first, second] = exclusive.filter((key) => header.has(key));
    if (second) throw words.where.error(`${first} and ${second} exclude each other. Remove one.`);
  }
  return header;
}
