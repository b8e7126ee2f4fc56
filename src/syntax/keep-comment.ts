// The comment that protects a statement from a reduction.

export const KEEP_COMMENT = "// clshrink: keep";

export function isKeepComment(comment: string): boolean {
  return /^\/[/*]+\s*clshrink\s*:\s*keep\b/i.test(comment);
}

/** Which of a line's tokens the comment points at. */
export function keptToken(line: readonly { readonly text: string }[]): number {
  const opensStatement = line.findIndex(({ text }) => text !== "}" && text !== "else");
  return Math.max(0, opensStatement);
}
