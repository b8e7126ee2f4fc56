// `var`, `let`, `const` and `override`.
import type { Variable } from "../../../ir/tree.js";
import type { Lane, Numeric, Storage, Type } from "../../../ir/types.js";
import { convertLane } from "../evaluate/scalars.js";
import { typeName } from "../type-names.js";
import { isConstructible, isIntegerElement, SPACES, spaceNameOf, UNKNOWN, WRITABLE_STORAGE } from "../types.js";
import { checkStoreType } from "./address-spaces.js";
import { checkAttributes } from "./attributes.js";
import { type Checker, CONST, type NodeInfo, OVERRIDE, UNKNOWN_INFO, valueInfo, viewInfo } from "./checker.js";
import { checkDeclaredName } from "./predeclared.js";
import { checkValue, expectPhase, expectType, fold, makeConcrete } from "./values.js";
import { isOmitted, refuse, resolveStorage, resolveType } from "./written-types.js";

/** Adds a variable or a parameter to the innermost block. */
export function declareLocal(c: Checker, node: Variable): void {
  const { scope } = c;
  if (!scope) return;
  checkDeclaredName(c, node, node.name);
  scope.names ??= new Map();
  if (scope.names.has(node.name)) c.error(node, "redeclaration", `${node.name} is declared twice`);
  scope.names.set(node.name, node);
  c.summary.locals.push(node);
}

export function checkVariable(c: Checker, node: Variable): void {
  const { keyword } = node;
  if (keyword && node.template) refuse(c, node, node.template, `\`${keyword}\` takes no template list`);
  if (keyword === (c.scope ? "override" : "let"))
    c.error(node, "scope", `\`${keyword}\` cannot stand ${c.scope ? "in a function" : "at module scope"}`);
  const info = keyword === "override" ? checkOverride(c, node) : keyword ? checkConstOrLet(c, node) : checkVar(c, node);
  c.info.set(node, info.type.kind === "unknown" ? UNKNOWN_INFO : info);
  if (isOmitted(node.type)) c.info.set(node.type, valueInfo(info.type));
}

/** The effective value type, and the initialiser after its conversion. */
function checkTypeAndInitialiser(c: Checker, node: Variable): { type: Type; init?: NodeInfo } {
  const written = isOmitted(node.type) ? undefined : resolveType(c, node.type);
  if (!node.init) return { type: written ?? c.error(node, "type", `${node.name} needs a type or an initialiser`).type };
  const given = checkValue(c, node.init);
  if (written)
    return { type: written, init: expectType(c, node.init, given, written, `the initialiser of ${node.name}`) };
  const init = node.keyword === "const" ? given : makeConcrete(c, node.init, given);
  return { type: init.type, init };
}

function checkConstOrLet(c: Checker, node: Variable): NodeInfo {
  const { name, keyword } = node;
  checkAttributes(c, node, node.attributes, "this declaration");
  const { type, init } = checkTypeAndInitialiser(c, node);
  if (!init)
    return type.kind === "unknown" ? UNKNOWN_INFO : c.error(node, "initialiser", `${name} needs an initialiser`);
  if (keyword === "let" && type.kind === "pointer") return viewInfo(type, init.view);
  if (keyword === "let" && type.kind === "handle")
    c.needs(node, "texture_and_sampler_let", "a texture or sampler in a let");
  else if (!isConstructible(type)) return c.error(node, "type", `a ${keyword} cannot have the type ${typeName(type)}`);
  if (keyword === "let") return valueInfo(type);
  return valueInfo(type, CONST, expectPhase(c, node, init, CONST, `the initialiser of ${name}`).value);
}

/** The name by which a pipeline gives an override its value. */
export function overrideKey(c: Checker, node: Variable): string {
  return String(c.attribute(node, "id")?.numbers[0] ?? node.name);
}

