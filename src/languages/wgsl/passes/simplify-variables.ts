// Moves variables to plainer address spaces, and lets one resource do the work of two.
import type { Expression, Node, Variable } from "../../../ir/tree.js";
import { type Numeric, sameType, spacingOf, type Type } from "../../../ir/types.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { valuesIn } from "../../../reduce/edits/expression-context.js";
import { assign, member, name, number } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { typeSyntaxOf } from "../type-names.js";
import { literal } from "./literals.js";
import { inSpace } from "./node-builders.js";

const MAX_TOKENS_TO_MERGE = 200;
const MOST_PLACES = 3;

/** A resource becomes a private variable, and a variable that one function uses becomes its own. */
export const localizeVariables: Pass = {
  title: "address spaces",
  *propose(context) {
    for (const variable of context.all("Variable")) {
      const users = new Set(context.uses(variable).map((use) => context.functionOf(use)));
      const [user] = users;
      const index = context.parameters.indexOf(variable);
      const argument = context.launch.args.at(index < 0 ? Infinity : index);
      const isBuffer = argument?.kind === "buffer" && index !== context.candidate.wrong?.argument;
      if (users.size === 0 || !(isBuffer || context.isModuleState(variable))) continue;
      const type = context.typeOf(variable);
      const sized =
        isBuffer && type.kind === "array" && type.unsized
          ? typeSyntaxOf({ kind: "array", of: type.of, length: Math.floor(argument.data.length / spacingOf(type.of)) })
          : variable.type;
      const plain = { ...variable, attributes: [], type: sized };
      const gain = context.size(variable) - context.size(variable.type);
      // An input's data is lost, which a wrong value seldom survives.
      const risk = isBuffer && context.candidate.wrong ? 1 : 0.2;
      if (users.size === 1 && user?.body?.body[0]) {
        const before = [user.body.body[0], [inSpace(plain)]] as const;
        yield { on: variable, variant: "local", changes: [[variable, []]], before, gain, risk };
      }
      if (isBuffer)
        yield {
          on: variable,
          variant: "private",
          changes: [[variable, inSpace(plain, "private")]],
          gain: gain - 1,
          risk,
        };
    }
  },
};

/** Where the bug needs an input, writes the output there. */
export const mergeResources: Pass = {
  title: "merge resources",
  *propose(context) {
    const { parameters, candidate, trace, nodes } = context;
    const output = candidate.wrong && parameters.at(candidate.wrong.argument);
    const writer = trace?.writer && nodes[trace.writer.statement];
    if (!output || candidate.tokens > MAX_TOKENS_TO_MERGE) return;
    for (const input of parameters.filter(
      (other, index) => other !== output && context.launch.args[index].kind === "buffer",
    )) {
      const writable: NodeChange = [input, inSpace(input, "storage", "read_write")];
      const edit = (variant: string, changes: NodeChange[], risk: number): Edit => ({
        on: output,
        variant: `${input.id} ${variant}`,
        changes: [writable, ...changes],
        gain: context.weight(output),
        risk,
      });
      for (const place of placesIn(name(input.name), context.typeOf(input), context.typeOf(output)).slice(
        0,
        MOST_PLACES,
      ))
        yield edit(
          context.print(place),
          context.uses(output).map((use) => [use, place]),
          0.4,
        );
      for (const read of writer ? readsOf(context, input, writer) : [])
        yield edit(`${read.id}`, [[writer as Node, assign(read, literal(7, context.typeOf(read) as Numeric))]], 0.3);
    }
  },
};

function readsOf(context: PassContext, input: Variable, within: Node): Expression[] {
  return valuesIn(context, within).filter(
    (node) =>
      context.variableOf(node) === input && context.pathFrom(node) === node && context.typeOf(node).kind === "numeric",
  );
}

/** The parts of an object that have the wanted type, with only the first element of each array. */
function placesIn(object: Expression, type: Type, wanted: Type): Expression[] {
  if (sameType(type, wanted)) return [object];
  if (type.kind === "record")
    return type.fields.flatMap((field) => placesIn(member(object, field.name), field.type, wanted));
  if (type.kind === "array") return placesIn({ kind: "Index", base: object, index: number(0) }, type.of, wanted);
  return type.kind === "numeric" && sameType({ ...type, lanes: 1 }, wanted) ? [member(object, "x")] : [];
}

/** Numbers the bindings from 0, in group 0. */
export const renumberBindings: Pass = {
  title: "binding numbers",
  *propose(context) {
    const resources = (context.kernel && context.analysis.resourcesOf?.(context.kernel)) ?? [];
    if (resources.every(({ group, binding }) => group === 0 && binding < resources.length)) return;
    const changes = resources.flatMap(({ variable }, index) =>
      variable.attributes.map((each): NodeChange => [each.args[0], number(each.name === "binding" ? index : 0)]),
    );
    yield { on: resources[0].variable.attributes[0], changes, gain: 0.5, risk: 0.02 };
  },
};
