// The module-scope declarations.

import type { Field, FunctionDeclaration, RecordType, Variable } from "../../../ir/tree.js";
import type { Type } from "../../../ir/types.js";
import { NEXT } from "../behaviour.js";
import { typeName } from "../type-names.js";
import {
  isBuffer,
  isConstructible,
  layoutOf,
  SPACES,
  type StructureMember,
  structureOf,
  UNKNOWN,
  VOID,
} from "../types.js";
import { checkAttributes, type Site, stagesOf } from "./attributes.js";
import { type Checker, type Global, UNKNOWN_INFO, valueInfo, viewInfo } from "./checker.js";
import { checkInterface, checkIoAttributes, checkMemberLocations } from "./inputs-outputs.js";
import { bytesIn, checkLimit } from "./limits.js";
import { checkDeclaredName } from "./predeclared.js";
import { checkAssertion, checkStatements } from "./statements.js";
import { checkVariable, declareLocal } from "./variables.js";
import { checkSize, isNestable, isOmitted, resolveType } from "./written-types.js";

export function checkGlobal(c: Checker, node: Global): void {
  if (node.kind === "Function") checkFunction(c, node);
  else if (node.kind === "Variable") checkVariable(c, node);
  else if (node.kind === "Assertion") checkAssertion(c, node);
  else {
    checkAttributes(c, node, node.attributes, "this declaration");
    c.info.set(node, valueInfo(node.kind === "Typedef" ? resolveType(c, node.type) : checkStructure(c, node)));
  }
}

function checkStructure(c: Checker, node: RecordType): Type {
  const { fields = [] } = node;
  if (fields.length === 0) return c.error(node, "structure", `${node.tag} needs at least one member`).type;
  const names = new Set<string>();
  const members = fields.map((field, i) => {
    checkDeclaredName(c, field, field.name);
    if (names.has(field.name)) c.error(field, "redeclaration", `the member ${field.name} is declared twice`);
    names.add(field.name);
    return checkField(c, field, i === fields.length - 1);
  });
  checkLimit(c, node, fields.length, "members in a structure");
  const structure = structureOf(node, members);
  checkMemberLocations(c, node, structure);
  return checkSize(c, node, structure);
}

function checkField(c: Checker, declaration: Field, isLast: boolean): StructureMember {
  let type = resolveType(c, declaration.type);
  const isRuntimeArray = type.kind === "array" && type.unsized === true && !isBuffer(type);
  if (!isNestable(type) && !(isRuntimeArray && isLast)) {
    const message = `${typeName(type)} ${isRuntimeArray ? "can only be the last" : "cannot be a"} member of a structure`;
    type = c.error(declaration, "structure", message).type;
  }
  c.info.set(declaration, valueInfo(type));
  const attributes = checkAttributes(c, declaration, declaration.attributes, "a structure member");
  checkIoAttributes(c, declaration, type);
  const alignment = attributes.get("align")?.numbers[0];
  const bytes = attributes.get("size")?.numbers[0];
  const natural = layoutOf(type);
  if (alignment && alignment < natural.alignment)
    c.error(declaration, "layout", `@align must be a multiple of ${natural.alignment} for ${typeName(type)}`);
  if (bytes && isRuntimeArray) c.error(declaration, "layout", "a runtime-sized array cannot have @size");
  else if (bytes && bytes < natural.bytes)
    c.error(declaration, "layout", `@size must be at least ${natural.bytes} for ${typeName(type)}`);
  return { declaration, type, alignment, bytes };
}

function checkFunction(c: Checker, node: FunctionDeclaration): void {
  const { name, body } = node;
  const stages = stagesOf(node);
  const [stage] = stages;
  const attributes = checkAttributes(
    c,
    node,
    node.attributes,
    stage === "compute" ? "a compute entry point" : "a function",
  );
  if (stages.length > 1) c.error(node, "attribute", `${name} has more than one shader stage attribute`);
  if (stage === "compute" && !node.attributes.some((attribute) => attribute.name === "workgroup_size"))
    c.error(node, "attribute", `the compute entry point ${name} needs @workgroup_size`);

  const site: Site = stage ? "an entry point's input or output" : "this declaration";
  checkLimit(c, node, node.params.length, "parameters");
  for (const param of node.params) checkParameter(c, param, site);
  const result = checkResult(c, node, site);
  if (result === VOID && attributes.has("must_use")) c.error(node, "attribute", "@must_use needs a return type");
  if (stage) checkInterface(c, node, stage);

  if (!body) c.error(node, "syntax", `${name} needs a body`);
  else {
    checkAttributes(c, body, body.filters, "a statement");
    const behaviour = c.inScope(() => {
      for (const param of node.params) declareLocal(c, param);
      return checkStatements(c, body.body, { result });
    });
    checkLimit(c, node, bytesIn(c, SPACES.function, c.summary.locals), "bytes of variables in a function");
    if (result !== VOID && behaviour & NEXT) c.error(node, "return", `${name} can reach its end without a return`);
  }
}

function checkParameter(c: Checker, node: Variable, site: Site): void {
  const type = resolveType(c, node.type);
  checkAttributes(c, node, node.attributes, site);
  checkIoAttributes(c, node, type);
  if (node.init) c.foreign(node.init);
  if (type.kind === "pointer") {
    if (type.storage.space !== "private")
      c.needs(node, "unrestricted_pointer_parameters", `a parameter of type ${typeName(type)}`);
    c.info.set(node, viewInfo(type, { root: node, extent: "whole" }));
  } else if (type.kind === "handle" || isConstructible(type))
    c.info.set(node, type === UNKNOWN ? UNKNOWN_INFO : valueInfo(type));
  else c.error(node, "type", `a parameter cannot have the type ${typeName(type)}`);
}

function checkResult(c: Checker, node: FunctionDeclaration, site: Site): Type {
  let type = isOmitted(node.result) ? VOID : resolveType(c, node.result);
  if (type !== VOID && !isConstructible(type))
    type = c.error(node, "type", `a function cannot return ${typeName(type)}, which is not constructible`).type;
  checkAttributes(c, node.result, node.resultAttributes, site);
  checkIoAttributes(c, node.result, type);
  c.info.set(node, valueInfo(type)).set(node.result, valueInfo(type));
  return type;
}
