import type { LanguageReports } from "../../../report/language-reports.js";
import { describeLaunch } from "./launch.js";
import { commandOn, reproC } from "./reproducers/c.js";
import { piglitTest } from "./reproducers/piglit.js";
import { reproPython } from "./reproducers/python.js";
import { extraBarrier } from "./rewrites/barrier.js";
import { boolToInt } from "./rewrites/bool-to-int.js";
import { noContraction } from "./rewrites/floats.js";
import { alwaysInlining, noInlining, noOptimizing, parameterCopy } from "./rewrites/functions.js";
import { noUnrolling, noVectorizing, whileToFor } from "./rewrites/loops.js";
import { volatileMemory, volatileVariable } from "./rewrites/volatile.js";
import { settingsOf } from "./settings.js";
import { survey } from "./survey.js";
import { describeSystem } from "./system.js";
import { verifyRepro } from "./verify.js";

export const reports: LanguageReports = {
  syntax: "c",
  checkedFaults:
    "undefined behaviour: uninitialized values; accesses out of bounds, misaligned or after an object's life; " +
    "aliasing; data races; barrier divergence; signed overflow; unsequenced changes; and unspecified values that " +
    "reach an output",
  cleanChecks: { Oclgrind: "Oclgrind reports nothing.", clang: "clang accepts the kernel under strict warnings." },
  describeLaunch,
  describeSystem,
  survey,
  reproducers: (spec) => [
    {
      name: "repro.c",
      description: "C99 with the kernel and data inside. It exits 1 on the bug and 0 on a correct driver",
      text: reproC(spec),
    },
    { name: "repro.py", description: "the same for PyOpenCL", text: reproPython(spec) },
    { name: "piglit.cl", description: "a test for piglit's `cl-program-tester`", ...piglitTest(spec) },
  ],
  verified: () => ({ name: "repro.c", isBuilt: true, command: commandOn(process.platform) }),
  verify: verifyRepro,
  rewrites: [
    boolToInt,
    whileToFor,
    volatileVariable,
    volatileMemory,
    noUnrolling,
    parameterCopy,
    noInlining,
    alwaysInlining,
    extraBarrier,
    noContraction,
    noVectorizing,
    noOptimizing,
  ],
  settingsOf,
};
