// Pieces of printed code that all languages share.

export const INDENT = "  ";

/** The words that are not empty, with a space between them. */
export function spaced(...words: (string | undefined)[]): string {
  let text = "";
  for (const word of words) if (word) text = text ? `${text} ${word}` : word;
  return text;
}

/** Items that take several lines stand between blank lines, and so do runs of one kind. */
export function fileOf(items: readonly { readonly kind: string; readonly text: string }[]): string {
  let file = "";
  let previous: { kind: string; isLong: boolean } | undefined;
  for (const { kind, text } of items) {
    const isLong = text.includes("\n");
    if (previous && (previous.isLong || isLong || previous.kind !== kind)) file += "\n";
    file += `${text}\n`;
    previous = { kind, isLong };
  }
  return file;
}
