// `enable`, `requires` and `diagnostic`.
import type { Node, Pragma } from "../../../ir/tree.js";
import { ENABLE_EXTENSIONS, LANGUAGE_EXTENSIONS } from "../extensions.js";
import { isIdentifier } from "../parse/keywords.js";
import type { Checker } from "./checker.js";

const SEVERITIES = ["error", "warning", "info", "off"];

export function checkDirectives(c: Checker): void {
  const filters = new Map<string, string>();
  let followsDeclaration = false;
  for (const node of c.program.body) {
    if (node.kind !== "Pragma") followsDeclaration = true;
    else {
      if (followsDeclaration) c.error(node, "directive", "a directive must come before all declarations");
      checkDirective(c, node, filters);
    }
  }
  if (c.enabled.has("subgroup_size_control")) c.enabled.add("subgroups");
}

function checkDirective(c: Checker, node: Pragma, filters: Map<string, string>): void {
  const [keyword, ...words] = node.text.replace(/\s*\.\s*/g, ".").match(/[^\s(),]+/g) ?? [];
  if (keyword === "diagnostic" && words.length === 2) checkFilter(c, node, words[0], words[1], filters);
  else if (keyword === "enable" || keyword === "requires")
    for (const name of words) checkExtension(c, node, keyword, name);
  else c.error(node, "directive", `there is no directive \`${node.text}\``);
}

function checkExtension(c: Checker, node: Pragma, keyword: string, name: string): void {
  const proper = ENABLE_EXTENSIONS.has(name) ? "enable" : LANGUAGE_EXTENSIONS.has(name) ? "requires" : undefined;
  if (!proper) c.unknown(node, "extension", `the extension ${name} is not understood`);
  else if (keyword !== proper) c.error(node, "directive", `${name} belongs after \`${proper}\`, not \`${keyword}\``);
  else if (keyword === "enable") c.enabled.add(name);
  else c.needs(node, name, "this directive");
}

/** `filters` holds the severities that the same range has been given so far, by rule. */
export function checkFilter(
  c: Checker,
  node: Node,
  severity: string,
  rule: string,
  filters: Map<string, string>,
): void {
  if (!SEVERITIES.includes(severity)) c.error(node, "diagnostic", "a severity is error, warning, info or off");
  else if (!rule.split(".").every(isIdentifier))
    c.error(node, "diagnostic", `\`${rule}\` cannot name a diagnostic rule`);
  else if ((filters.get(rule) ?? severity) !== severity)
    c.error(node, "diagnostic", `the filters for ${rule} conflict`);
  filters.set(rule, severity);
}
