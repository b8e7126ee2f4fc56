// A branch on a value that a driver need not agree on. Whichever way this run goes, all that either way might change
// is then tainted. Nothing here is compiled until such a branch is taken.
import type { Expression, Node, Variable } from "../../ir/tree.js";
import { isLoop, nodesOf } from "../../ir/walk.js";
import type { Frame } from "../runtime/frame.js";
import { type Cause, FatPointer, type Image, taintAll, UNSET } from "../runtime/values.js";
import type { Builder } from "./builder.js";
import { addressOf } from "./lvalues.js";
import { controlledBy, type PossibleWrite, possibleWrites } from "./possible-writes.js";
import { opaqueWrites } from "./unknown-writes.js";
import { blockOf, registerOf, storedSize } from "./variables.js";

/** Pointers may change on the way, so what they reach is tainted both before and after. */
type Tainter = (frame: Frame, cause: Cause, when: "before" | "after") => void;

export function tainterOf(b: Builder, code: () => readonly Node[]): Tainter {
  let tainters: readonly Tainter[] | undefined;
  return (frame, cause, when) => {
    tainters ??= possibleWrites(b, code()).map((write) => writeTainter(b, write));
    for (const taintWrites of tainters) taintWrites(frame, cause, when);
  };
}

/** For a statement that branches: what notes that its condition had this cause. */
export function controlTainterOf(b: Builder, statement: Node): (frame: Frame, cause: Cause) => void {
  let region: Node | undefined;
  const taintWrites = tainterOf(b, () => (region === b.owner ? codeFrom(b, statement) : [region ?? statement]));
  return (frame, cause) => {
    region ??= controlledBy(b, statement);
    const span = b.spans.get(region);
    const [start, end] = [span?.start ?? 0, span?.end.at ?? Infinity];
    for (let open = frame.controlTaint; open; open = open.outer) if (open.start <= start && end <= open.end) return;
    taintWrites(frame, cause, "before");
    const taintOnExit = (): void => {
      taintWrites(frame, cause, "after");
      if (!span) frame.result = taintAll(frame.result, cause);
    };
    frame.controlTaint = { start, end, outer: frame.controlTaint, taintOnExit };
  };
}

/** All that may run from this statement on, to the end of the function. */
function codeFrom(b: Builder, statement: Node): Node[] {
  if (nodesOf(b.owner).some((node) => node.kind === "Goto")) return [b.owner];
  const line = b.ancestry(statement);
  const outermost = Math.max(0, line.findLastIndex(isLoop));
  const following = line.slice(outermost + 1).flatMap((parent, index) => {
    if (parent.kind !== "Block") return [];
    return parent.body.slice((parent.body as readonly Node[]).indexOf(line[outermost + index]) + 1);
  });
  return [line[outermost], ...following];
}

function writeTainter(b: Builder, write: PossibleWrite): Tainter {
  switch (write.kind) {
    case "element":
      return elementTainter(b, write.target);
    case "variable":
      return variableTainter(b, write.variable);
    case "pointee":
      return pointeeTainter(b.registerOf(write.variable) as number);
    case "opaque":
      return opaqueWrites(b, write.node);
    case "stdout":
      return ({ run }, cause) => run.taintStdout(cause);
    case "memory":
      return ({ run }, cause) => {
        for (const block of run.reachableBlocks()) run.taintObject(block.pointer, cause);
      };
  }
}

function elementTainter(b: Builder, target: Expression): Tainter {
  const address = addressOf(b, target);
  const size = storedSize(b.typeOf(target));
  const registers = nodesOf(target).flatMap((node) => (node.kind === "Name" ? (registerOf(b, node) ?? []) : []));
  return (frame, cause, when) => {
    if (when === "before" || registers.some((register) => frame.registers[register] === undefined)) return;
    frame.run.muted = UNSET;
    const { block, offset, history } = address(frame);
    frame.run.muted = undefined;
    if (history?.cause) frame.run.taintObject(block.pointer, cause);
    else if (offset >= 0 && offset + size <= block.size) block.setCause(offset, size, cause);
  };
}

function variableTainter(b: Builder, variable: Variable): Tainter {
  const register = b.registerOf(variable);
  if (register !== undefined) {
    return ({ registers }, cause, when) => {
      if (when === "after") registers[register] = taintAll(registers[register], cause);
    };
  }
  const blockIn = blockOf(b, variable);
  return (frame, cause, when) => {
    if (when === "before") return;
    const block = blockIn(frame);
    if (block.space === "private") block.setCause(0, block.size, cause);
    else frame.run.taintObject(block.pointer, cause);
  };
}

function pointeeTainter(register: number): Tainter {
  return ({ run, registers }, cause) => {
    const value = registers[register];
    if (value instanceof FatPointer) run.taintObject(value, cause);
    else if (typeof value === "object" && "format" in value) run.taintObject((value as Image).block.pointer, cause);
  };
}
