// A user's text, written so that each output language takes it for text and nothing else.

export function escapeHtml(text: string): string {
  // A parser would drop a raw carriage return.
  return text.replace(/[&<>"'\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

const C_ESCAPES = new Map([
  ["\n", "\\n"],
  ["\t", "\\t"],
  ['"', '\\"'],
  ["\\", "\\\\"],
]);

/** A C literal of the text's UTF-8 bytes. It is ASCII, so no compiler's code page matters, and has no trigraph. */
export function cString(text: string): string {
  const escaped = Buffer.from(text)
    .toString("latin1")
    .replace(/[^ -~]|["\\]/g, (byte) => C_ESCAPES.get(byte) ?? `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `"${escaped.replace(/(?<=\?)\?/g, "\\?")}"`;
}

/** A Python literal. JSON's escapes are Python's too. */
export function pythonString(text: string): string {
  return JSON.stringify(text);
}

/** One line of ASCII for a C or Python comment, which can neither end the comment nor continue it. */
export function commentText(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[^ -~]|\\/gu, (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase()}>`)
    .replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, "$& ");
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

export function markdownBlock(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export function markdownCode(text: string): string {
  const line = text.replace(/[\r\n]+/g, " ");
  const fence = fenceFor(line, 1);
  const gap = /^[` ]|[` ]$|^$/.test(line) ? " " : "";
  return fence + gap + line + gap + fence;
}

/** Also keeps a tracker from taking `@name` for a person or `$x$` for a formula. */
export function markdownText(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<&~@$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}
