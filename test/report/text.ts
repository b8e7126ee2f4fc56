import fc from "fast-check";

export const AWKWARD = [
  ...["??/", "*/", "/*", "!*/", "%s", "%n", "```", '"""', "</script>", "<!--", "&amp;", "$&", "\\x41", "\\u0041"],
  ...`"'\\?%\`|*_[]<>#@{}07 \t\n\u00e9\u4e2d\u{1f600}\u2028`,
];

export const awkwardText = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 12 }).map((parts) => parts.join(""));
