import type { Frontend } from "../../ir/frontend.js";
import { analyse } from "./check/analyse.js";
import { isPureBuiltin } from "./check/predeclared.js";
import { dialectOf } from "./dialect.js";
import { parseProgram, readProgram } from "./parse/parse.js";
import { print } from "./print.js";

export const frontend: Frontend = {
  read: readProgram,
  parse: parseProgram,
  defaultMacros: () => new Map(),
  dialectOf,
  analyse,
  print,
  isPureBuiltin,
};
