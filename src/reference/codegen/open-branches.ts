// The code for an `if` whose test may go either way, in the `affine` style. As in `compile/control-taint.ts`, it goes
// this run's way, and then takes the bound from all that either way might change.
import { COMPARISONS } from "../../ir/operators.js";
import type { If, Node } from "../../ir/tree.js";
import { isFloat } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import type { Builder } from "../compile/builder.js";
import { controlledBy, type PossibleWrite, possibleWrites } from "../compile/possible-writes.js";
import { rootOf } from "../compile/unknown-writes.js";
import { storedSize } from "../compile/variables.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Cause, FatPointer } from "../runtime/values.js";
import { codeOf, setUnbounded } from "./affine-slots.js";
import type { Emitter } from "./emitter.js";
import { regionOf } from "./load-store.js";
import { addressOf } from "./lvalues.js";

/** `arms` writes the branch for the code that `condition` gives. */
export function branch(e: Emitter, node: If, condition: () => string, arms: (truth: string) => void): void {
  const writes = e.isAffine ? writesToTaint(e.b, node) : undefined;
  if (!writes) {
    arms(condition());
    return;
  }
  const { openCauses } = e;
  const cause = e.module.name();
  e.line(`let ${cause}`);
  try {
    e.openCauses = [...openCauses, cause];
    e.isInCondition = true;
    const truth = condition();
    e.isInCondition = false;
    arms(truth);
  } finally {
    e.openCauses = openCauses;
    e.isInCondition = false;
  }
  e.nested(`if(${cause}!==undefined)`, () => {
    e.line("run.hasUsedTaint=true");
    for (const write of writes) taint(e, write, cause);
  });
}

/** Those that outlive the statement. Undefined unless it tests floats, and changes only floats and private memory. */
function writesToTaint(b: Builder, node: If): PossibleWrite[] | undefined {
  const isFloatTest = (part: Node): boolean =>
    part.kind === "Binary" && part.operator in COMPARISONS && isFloat(b.analysis.operandTypeOf(part));
  if (!nodesOf(node.condition).some(isFloatTest) || controlledBy(b, node) !== node || b.waits(node)) return undefined;
  const inner = new Set<Node | undefined>(nodesOf(node));
  const writes = possibleWrites(b, [node]).filter((write) => {
    if (write.kind === "element") return !inner.has(rootOf(b, write.target));
    return !("variable" in write && inner.has(write.variable));
  });
  const canTaint = (write: PossibleWrite): boolean => {
    if (!("variable" in write)) return write.kind === "element";
    const type = b.typeOf(write.variable);
    if (write.kind === "pointee") return type.kind === "pointer";
    return b.registerOf(write.variable) === undefined ? b.slots.has(write.variable) : isFloat(type);
  };
  return writes.every(canTaint) ? writes : undefined;
}

function taint(e: Emitter, write: PossibleWrite, cause: string): void {
  if (write.kind === "element") {
    const [region, at] = addressOf(e, write.target);
    e.line(e.call(taintBytes, region, cause, at, storedSize(e.b.typeOf(write.target))));
  } else if ("variable" in write) {
    const register = e.registers.get(write.variable);
    if (register?.mask && write.kind === "pointee") e.bailIf(`${register.mask}===0`);
    if (!register) e.line(e.call(taintBytes, regionOf(e, e.blocks.get(write.variable) as string), cause));
    else if (write.kind === "pointee") e.line(e.call(taintBytes, register.parts[0], cause));
    else
      for (const slot of register.parts)
        e.line(e.call(setUnbounded, slot, `${slot}.value`, e.call(codeOf, "run", cause)));
  }
}

function taintBytes({ block }: FatPointer, cause: Cause, at = 0, size = block.size): void {
  if (block.space !== "private" || at < 0 || at + size > block.size) throw BAILOUT;
  if (!block.readOnly) block.setCause(at, size, cause);
}
