import type {
  Attribute,
  Enumerator,
  Expression,
  Field,
  FunctionDeclaration,
  RecordType,
  TopLevel,
  TypeSyntax,
  Variable,
} from "../../../ir/tree.js";
import { childAt, type SyntaxNode } from "../../../syntax/concrete.js";
import { isQualifier, isSpecifier, isTypeWord, KEYWORDS } from "./keywords.js";
import { requiredAt, type TokenSource, Unsupported } from "./token-source.js";

/** By their keywords in alphabetical order, without `int` and `signed`. */
const INTEGER_NAMES = new Map([
  ["", "int"],
  ["char", "char"],
  ["short", "short"],
  ["long", "long"],
  ["unsigned", "uint"],
  ["char unsigned", "uchar"],
  ["short unsigned", "ushort"],
  ["long unsigned", "ulong"],
  ["long long", "long long"],
  ["long long unsigned", "unsigned long long"],
]);

/** Where declarators share a struct or enum, the first defines it under `tag` and the others refer to it. */
interface Sharing {
  readonly tag?: string;
  readonly isFirst: boolean;
}

/** What specifiers and one declarator say together. */
interface Declared {
  readonly name: string;
  readonly type: TypeSyntax;
  readonly attributes: Attribute[];
  /** If it declares a function, whose result is `type`. */
  readonly params?: Variable[];
}

export function declaration(source: TokenSource, node: SyntaxNode): TopLevel[] {
  const [specifiers, ...declarators] = node.children;
  if (declarators.length === 0) {
    const type = baseType(source, specifiers);
    if (type.kind !== "RecordType" && type.kind !== "EnumType") throw new Unsupported();
    return [{ kind: "TypeDeclaration", at: source.at(node), type }];
  }
  const tag = sharedTag(source, node.children);
  const words = wordsOf(source, specifiers);
  const isTypedef = words.includes("typedef");
  return declarators.map((declarator, i): TopLevel => {
    const at = source.at(i === 0 ? node : declarator);
    const { params, ...declared } = declare(source, specifiers, declarator, { tag, isFirst: i === 0 });
    const init = source.optionalAt(declarator, "value", "init");
    if ((isTypedef && params) || (init.init && (isTypedef || params))) throw new Unsupported();
    if (isTypedef) return { kind: "Typedef", at, ...declared };
    if (params) return { ...signature(source, specifiers, { ...declared, params }), at };
    const joined = i > 0 && { joined: true as const };
    return { kind: "Variable", at, ...declared, specifiers: words.filter(isSpecifier), ...init, ...joined };
  });
}

/** A function's definition, without its body. */
export function functionHead(source: TokenSource, node: SyntaxNode): FunctionDeclaration {
  const [specifiers] = node.children;
  return signature(source, specifiers, declare(source, specifiers, node));
}

export function describedType(source: TokenSource, node: SyntaxNode): TypeSyntax {
  const { type, attributes } = declare(source, node.children[0], node);
  if (attributes.length > 0) throw new Unsupported();
  return type;
}

function signature(source: TokenSource, specifiers: SyntaxNode, declared: Declared): FunctionDeclaration {
  const { name, type: result, attributes, params } = declared;
  if (!params) throw new Unsupported();
  const words = wordsOf(source, specifiers).filter(isSpecifier);
  return { kind: "Function", at: source.at(specifiers), name, specifiers: words, attributes, result, params };
}

/** Reads the declarator of `owner` from the outside in, which builds its type from the inside out. */
function declare(source: TokenSource, specifiers: SyntaxNode, owner: SyntaxNode, sharing?: Sharing): Declared {
  const attributes = attributesOf(source, specifiers);
  let type = baseType(source, specifiers, sharing);
  let params: Variable[] | undefined;
  let name = "";
  for (let node = childAt(owner, "declarator"); node; node = childAt(node, "declarator")) {
    const at = source.at(node);
    if (node.type === "identifier") name = source.text(node);
    else if (node.type.endsWith("parenthesized_declarator")) continue;
    else if (params) throw new Unsupported();
    else if (node.type === "function_declarator") params = parameters(source, requiredAt(node, "parameters"));
    else if (node.type.endsWith("array_declarator")) {
      type = { kind: "ArrayType", at, of: type, ...source.optionalAt(node, "size", "length") };
    } else {
      type = { kind: "PointerType", at, qualifiers: wordsOf(source, node).filter(isQualifier), to: type };
      attributes.push(...attributesOf(source, node));
    }
  }
  return { name, type, attributes: [...attributes, ...attributesOf(source, owner)], ...(params && { params }) };
}

function parameters(source: TokenSource, list: SyntaxNode): Variable[] {
  const variables = list.children.map((node): Variable => {
    const { params, ...declared } = declare(source, node.children[0], node);
    if (params) throw new Unsupported();
    return { kind: "Variable", at: source.at(node), ...declared, specifiers: [] };
  });
  const [first] = variables;
  const isVoid = variables.length === 1 && !first.name && first.type.kind === "NamedType" && first.type.name === "void";
  return isVoid ? [] : variables;
}

