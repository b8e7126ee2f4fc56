import type { Block, Call, Expression, FunctionDeclaration, Node, Statement, Variable } from "../../ir/tree.js";
import { childrenOf, isExpression, isLoop } from "../../ir/walk.js";
import { storedTypeOf } from "./added-buffers.js";
import { conditionOf, headOf, rootOf, wholeStatementOf, writersOf } from "./dependences.js";
import { block, evaluate } from "./node-builders.js";
import type { PassContext } from "./pass-context.js";
import { renumbered } from "./rewrite-tree.js";

export interface SliceExtent {
  /** Through how many variables in a row a value is followed back. */
  readonly depth: number;
  /** What stays around the last statement. With `nothing`, barriers go too, and one work-item can run the slice. */
  readonly around: "nothing" | "branches" | "loops";
  /** The statements after it stay too, since a compiler may go wrong where branches meet again. */
  readonly keepsRest?: boolean;
}

/** The statements of one function that lead to `root`, which is the statement `last` or a value in it. */
export class BackwardSlice {
  /** The variables that the slice must declare, each with the least depth at which it is read. */
  readonly variables = new Map<Variable, number>();
  private readonly kept = new Map<Node, number>();
  /** Of the branches and loops that are unwrapped, the conditions that stay for their side effects. */
  private readonly conditions = new Map<Statement, Expression>();
  /** The reads of variables that are not followed, by variable. */
  private readonly cutOff = new Map<Variable | undefined, Set<Expression>>();
  private readonly end: number;

  constructor(
    private readonly context: PassContext,
    private readonly fn: FunctionDeclaration,
    private readonly last: Statement,
    root: Node,
    private readonly extent: SliceExtent,
  ) {
    const loop = extent.around === "loops" ? [...context.ancestry(last)].findLast(isLoop) : undefined;
    const end = extent.keepsRest ? fn : loop;
    this.end = end ? context.span(end)[1] : context.position(last);
    this.visit(root, 1);
    this.keepAround(last, 2);
    if (extent.around === "nothing" || fn !== context.kernel) return;
    for (const node of context.within(fn)) {
      const isRest = extent.keepsRest && context.position(node) >= context.span(last)[1];
      if ((isRest || node.kind === "Return") && wholeStatementOf(context, node) === node)
        this.keep(node as Statement, Infinity);
    }
  }

  /** The values that the slice reads and does not compute. */
  get inputs(): Expression[] {
    return [...this.cutOff.values()].flatMap((reads) => [...reads]);
  }

  /** The function's body with only the slice in it, and `ending` in the place of the last statement. */
  body(ending: Statement, from = this.fn.body): Block {
    const body: Statement[] = [];
    let hasBarrier = false;
    for (const statement of from?.body ?? []) {
      const part = this.partOf(statement, ending);
      const barrier: Call | undefined = part || hasBarrier ? undefined : this.barrierIn(statement);
      if (part) body.push(part);
      if (barrier) body.push(evaluate(renumbered(barrier)));
      hasBarrier = !part && (hasBarrier || barrier !== undefined);
    }
    return block(body);
  }

  private partOf(statement: Statement, ending: Statement): Statement | undefined {
    if (statement === this.last) return this.unwrapped(statement, [ending]);
    if (statement.kind === "Typedef" || statement.kind === "TypeDeclaration") return statement;
    if (this.kept.has(statement)) return this.pruned(statement, ending);
    const inner = childrenOf(statement).find((child) => this.context.contains(child, this.last));
    const from = statement.kind === "Block" ? statement : (inner as Block);
    const condition = this.conditions.get(statement);
    const effects = condition ? [evaluate(condition)] : [];
    return inner && this.unwrapped(statement, [...effects, ...this.body(ending, from).body]);
  }

  private unwrapped(statement: Statement, body: readonly Statement[]): Statement {
    const init = statement.kind === "For" ? statement.init : [];
    const declared = init.filter((each) => each.kind === "Variable" && this.variables.has(each));
    return body.length === 1 && declared.length === 0 && body[0].kind !== "Variable"
      ? body[0]
      : block([...declared, ...body]);
  }

  private pruned(statement: Statement, ending: Statement): Statement {
    if (statement.kind === "Block") return this.body(ending, statement);
    if (
      isLoop(statement) ||
      statement.kind === "Switch" ||
      statement.kind === "CaseClause" ||
      statement.kind === "Continuing"
    )
      return { ...statement, body: this.body(ending, statement.body) };
    if (statement.kind !== "If") return statement;
    const { consequent, alternate } = statement;
    return {
      ...statement,
      consequent: this.body(ending, consequent),
      alternate: this.body(ending, alternate ?? block([])),
    };
  }

  /** One barrier stands for all in the statements that go, since drivers compile the code around it in another way. */
  private barrierIn(statement: Statement): Call | undefined {
    const { context } = this;
    if (this.extent.around === "nothing" || context.position(statement) >= this.end) return undefined;
    const reached = new Set<Node>([statement]);
    for (const root of reached) {
      for (const call of context.within(root).filter((node) => node.kind === "Call")) {
        if (context.syntax.isBarrier(call.callee)) return call;
        reached.add(context.analysis.declarationOf(call) ?? root);
      }
    }
    return undefined;
  }

