export const WIDTH = 100;
const CONTINUATION = "    ";
/** Literals (never broken), brackets, and the spaces after a comma or an operator. */
const BREAK_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|[([{]|[)\]}]|[-,;|&+*/%^?:=<>] /g;
const BEST_BROKEN_AFTER = [",;", "|&?:", "+-", "*/%^=<>"];

interface LineBreak {
  /** Where the next line would start. */
  readonly at: number;
  readonly cost: number;
}

/** Indents a line, and breaks it where it is too long, as far out in its brackets as it can. */
export function wrap(line: string, indent: string): string {
  if (indent.length + line.length <= WIDTH || line.startsWith("#")) return indent + line;
  const continued = indent + " ".repeat(line.search(/\S/)) + CONTINUATION;
  const room = Math.max(WIDTH - continued.length, WIDTH / 2);
  const breaks = breaksIn(line);
  const pieces: string[] = [];
  let start = 0;
  for (let next = 0; next < breaks.length && line.length - start > room; ) {
    const chosen = bestBreak(breaks, next, start, room);
    pieces.push(line.slice(start, breaks[chosen].at - 1));
    start = breaks[chosen].at;
    next = chosen + 1;
  }
  pieces.push(line.slice(start));
  return indent + pieces.join(`\n${continued}`);
}

function breaksIn(line: string): LineBreak[] {
  const breaks: LineBreak[] = [];
  let depth = 0;
  for (const { 0: text, index } of line.matchAll(BREAK_TOKEN)) {
    if ("([{".includes(text)) depth++;
    else if (")]}".includes(text)) depth--;
    else if (text.endsWith(" ")) breaks.push({ at: index + 2, cost: depth * 4 + operatorCost(text[0]) });
  }
  return breaks;
}

function operatorCost(character: string): number {
  return BEST_BROKEN_AFTER.findIndex((group) => group.includes(character));
}

/** The last of the cheapest breaks that fill a third of the line or more. Failing that, the nearest. */
function bestBreak(breaks: readonly LineBreak[], first: number, start: number, room: number): number {
  let best = first;
  for (let i = first + 1; i < breaks.length && breaks[i].at - start <= room + 1; i++) {
    if (breaks[best].at - start < room / 3 || breaks[i].cost <= breaks[best].cost) best = i;
  }
  return best;
}
