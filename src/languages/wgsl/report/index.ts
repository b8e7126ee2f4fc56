import type { LanguageReports } from "../../../report/language-reports.js";
import { describeDispatch, describeSystem } from "./describe.js";
import { reproPage } from "./reproducers/page.js";
import { reproScript } from "./reproducers/script.js";
import { callInLet, spelledOutAssignment } from "./rewrites/assignments.js";
import { barrier, finalReturn, loopStatement, noShortCircuit } from "./rewrites/control-flow.js";
import { explicitLayout } from "./rewrites/layout.js";
import { opaqueCondition, opaqueIndex } from "./rewrites/opaque.js";
import { pointerToCopy } from "./rewrites/pointers.js";
import { hoistedVariable, letToVar, zeroAssignment, zeroInitializer } from "./rewrites/variables.js";
import { settingsOf } from "./settings.js";
import { survey } from "./survey.js";
import { verified, verify } from "./verify.js";

export const reports: LanguageReports = {
  syntax: "wgsl",
  checkedFaults: "data races, accesses out of bounds and endless loops",
  cleanChecks: {},
  describeLaunch: describeDispatch,
  describeSystem,
  survey,
  reproducers: (spec) => [
    {
      name: "repro.html",
      description: "one page that runs the shader in a browser and shows the result",
      text: reproPage(spec),
    },
    {
      name: "repro.mjs",
      description: "the same for Deno, and for Node with the `webgpu` package. It exits 1 on the bug and 0 without it",
      text: reproScript(spec),
    },
  ],
  verified,
  verify,
  rewrites: [
    zeroInitializer,
    letToVar,
    spelledOutAssignment,
    finalReturn,
    explicitLayout,
    noShortCircuit,
    zeroAssignment,
    hoistedVariable,
    callInLet,
    pointerToCopy,
    loopStatement,
    barrier,
    opaqueIndex,
    opaqueCondition,
  ],
  settingsOf,
};