  private isUnwrapped(statement: Statement): boolean {
    if (!this.context.contains(statement, this.last)) return false;
    const { around } = this.extent;
    return statement === this.last || !(statement.kind === "If" ? around !== "nothing" : around === "loops");
  }

  private keep(statement: Statement, depth: number): void {
    const { context, kept } = this;
    if (context.position(statement) >= this.end || this.isUnwrapped(statement)) return;
    if (kept.has(statement) && (kept.get(statement) ?? 0) <= depth) return;
    kept.set(statement, depth);
    for (const part of headOf(statement)) this.visit(part, depth, isLoop(statement) ? statement : undefined);
    if (isLoop(statement) || statement.kind === "Switch")
      for (const part of context.partsOf(statement)) this.keep(part, depth);
    this.keepAround(statement, depth);
  }

  private keepAround(statement: Statement, depth: number): void {
    const outer = wholeStatementOf(this.context, this.context.parent(statement));
    if (outer && this.isUnwrapped(outer)) this.keepAround(outer, depth);
    else if (outer) this.keep(outer, depth);
  }

  /** `loop` is the one whose head is visited. */
  private visit(node: Node, depth: number, loop?: Statement): void {
    const { context } = this;
    if (node.kind === "Call" && this.extent.around === "nothing" && context.syntax.isLaunchQuery(node.callee)) {
      this.cut(undefined, node);
      return;
    }
    const variable = isExpression(node) ? rootOf(context, node) : undefined;
    // Without what changes its condition, a loop would not end.
    if (variable && loop && writersOf(context, variable).some((writer) => context.contains(loop, writer)))
      this.follow(variable, Math.min(depth, this.extent.depth));
    if (variable && isExpression(node) && this.canBeInput(node) && !this.isFollowed(variable, node, depth)) {
      this.cut(variable, node);
      return;
    }
    if (variable) this.follow(variable, depth);
    for (const child of childrenOf(node)) this.visit(child, depth, loop);
  }

  private canBeInput(node: Expression): boolean {
    return !!storedTypeOf(this.context, node) && this.context.isRead(node) && this.context.isPure(node);
  }

  private isFollowed(variable: Variable, read: Node, depth: number): boolean {
    const { context, extent } = this;
    if (this.variables.has(variable) || !context.contains(this.fn, variable)) return true;
    if (context.parent(variable) === this.fn)
      return (
        this.fn === context.kernel &&
        (extent.around !== "nothing" || (read.kind === "Name" && context.parameters.includes(variable)))
      );
    if (depth <= extent.depth || wholeStatementOf(context, variable) === wholeStatementOf(context, read)) return true;
    return extent.around !== "nothing" && !context.observed(read)?.invariant && this.isIndex(variable);
  }

  /** Whether it is computed from the work-item's ids alone, and so still fits when the launch shrinks. */
  private isIndex(variable: Variable): boolean {
    const { context } = this;
    if (!variable.init || writersOf(context, variable).length > 1) return false;
    return context.within(variable.init).every((node) => {
      if (node.kind === "Call") return context.syntax.isLaunchQuery(node.callee);
      const read = isExpression(node) ? rootOf(context, node) : undefined;
      return (
        !read ||
        context.isBuiltinInput(read) ||
        (node.kind === "Name" && read !== variable && (context.observed(node)?.invariant || this.isIndex(read)))
      );
    });
  }

  private cut(variable: Variable | undefined, read: Expression): void {
    this.cutOff.set(variable, (this.cutOff.get(variable) ?? new Set<Expression>()).add(read));
  }

  private follow(variable: Variable, depth: number): void {
    const { context, variables } = this;
    if (!context.contains(this.fn, variable) && !context.isModuleState(variable)) return;
    if (variables.has(variable) && (variables.get(variable) ?? 0) <= depth) return;
    variables.set(variable, depth);
    const reads = this.cutOff.get(variable) ?? [];
    this.cutOff.delete(variable);
    // Without a limit all depths are alike, and nothing is visited twice.
    const next = this.extent.depth === Infinity ? depth : depth + 1;
    for (const read of reads) this.visit(read, next);
    if (variable.init && context.parent(variable).kind === "For") this.visit(variable.init, next);
    for (const writer of writersOf(context, variable).filter((each) => context.contains(this.fn, each))) {
      if (depth <= this.extent.depth || context.contains(writer, variable)) this.keep(writer, next);
      const condition = conditionOf(writer);
      if (!condition || depth > this.extent.depth || writer === this.last || !this.isUnwrapped(writer)) continue;
      if (context.contains(writer, variable) || this.conditions.has(writer)) continue;
      this.conditions.set(writer, condition);
      this.visit(condition, next);
    }
  }
}
