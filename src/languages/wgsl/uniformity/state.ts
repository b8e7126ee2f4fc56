import type { Analysis } from "../../../ir/analysis.js";
import type { Attribute, Call, FunctionDeclaration, Variable } from "../../../ir/tree.js";
import type { Scope } from "./builtins.js";
import { Contents } from "./contents.js";
import { type Demand, needing, type Tags, type Vertex } from "./graph.js";

/** The analysis of a module for one scope. */
export interface ModuleState {
  readonly analysis: Analysis;
  readonly scope: Scope;
  tagsOf(declaration: FunctionDeclaration): Tags;
}

/** A reference or a pointer. */
export interface View {
  /** A variable, or a parameter that is a pointer. */
  readonly root: Variable;
  /** Which memory it is, not what that holds. */
  readonly address: Vertex;
  readonly isWhole: boolean;
}

/** The analysis of one function, at the point that it has reached. */
export class FunctionState {
  flow: Vertex = needing();
  readonly contents = new Contents();
  /** The parameters and the `let`s. */
  readonly values = new Map<Variable, Vertex | View>();
  readonly result = needing();
  /** What the pointer parameters point to when the function returns. */
  readonly outputs = new Map<Variable, Vertex>();
  /** `call` is that of the built-in, or of a function that leads to it. */
  readonly demands: { readonly vertex: Vertex; readonly demand: Demand; readonly call: Call }[] = [];

  /** `severities` holds those that the diagnostic filters round this point give, by rule. */
  constructor(
    readonly module: ModuleState,
    public severities: ReadonlyMap<string, string>,
  ) {}

  filter(attributes: readonly Attribute[]): void {
    for (const { name, args } of attributes) {
      const [severity, rule] = args;
      if (name !== "diagnostic" || severity.kind !== "Name" || rule.kind !== "Name") continue;
      this.severities = new Map(this.severities).set(rule.name, severity.name);
    }
  }
}
