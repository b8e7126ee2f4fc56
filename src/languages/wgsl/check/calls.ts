// Calls of the program's functions and of built-in ones.

import { plural } from "../../../case/message-text.js";
import type { Overload } from "../../../ir/analysis.js";
import type { Call, FunctionDeclaration } from "../../../ir/tree.js";
import type { Constant } from "../../../ir/types.js";
import { BUILTINS, type Builtin, type Range, resolveOverload } from "../builtins/signatures.js";
import { ARGUMENT_RULES, evaluateBuiltin } from "../evaluate/builtins.js";
import { lanesOf, lanewise } from "../evaluate/scalars.js";
import { elementOf } from "../types.js";
import { checkAliasing } from "./aliasing.js";
import { stagesOf } from "./attributes.js";
import { checkBufferView, passesAsBuffer } from "./buffer-views.js";
import { type Checker, CONST, type NodeInfo, UNKNOWN_INFO, valueInfo } from "./checker.js";
import { applyOverload, checkBitcast, construct, constructInferred, noOverload } from "./constructors.js";
import { BUFFER_VIEWS, GENERATORS, misusedName, PREDECLARED_TYPES } from "./predeclared.js";
import { checkValue, expectPhase, expectType, fold, isUnknown, phaseOf, withoutValue } from "./values.js";
import { namedType, refuse } from "./written-types.js";

export function checkCall(c: Checker, node: Call): NodeInfo {
  const { callee: name, template } = node;
  const declaration = c.resolve(node, name);
  const args = node.args.map((arg) => checkValue(c, arg));
  const builtin = declaration ? undefined : BUILTINS.get(name);
  if (template && (builtin || declaration?.kind === "Function"))
    return valueInfo(refuse(c, node, template, `${name} takes no template list`), CONST);
  if (builtin) return args.some(isUnknown) ? UNKNOWN_INFO : callBuiltin(c, node, builtin, args);
  if (declaration?.kind === "Function") return callFunction(c, node, declaration, args);
  if (declaration?.kind === "Variable") return valueInfo(refuse(c, node, template, `${name} is not a function`), CONST);
  if (!declaration && name === "bitcast") return checkBitcast(c, node, args);
  if (!declaration && BUFFER_VIEWS.has(name)) return checkBufferView(c, node, args);
  if (!declaration && !template && !PREDECLARED_TYPES.has(name)) {
    const generator = GENERATORS.get(name);
    if (!generator) return misusedName(c, node, name, "a function");
    return args.some(isUnknown) ? UNKNOWN_INFO : constructInferred(c, node, generator, args);
  }
  const type = namedType(c, node, name, declaration, template);
  return args.some(isUnknown) ? UNKNOWN_INFO : construct(c, node, type, args);
}

/** For a call that is a whole statement. */
export function checkResultUnused(c: Checker, node: Call): void {
  const { kind } = c.infoOf(node).type;
  if (kind === "void" || kind === "unknown") return;
  const callee = c.declarations.get(node);
  const mustUse =
    callee?.kind === "Function"
      ? c.attribute(callee, "must_use")
      : callee || !BUILTINS.get(node.callee)?.family.mayDiscard;
  if (mustUse) c.error(node, "must-use", `the result of ${node.callee} must be used`);
}

function callFunction(c: Checker, node: Call, callee: FunctionDeclaration, args: readonly NodeInfo[]): NodeInfo {
  const { name, params } = callee;
  if (!c.checkGlobal(callee).isChecked) return UNKNOWN_INFO;
  if (stagesOf(callee).length > 0)
    return c.error(node, "entry-point", `${name} is an entry point, and cannot be called`);
  if (!c.scope) return c.error(node, "phase", `${name} cannot be called at module scope`);
  if (args.length !== params.length)
    return c.error(node, "arguments", `${name} takes ${plural(params.length, "argument")}, not ${args.length}`);
  for (const [i, arg] of args.entries()) {
    if (!passesAsBuffer(c, node, arg, params[i]))
      expectType(c, node.args[i], arg, c.infoOf(params[i]).type, `argument ${i + 1} of ${name}`);
    if (arg.type.kind === "pointer" && arg.view?.extent === "part")
      c.needs(node, "unrestricted_pointer_parameters", "an argument that points to a part of a variable");
  }
  checkAliasing(c, node, callee, args);
  const { type } = c.infoOf(callee);
  return type.kind === "unknown" ? UNKNOWN_INFO : valueInfo(type);
}

function callBuiltin(c: Checker, node: Call, builtin: Builtin, given: readonly NodeInfo[]): NodeInfo {
  const { name, family } = builtin;
  const types = given.map(({ type }) => type);
  const resolved = resolveOverload(builtin, types, phaseOf(given) === CONST);
  if (!resolved) return noOverload(c, node, name, given);
  const { overload, ranges } = resolved;
  if (family.extension) c.needs(node, family.extension, name);
  if (family.stages) c.summary.restrictions.push({ node, what: name, stages: family.stages });
  const args = applyOverload(c, node, overload, given);
  if (!args) return UNKNOWN_INFO;
  if (family.isConst) {
    if (breaksArgumentRule(c, node, overload, args)) return withoutValue(c, overload.result, phaseOf(args));
    return fold(c, node, overload.result, args, (values) => evaluateBuiltin(overload, values));
  }
  for (const [i, range] of ranges.entries()) if (range) checkRange(c, node, i, args[i], range);
  if (family.hasEffect && args[0]?.type.kind === "pointer" && args[0].view)
    c.summary[name.endsWith("Load") ? "reads" : "writes"].add(args[0].view.root);
  return valueInfo(overload.result);
}

function breaksArgumentRule(c: Checker, node: Call, { name, params }: Overload, args: readonly NodeInfo[]): boolean {
  const rule = ARGUMENT_RULES[name];
  const subjects = rule?.positions.map((position) => args[position]);
  if (!rule || !subjects || subjects.some(({ value }) => value === undefined)) return false;
  const element = elementOf(params[0]) ?? "float";
  const values = subjects.map(({ value }) => value as Constant);
  const isBroken = lanesOf(lanewise(values, (...lanes) => Number(rule.isBroken(element, ...lanes)))).includes(1);
  if (isBroken) c.badValue(node, phaseOf(subjects), `in ${name}, ${rule.message}`);
  return isBroken;
}

function checkRange(c: Checker, node: Call, position: number, arg: NodeInfo, { min, max, mustBeConst }: Range): void {
  const what = `argument ${position + 1} of ${node.callee}`;
  const { value, phase } = mustBeConst ? expectPhase(c, node, arg, CONST, what) : arg;
  if (value !== undefined && lanesOf(value).some((lane) => lane < min || lane > max))
    c.badValue(node, phase, `${what} must be from ${min} to ${max}`);
}
