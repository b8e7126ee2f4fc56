// Moves statements out of a long generated function, into functions of their own.
//
// V8's time to optimize a function grows faster than its length, and a path that runs for the first time makes it start
// again. Each thread of a launch pays for that.
//
// It reads the lines as text: `v1` is a local, which one `let` or `const` declares alone, and `l1` is a label. Of a
// function's other locals, only `frame` occurs in statements that do not wait.
import type { Emitter } from "./emitter.js";

/** Fewer lines are not worth a call. */
const LEAST_LINES = 80;

const LOCAL = /\b(?:v\d+|frame)\b/g;
const DECLARED = /(?<=\b(?:let|const) )v\d+/g;
const ASSIGNED = /\bv\d+(?=\+\+|--|[-+*&|^?]*=[^=])/g;
const LABEL = /^l\d+(?=:)/gm;
const JUMP = /\b(?:break (\w+)|return ?([^;]*));/g;

/** Replaces the lines from `start` on by a call, if they are many. They must be whole statements that do not wait. */
export function outlineIfLong(e: Emitter, start: number): boolean {
  if (e.lines.slice(start).filter((line) => line.length > 1).length < LEAST_LINES) return false;
  const { module } = e;
  const code = e.lines.splice(start).join("\n");
  const namesOf = (pattern: RegExp): Set<string> => new Set(code.match(pattern));
  const [declared, assigned, labels] = [DECLARED, ASSIGNED, LABEL].map(namesOf);
  const params = [...namesOf(LOCAL)].filter((name) => !declared.has(name));
  const results = params.filter((name) => assigned.has(name)).map((name) => [name, module.runVariable()]);

  // A jump out of the lines ends the function with a number, and the caller then makes it.
  const [exit, returned] = [module.name(), module.runVariable()];
  const jumps: string[] = [];
  const body = code.replace(JUMP, (jump, label?: string, value?: string) => {
    if (label && labels.has(label)) return jump;
    const own = value ? `return ${returned};` : jump;
    if (!jumps.includes(own)) jumps.push(own);
    return `{${value ? `${returned}=${value};` : ""}${exit}=${jumps.indexOf(own)};break body}`;
  });
  const givesResults = results.map(([name, result]) => `${result}=${name};`).join("");
  const callee = module.define(`function(${params}){let ${exit}=-1;body:{\n${body}\n}${givesResults}return ${exit}}`);
  e.line(`const ${exit}=${callee}(${params})`);
  for (const [name, result] of results) e.line(`${name}=${result}`);
  for (const [index, jump] of jumps.entries()) e.lines.push(`if(${exit}===${index})${jump}`);
  return true;
}
