import { z } from "zod";
import { ARGUMENTS, caseFile, SIDE } from "./schema.js";
import { BINDINGS, shaderCaseFile } from "./shader/schema.js";

/** The JSON Schema for editors. */
export function jsonSchema(): unknown {
  const side = z.union([z.string(), SIDE]);
  const whole = z.union([
    caseFile(z.union([...Object.values(ARGUMENTS), z.null()]), side).meta({ title: "An OpenCL C kernel" }),
    shaderCaseFile(z.union(Object.values(BINDINGS)), side).meta({ title: "A WGSL shader" }),
  ]);
  return z.toJSONSchema(whole.meta({ title: "clshrink case file" }), { io: "input", target: "draft-7" });
}
