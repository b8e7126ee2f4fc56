import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { IMAGE_TYPES } from "../../src/case/images.js";
import { jsonSchema } from "../../src/case/json-schema.js";

const SHIPPED = "../../schema/case.schema.json";

test("the shipped JSON Schema is current (vitest -u writes it anew)", async () => {
  await expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot(SHIPPED);
});

test("it accepts every type of image, and an image that is passed twice", () => {
  const images = Object.entries(IMAGE_TYPES).map(([type, { extents }]) => ({ image: extents.map(() => 2), type }));
  const json = { source: "k.cl", kernel: "k", global: 1, args: [...images, { image: 4 }, { alias: 0 }] };
  expect(z.fromJSONSchema(jsonSchema()).safeParse(json).error).toBeUndefined();
});

test("it accepts the examples, and no misspelt key", () => {
  const schema = z.fromJSONSchema(jsonSchema());
  const examples = readdirSync("examples", { recursive: true }).filter((name) => name.endsWith("case.json"));
  expect(examples.length).toBeGreaterThan(5);
  for (const name of examples) {
    const json = JSON.parse(readFileSync(`examples/${name}`, "utf8"));
    expect(schema.safeParse(json).success, name).toBe(true);
    expect(schema.safeParse({ ...json, args: [{ buffer: "int", cuont: 1 }] }).success).toBe(false);
  }
});
