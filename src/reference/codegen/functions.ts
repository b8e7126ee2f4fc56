// The code for a function, and for the kernel, which takes no parameters in generated code.
import type { FunctionDeclaration, Variable } from "../../ir/tree.js";
import type { Lane, Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { isRestrict } from "../compile/functions.js";
import { rootOf } from "../compile/unknown-writes.js";
import type { FatPointer, RuntimeValue } from "../runtime/values.js";
import { enterRestricted } from "./accesses.js";
import { type Emitter, isAddress, type Parts, partCount } from "./emitter.js";
import { hasPointers, privateBlock } from "./load-store.js";
import { initialise, returnFrom, statement } from "./statements.js";

/** Gives its parameters and its body. One that waits is a generator, which yields a path hash at each barrier. */
export function functionCode(e: Emitter, declaration: FunctionDeclaration): string {
  const params = declaration.params.map((param) =>
    Array.from({ length: partCount(e.b.typeOf(param)) }, () => e.module.name()),
  );
  functionBody(e, declaration, params, false);
  const context = e.waits ? ["frame", "depth", "path"] : [];
  return `(${[...context, ...params.flat()]}){\n${[...e.prologue, ...e.lines].join("\n")}\n}`;
}

/**
 * The same for the kernel. `args` gives the parts of its arguments, and `frame` is the code for a work-item's slots. To
 * make a generator is slow, so one yields nothing when its work-item has ended, and then runs that of the next group.
 */
export function kernelCode(e: Emitter, kernel: FunctionDeclaration, args: readonly Parts[], frame: string): string {
  if (e.waits) e.returning = "break end;";
  functionBody(e, kernel, args, true);
  const [prologue, body] = [e.prologue, e.lines].map((lines) => lines.join("\n"));
  if (!e.waits) return `(){\n${prologue}${body}\n}`;
  return `(){const frame=${frame},depth=0,path=0;\n${prologue}for(;;){end:{\n${body}\n}yield}}`;
}

/** The parts of a kernel's argument: literals, or variables that `binder` sets for each run. */
export function argumentParts(binder: Emitter, type: Type, value: RuntimeValue, code: string): Parts {
  if (type.kind === "numeric") return ([value].flat() as Lane[]).map((lane) => binder.literal(type.element, lane));
  const name = binder.module.runVariable();
  binder.line(`${name}=${binder.unboxed(type, code)[0]}`);
  return isAddress(type) ? [name, `${(value as FatPointer).offset}`] : [name];
}

function isChanged({ b }: Emitter, variable: Variable): boolean {
  return nodesOf(b.owner).some(
    (node) => (node.kind === "Assign" || node.kind === "Update") && rootOf(b, node.target) === variable,
  );
}

function functionBody(e: Emitter, declaration: FunctionDeclaration, args: readonly Parts[], isKernel: boolean): void {
  const { b } = e;
  const endings: string[] = [];
  for (const [index, param] of declaration.params.entries()) {
    const type = b.typeOf(param);
    const parts = args[index];
    if (isRestrict(param) && isAddress(type) && !declaration.specifiers.includes("kernel"))
      endings.push(`${e.temp(e.call(enterRestricted, "run", parts[0]))}.restrictedCalls--;`);
    if (b.registerOf(param) !== undefined) {
      // A slot is the caller's, and the kernel's arguments are those of all work-items.
      const own = (isKernel || e.inSlots(type)) && isChanged(e, param) ? e.variable(type) : parts;
      if (own !== parts) e.assign(type, own, parts);
      e.registers.set(param, { parts: own });
      continue;
    }
    const block = privateBlock(e, param, type);
    e.blocks.set(param, block);
    initialise(e, block, 0, type, param, parts);
    e.line(`${block}.readOnly=${b.analysis.storageOf(param)?.const === true}`);
    if (hasPointers(e, param)) endings.push(`${block}.endPointers();`);
  }
  // Calls without loops can take many steps too.
  if (b.unit.callsIn(declaration).some((call) => b.unit.calleeOf(call))) e.bailIf("run.steps>run.stepLimit");
  if (declaration.body) statement(e, declaration.body, { endings });
  if (b.typeOf(declaration).kind === "void") returnFrom(e, undefined, { endings });
  else e.line("throw bailout");
}
