// The specification's uniformity analysis: it proves that all invocations reach a barrier, a derivative or a subgroup
// operation together. Functions are analysed once, callees first.
import type { Analysis, Problem } from "../../../ir/analysis.js";
import type { Attribute, Call, FunctionDeclaration, Variable } from "../../../ir/tree.js";
import { spaceNameOf } from "../types.js";
import { COLLECTIVES, isUniformInput, type Scope } from "./builtins.js";
import {
  type Cause,
  type Demand,
  type Dependence,
  dependenceOf,
  needing,
  nonUniform,
  type Tags,
  type Vertex,
} from "./graph.js";
import { FunctionState, type ModuleState } from "./state.js";
import { analyseBody } from "./statements.js";

/** For a module with no other error. `calls` are its calls of built-ins: with no collective one, nothing is analysed. */
export function uniformityProblems(analysis: Analysis, calls: Iterable<Call>): Problem[] {
  const scopes = new Set<Scope>();
  for (const { callee } of calls) {
    const collective = COLLECTIVES.get(callee);
    if (collective) scopes.add(collective.scope);
  }
  return [...scopes].flatMap((scope) => new ModuleAnalysis(analysis, scope).run());
}

class ModuleAnalysis implements ModuleState {
  private readonly tags = new Map<FunctionDeclaration, Tags>();
  private readonly severities = new Map<string, string>();
  private readonly problems: Problem[] = [];

  constructor(
    readonly analysis: Analysis,
    readonly scope: Scope,
  ) {}

  run(): Problem[] {
    for (const node of this.analysis.program.body) {
      const filter = node.kind === "Pragma" && /^diagnostic\s*\(\s*(\w+)\s*,\s*(\w+)[\s,]*\)/.exec(node.text);
      if (filter) this.severities.set(filter[2], filter[1]);
      if (node.kind === "Function") this.tagsOf(node);
    }
    return this.problems;
  }

  tagsOf(declaration: FunctionDeclaration): Tags {
    const tags = this.tags.get(declaration) ?? this.analyse(declaration);
    this.tags.set(declaration, tags);
    return tags;
  }

  private analyse(declaration: FunctionDeclaration): Tags {
    const { params, attributes, body } = declaration;
    const f = new FunctionState(this, this.severities);
    const inputs = [f.flow, ...params.flatMap((param) => this.declareParameter(f, declaration, param))];
    f.filter(attributes);
    if (body) analyseBody(f, body);
    const outputs = new Map<number, Dependence>();
    for (const [param, output] of f.outputs) outputs.set(params.indexOf(param), dependenceOf(output, inputs));
    return { demands: this.checkDemands(f, inputs), result: dependenceOf(f.result, inputs), outputs };
  }

  /** Gives its two inputs. */
  private declareParameter(f: FunctionState, owner: FunctionDeclaration, param: Variable): [Vertex, Vertex] {
    const type = this.analysis.typeOf(param);
    const value = this.isVaryingInput(owner, param) ? nonUniform(param, param.name) : needing();
    const held = needing();
    f.values.set(param, type.kind === "pointer" ? { root: param, address: value, isWhole: true } : value);
    if (type.kind === "pointer" && spaceNameOf(type.storage) === "function") {
      f.contents.set(param, held);
      f.outputs.set(param, needing());
    }
    return [value, held];
  }

  /** The members of a struct are not told apart. */
  private isVaryingInput({ specifiers, attributes }: FunctionDeclaration, param: Variable): boolean {
    if (!specifiers.includes("kernel")) return attributes.some(({ name }) => name === "vertex" || name === "fragment");
    const type = this.analysis.typeOf(param);
    const isUniform = ({ name, args: [word] }: Attribute) =>
      name === "builtin" && word.kind === "Name" && isUniformInput(word.name, this.scope);
    const parts = type.kind === "record" ? type.fields.map((field) => field.declaration) : [param];
    return !parts.every((part) => part.attributes.some(isUniform));
  }

  /** Reports those that fail here, and gives those that the callers must meet. */
  private checkDemands(f: FunctionState, inputs: readonly Vertex[]): Map<number, Demand> {
    const passedOn = new Map<number, Demand>();
    const seen = new Set<Vertex>();
    for (const severity of ["error", "warning"]) {
      for (const { vertex, demand, call } of f.demands.filter((each) => each.demand.severity === severity)) {
        const { cause, inputs: used } = dependenceOf(vertex, inputs, seen);
        if (cause) this.problems.push(problemOf(demand, call, cause));
        else for (const position of used) passedOn.set(position, demand);
      }
    }
    return passedOn;
  }
}

function problemOf({ builtin, argument, severity }: Demand, call: Call, { node, what }: Cause): Problem {
  const subject = call === builtin ? builtin.callee : `${builtin.callee}, which ${call.callee} leads to,`;
  const need = argument === undefined ? "uniform control flow" : `a uniform ${["first", "second"][argument]} argument`;
  const place = node.at ? ` (line ${node.at.line})` : "";
  const message = `${subject} needs ${need}, but that depends on ${what}${place}, which may differ between invocations`;
  return { severity, code: "uniformity", message, at: call.at };
}
