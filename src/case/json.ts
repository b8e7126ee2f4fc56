import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { InputError } from "../errors.js";
import { type Key, Locator } from "./locator.js";
import { quote } from "./message-text.js";

const MAX_DEPTH = 32;

const SYNTAX_ERRORS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'Put keys and text in straight double quotes ("), and remove what is not JSON, such as a code fence',
  InvalidNumberFormat: "Write a number such as 12 or 0.5",
  UnexpectedEndOfNumber: "Write a number such as 12 or 0.5",
  PropertyNameExpected: "A key in double quotes belongs here",
  ValueExpected: "A value belongs here",
  ColonExpected: "Put a colon after the key",
  CommaExpected: "Put a comma before it",
  CloseBraceExpected: "Add the missing }",
  CloseBracketExpected: "Add the missing ]",
  EndOfFileExpected: "Remove what follows the last }",
  UnexpectedEndOfComment: "Close the comment with */",
  UnexpectedEndOfString: "Close the string with a double quote",
  InvalidEscapeCharacter: "Write a backslash as \\\\, or use / in paths",
  InvalidUnicode: "Write a backslash as \\\\, or use / in paths",
  InvalidCharacter: "Remove the tab or control character from the string",
};

/** Python writes NaN and Infinity bare, and C programmers write 0xff and 1.5f. They are read as if in quotes. */
function quoteBareNumbers(text: string): string {
  const token = /"[^"\\\n]*(?:\\.[^"\\\n]*){0,999}"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[\w.+-]+/g;
  const bare = /^[-+]?(nan|inf|infinity|0x[\w.+-]+|[\d.]+(e[-+]?\d+)?[fuli]+|\.\d+|\d+\.)$|^\+[\d.]+$/i;
  return text.replace(token, (word) => (bare.test(word) ? `"${word}"` : word));
}

function lineOf(text: string, path: readonly Key[]): number {
  let node: Node | undefined = parseTree(text, [], { allowTrailingComma: true });
  for (const key of path) node = (node && findNodeAtLocation(node, [key])) ?? node;
  return text.slice(0, node?.offset).split(/\r\n?|\n/).length;
}

/** JSON with comments and trailing commas. A number that a double would round to another integer stays text. */
export function parseJson(written: string, file: string): { value: unknown; where: Locator } {
  const text = quoteBareNumbers(written);
  const top: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [top];
  let key = "";
  const fail = (line: number, message: string): never => {
    throw new InputError(`${file}:${line + 1}: ${message}.`);
  };
  const add = (value: unknown) => {
    const parent = open[open.length - 1];
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  };
  const enter = (container: (typeof open)[number], line: number) => {
    add(container);
    if (open.push(container) > MAX_DEPTH) fail(line, `nesting is over the limit of ${MAX_DEPTH}. Remove brackets`);
  };
  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => enter(Object.create(null), line),
      onArrayBegin: (_offset, _length, line) => enter([], line),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty(name, _offset, _length, line) {
        if (name in open[open.length - 1]) fail(line, `the key ${quote(name)} is given twice. Remove one`);
        key = name;
      },
      onLiteralValue(value: unknown, offset, length) {
        const isLarge = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
        add(isLarge ? text.slice(offset, offset + length) : value);
      },
      onError(code, offset, length, line) {
        const found = length > 0 ? quote(text.slice(offset, offset + length)) : "the end of the file";
        fail(line, `not valid JSON at ${found}. ${SYNTAX_ERRORS[printParseErrorCode(code)] ?? "Correct it"}`);
      },
    },
    { allowTrailingComma: true },
  );
  return { value: top[0], where: new Locator((path) => `${file}:${lineOf(text, path)}`) };
}
