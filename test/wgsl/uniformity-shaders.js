// Random well-typed shaders whose validity hangs on the uniformity analysis.
import fc from "fast-check";

const { constantFrom: oneOf } = fc;

/** A template string whose holes are arbitraries. */
const text = (parts, ...holes) => fc.tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));

const DECLARATIONS = `enable subgroups;
@group(0) @binding(0) var<storage, read_write> rw: array<u32>;
@group(0) @binding(1) var<storage> ro: array<u32>;
var<workgroup> shared_values: array<u32, 4>;
var<workgroup> counter: atomic<u32>;
var<private> own: u32;`;

function body(calls, exit) {
  const place = oneOf("a", "a", "b", "v.x", "v[b]", "*p", "*q", "list[a]", "list[0]");
  const pointer = oneOf("&a", "&b", "&list[b]", "q");
  const { block } = fc.letrec((tie) => {
    const value = tie("value");
    const recursive = (depthIdentifier, ...choices) => fc.oneof({ maxDepth: 2, depthIdentifier }, ...choices);
    const test = fc.oneof(text`${value} > 0`, text`${value} > 0 ${oneOf("&&", "||")} ${value} > 1`);
    const blockOf = (name) => fc.array(tie(name), { maxLength: 3 }).map((items) => items.join("\n"));
    const simple = fc.oneof(
      { weight: 4, arbitrary: text`${place} ${oneOf("=", "=", "+=")} ${value};` },
      text`${oneOf("v", "v.yx")} = vec2(${value});`,
      text`_ = ${value};`,
      oneOf("workgroupBarrier();", "_ = subgroupAdd(a);", "a++;", "own = a;"),
    );
    const [plain, looped] = [blockOf("plain"), blockOf("looped")];
    const continuing = fc.oneof(text`continuing { ${simple} }`, text`continuing { ${simple} break if ${test}; }`);
    const statement = (inner, ...jumps) =>
      recursive(
        "statement",
        { weight: 4, arbitrary: simple },
        text`if ${test} { ${inner} ${oneOf(...jumps)} }`,
        text`if ${test} { ${inner} } else { ${inner} ${oneOf("", ...jumps)} }`,
        text`switch ${value} { case 1 { ${inner} ${oneOf("break;", ...jumps)} } default { ${inner} } }`,
        text`loop { ${looped} if ${test} { ${oneOf("break;", exit)} } ${looped} ${fc.oneof(oneOf(""), continuing)} }`,
        text`loop { ${looped} ${oneOf("break;", exit)} ${fc.oneof(oneOf(""), continuing)} }`,
        text`while ${test} { ${looped} }`,
        text`for (var i = ${value}; i < ${value}; ${place} += ${value}) { ${looped} }`,
        text`@diagnostic(${oneOf("off", "warning", "error")}, subgroup_uniformity) { ${inner} }`,
      );
    return {
      value: recursive(
        "value",
        { weight: 8, arbitrary: fc.oneof(place, oneOf("1u", "x", "ro[0]", "ro[a]", "arrayLength(&rw)")) },
        oneOf("y", "y", "own", "rw[0]", "atomicLoad(&counter)"),
        text`(${value} + ${value})`,
        text`${oneOf("abs", "abs", "subgroupMax", "subgroupInclusiveAdd")}(${value})`,
        fc.oneof(text`workgroupUniformLoad(&shared_values[${value} % 4])`, text`subgroupShuffleUp(a, ${place})`),
        ...calls.map((name) => ({ weight: 3, arbitrary: text`${oneOf(name)}(${pointer}, ${value}, ${value})` })),
      ),
      plain: statement(plain, "", exit),
      looped: statement(looped, "", exit, "break;", "continue;"),
      block: plain,
    };
  });
  return text`var a = 0u; var b = x; var v: vec2u; var list: array<u32, 4>; let q = &list[b];\n${block}`;
}

export const uniformityShaders = text`${oneOf(DECLARATIONS)}
fn f(p: ptr<function, u32>, x: u32, y: u32) -> u32 {
${body([], "return a;")}
return ${oneOf("a", "b", "*p", "1")};
}
@compute @workgroup_size(4)
fn main(@builtin(${oneOf("subgroup_size", "num_subgroups", "subgroup_id")}) x: u32, @builtin(local_invocation_index) y: u32) {
var c = 0u; let p = &c;
${body(["f"], "return;")}
if ${oneOf("a", "b", "c", "v.y", "list[1]")} > 0 { ${oneOf("workgroupBarrier();", "_ = subgroupElect();", "")} }
}`;
