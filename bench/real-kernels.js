// Writes the trigger of an example's bug into five large kernels of real applications, as cases for run.js.
// The kernels belong to their authors, so they are read from captures and written outside the project.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Option, program } from "commander";
import { withoutPreprocessorOptions } from "../dist/case/build-options.js";
import { caseFiles } from "../dist/case/save.js";
import { loadCase } from "../dist/index.js";
import { countTokens } from "../dist/ir/tokens.js";
import { numericName } from "../dist/ir/types.js";
import { opencl } from "../dist/languages/opencl/language.js";
import { syntax } from "../dist/languages/opencl/passes/syntax.js";
import { rewrite } from "../dist/reduce/edits/rewrite-tree.js";
import { TreeIndex } from "../dist/reduce/edits/tree-index.js";
import { interpret } from "../dist/reference/interpret.js";
import { printHeading, printRow } from "./measure.js";

/** `nth` chooses among the launches of that name. `depth` is where the trigger goes among the assignments, from 0 to 1. */
const KERNELS = [
  { application: "clblast", kernel: "XgemmDirectTN", element: "float", depth: 0.5 },
  { application: "clfft", kernel: "fft_fwd", nth: 1, element: "float", depth: 0.3 },
  { application: "opencv", kernel: "pyrDown", element: "float", depth: 0.7 },
  { application: "openmm", kernel: "findBlocksWithInteractions", element: "float", depth: 0.3 },
  // Its literals would be doubles on only one of the sides.
  {
    application: "pyopencl",
    kernel: "rng_gen_threefry4x32_normal",
    element: "uint",
    depth: 0.5,
    options: "-cl-single-precision-constant",
  },
];
const MAX_STEPS = 1e8;

/** `error` is 0, and `wrong` where the driver's bug shows. */
const TRIGGERS = {
  "struct-by-value": {
    sides: { bad: { device: "rusticl", env: { RUSTICL_ENABLE: "llvmpipe" } }, good: { device: "pocl" } },
    declarations: `typedef struct { int stock; int price; } Item;
      int value_after_sale(Item item, int sold) {
        item.stock -= sold;
        return item.stock * item.price;
      }`,
    statements: "Item sale_item = {10, 3}; int sale_value = value_after_sale(sale_item, 2);",
    error: "sale_value + sale_item.stock - 34",
    wrong: "-2",
  },
  "gpu-physics": {
    sides: { bad: { device: "nvidia" }, good: { device: "nvidia", options: "-cl-opt-disable" } },
    declarations: "",
    statements: "const short item_age = min(max((short)get_global_id(0), (short)63), (short)0);",
    error: "clz(item_age) - 16",
    wrong: "16",
  },
};

function triggerFor(type, error = trigger.error) {
  const { body } = opencl.parse(`${trigger.declarations} void site() { ${trigger.statements} (${type})(${error}); }`);
  const statements = body.at(-1).body.body;
  return { declarations: body.slice(0, -1), statements: statements.slice(0, -1), error: statements.at(-1).expression };
}

/** The program with the trigger's error added to the value of one assignment. */
function withTrigger(tree, assignment, { declarations, statements, error }) {
  const { value } = assignment;
  const changes = new Map([[value, { kind: "Binary", operator: "+", left: value, right: error }]]);
  const edited = rewrite(tree.analysis.program, syntax, changes, new Map([[tree.parent(assignment), statements]]));
  return { ...edited, body: [...declarations, ...edited.body] };
}

/** Takes the first assignment from `depth` on at which the error reaches the output, and causes no fault. */
function writeTrigger(launch, { element, depth }) {
  const dialect = opencl.dialectOf(launch.options);
  const run = (edited, trace) =>
    interpret({ program: edited, dialect, launch, maxSteps: MAX_STEPS, once: true, trace });
  const tree = new TreeIndex(opencl.analyse(opencl.read(launch).program, dialect), opencl);
  const right = run(tree.analysis.program, {});
  if (right.status !== "ok")
    program.error(`The reference cannot run ${launch.kernel}: ${(right.fault ?? right).message}`);
  const assignments = tree.all("Assign").filter((node) => {
    const statement = tree.parent(node);
    const ran = statement === tree.statementOf(node) && right.trace.counts[tree.position(statement)] > 0;
    return ran && statement.kind === "ExpressionStatement" && tree.analysis.typeOf(node.value).element === element;
  });
  for (const assignment of assignments.slice(Math.floor(depth * assignments.length))) {
    const type = numericName(tree.analysis.typeOf(assignment.value));
    const wrong = run(withTrigger(tree, assignment, triggerFor(type, trigger.wrong)));
    if (wrong.status === "ok" && wrong.buffers.some((bytes, at) => Buffer.compare(bytes, right.buffers[at]) !== 0))
      return opencl.print(withTrigger(tree, assignment, triggerFor(type)));
  }
  return program.error(`No assignment of ${launch.kernel} reaches its output.`);
}

program
  .argument("<captures>", "a folder with one capture folder for each application")
  .argument("<output>", "the folder for the cases")
  .addOption(new Option("--trigger <example>").choices(Object.keys(TRIGGERS)).default("struct-by-value"))
  .parse();

const trigger = TRIGGERS[program.opts().trigger];
const [captures, output] = program.args;
printHeading(["Case", "Kernel", "Tokens"]);
for (const chosen of KERNELS) {
  const { application, kernel, nth = 0 } = chosen;
  const folder = join(captures, application);
  const name = existsSync(folder) && readdirSync(folder).filter((each) => each.endsWith(`-${kernel}`))[nth];
  if (!name) program.error(`${folder} has no capture of ${kernel}.`);
  const launch = await loadCase(join(folder, name));
  const source = writeTrigger(launch, chosen);
  const options = `${withoutPreprocessorOptions(launch.options)} ${chosen.options ?? ""}`.trim();
  const files = caseFiles({ ...launch, ...trigger.sides, source, options });
  mkdirSync(join(output, application), { recursive: true });
  for (const [file, content] of files) writeFileSync(join(output, application, file), content);
  printRow([application, kernel, countTokens(source)]);
}