function checkOverride(c: Checker, node: Variable): NodeInfo {
  const { name } = node;
  checkAttributes(c, node, node.attributes, "an override");
  const { overrides = {} } = c.dialect;
  const key = overrideKey(c, node);
  const isGiven = Object.hasOwn(overrides, key);
  // A value from the pipeline replaces the initialiser, which is then not evaluated.
  const { type, init } = c.skipping(isGiven ? OVERRIDE : c.skipped, () => checkTypeAndInitialiser(c, node));
  if (type.kind === "unknown") return UNKNOWN_INFO;
  if (type.kind !== "numeric" || type.lanes > 1 || type.atomic)
    return c.error(node, "type", `an override must be a scalar, not ${typeName(type)}`);
  const { value } = init ? expectPhase(c, node, init, OVERRIDE, `the initialiser of ${name}`) : UNKNOWN_INFO;
  if (isGiven) return overridden(c, node, type, overrides[key]);
  if (!init) c.badValue(node, OVERRIDE, `the override ${name} has no initialiser, and is given no value`);
  return valueInfo(type, OVERRIDE, value);
}

/** WebGPU converts the number as Web IDL does: an integer is truncated, and nothing may be out of range. */
function overridden(c: Checker, node: Variable, type: Numeric, given: number): NodeInfo {
  if (!Number.isFinite(given)) {
    c.badValue(node, OVERRIDE, `the value given for the override ${node.name} is not a finite number`);
    return valueInfo(type, OVERRIDE);
  }
  const { element } = type;
  const isInteger = isIntegerElement(element);
  const operand = valueInfo(type, OVERRIDE, isInteger ? BigInt(Math.trunc(given)) : given);
  return fold(c, node, type, [operand], ([value]) =>
    convertLane(value as Lane, isInteger ? "long" : "double", element),
  );
}

export function isResource(storage: Storage | undefined): boolean {
  return storage?.space === "global" || storage === SPACES.uniform || storage === SPACES.handle;
}

function checkVar(c: Checker, node: Variable): NodeInfo {
  const { name } = node;
  const { type, init } = checkTypeAndInitialiser(c, node);
  const storage = storageOf(c, node, type);
  const site = isResource(storage) || !storage ? "a resource variable" : "this declaration";
  checkAttributes(c, node, node.attributes, site);
  if (!storage) return valueInfo(UNKNOWN);
  const space = spaceNameOf(storage);
  checkStoreType(c, node, type, storage);
  if (init && storage.space !== "private")
    c.error(node, "initialiser", `a variable in the ${space} address space cannot have an initialiser`);
  else if (init && space === "private") expectPhase(c, node, init, OVERRIDE, `the initialiser of ${name}`);
  if (isResource(storage) && !["group", "binding"].every((key) => node.attributes.some(({ name }) => name === key)))
    c.error(node, "attribute", `the resource ${name} needs @group and @binding`);
  const { restrictions } = c.summary;
  if (space === "workgroup") restrictions.push({ node, what: `the workgroup variable ${name}`, stages: ["compute"] });
  if (storage === WRITABLE_STORAGE || (type.kind === "handle" && type.access && type.access !== "read_only"))
    restrictions.push({ node, what: `the writable resource ${name}`, stages: ["compute", "fragment"] });
  return viewInfo(type, { root: node, extent: "whole" }, storage);
}

function storageOf(c: Checker, node: Variable, type: Type): Storage | undefined {
  const { template, name } = node;
  if (!template) {
    if (c.scope) return SPACES.function;
    if (type.kind === "handle") return SPACES.handle;
    if (type.kind !== "unknown") c.error(node, "address-space", `${name} needs an address space, such as var<private>`);
    return undefined;
  }
  if (template.length === 0 || template.length > 2) {
    refuse(c, node, template, "var takes an address space, and perhaps an access mode");
    return undefined;
  }
  const storage = resolveStorage(c, template[0], template[1]);
  if (!storage || (storage === SPACES.function) === (c.scope !== undefined)) return storage;
  const where = c.scope ? "in a function" : "at module scope";
  c.error(node, "address-space", `a variable ${where} cannot be in the ${spaceNameOf(storage)} address space`);
  return undefined;
}