function baseType(source: TokenSource, specifiers: SyntaxNode, sharing: Sharing = { isFirst: true }): TypeSyntax {
  const qualifiers = wordsOf(source, specifiers).filter(isQualifier);
  const tagged = taggedIn(specifiers);
  const inner = specifiers.children.find((child) => child.type === "type_specifier")?.children[0];
  if (inner?.type === "typeof_specifier") {
    const operand = source.expressionAt(inner, "value");
    return { kind: "NamedType", at: source.at(specifiers), qualifiers, name: "__typeof__", operand };
  }
  if (!tagged) return { kind: "NamedType", at: source.at(specifiers), qualifiers, name: typeName(source, specifiers) };
  const named = childAt(tagged, "name");
  const tag = named ? source.text(named) : sharing.tag;
  const body = sharing.isFirst ? childAt(tagged, "body") : undefined;
  const common = { at: source.at(tagged), qualifiers, ...(tag && { tag }) };
  if (tagged.type === "enum_specifier") {
    // It would change the size of the enum, and the tree has no place for it.
    if (body && source.word({ start: body.end, end: body.end + 1 }) === "__attribute__") throw new Unsupported();
    const members = body?.children.map((member) => enumerator(source, member));
    return { kind: "EnumType", ...common, ...(members && { members }) };
  }
  return {
    kind: "RecordType",
    ...common,
    keyword: source.word(tagged) as RecordType["keyword"],
    attributes: sharing.isFirst ? attributesOf(source, tagged) : [],
    ...(body && { fields: body.children.flatMap((field) => fields(source, field)) }),
  };
}

function taggedIn(specifiers: SyntaxNode): SyntaxNode | undefined {
  const inner = specifiers.children.find((child) => child.type === "type_specifier")?.children[0];
  return inner?.type === "struct_specifier" || inner?.type === "enum_specifier" ? inner : undefined;
}

function sharedTag(source: TokenSource, [specifiers, ...declarators]: readonly SyntaxNode[]): string | undefined {
  const tagged = taggedIn(specifiers);
  if (declarators.length < 2 || !tagged || childAt(tagged, "name")) return undefined;
  let name = declarators[0];
  while (name.type !== "identifier") name = requiredAt(name, "declarator");
  return source.unusedName(`${source.text(name)}_tag`);
}

function typeName(source: TokenSource, specifiers: SyntaxNode): string {
  const nodes = specifiers.children.filter(({ type }) => type === "primitive_type" || type === "type_specifier");
  const words = nodes.map((node) => KEYWORDS.get(source.text(node)) ?? source.text(node));
  if (words.length === 1 && !words[0].endsWith("signed")) return words[0];
  const rest = words.filter((word) => word !== "int" && word !== "signed");
  const name = words.every(isTypeWord) && INTEGER_NAMES.get(rest.sort().join(" "));
  if (!name) throw new Unsupported();
  return name;
}

function fields(source: TokenSource, node: SyntaxNode): Field[] {
  const [specifiers, ...declarators] = node.children;
  const tag = sharedTag(source, node.children);
  const keep = source.claimKeep(node) && { keep: true as const };
  return (declarators.length > 0 ? declarators : [node]).map((declarator, i) => {
    const { params, ...declared } = declare(source, specifiers, declarator, { tag, isFirst: i === 0 });
    if (params || childAt(declarator, "value")) throw new Unsupported();
    return { kind: "Field", at: source.at(declarator), ...declared, ...keep };
  });
}

function enumerator(source: TokenSource, node: SyntaxNode): Enumerator {
  const name = source.text(requiredAt(node, "name"));
  return { kind: "Enumerator", at: source.at(node), name, ...source.optionalAt(node, "value", "value") };
}

/** The keywords among a node's children, each once. */
function wordsOf(source: TokenSource, node: SyntaxNode): string[] {
  const keywords = node.children.filter(({ type }) => type === "type_qualifier" || type === "storage_class_specifier");
  return [...new Set(keywords.map((keyword) => source.word(keyword)))];
}

export function attributesOf(source: TokenSource, owner: SyntaxNode): Attribute[] {
  const entries = owner.children.flatMap((child) => (child.type === "attribute_specifier" ? child.children : []));
  return entries.map(({ children: [name, ...args] }) => ({
    kind: "Attribute",
    at: source.at(name),
    name: source.text(name),
    args: args.map((argument) => attributeArgument(source, argument)),
  }));
}

/** The type in `vec_type_hint(float4)` is a Name. */
function attributeArgument(source: TokenSource, node: SyntaxNode): Expression {
  if (node.type !== "type_descriptor") return source.expression(node);
  const type = describedType(source, node);
  if (type.kind !== "NamedType") throw new Unsupported();
  return { kind: "Name", at: source.at(node), name: type.name };
}
