// PoCL 1.3 is a real driver of OpenCL 1.2. `npm test` installs it.
import { expect, test } from "vitest";
import { OLD_POCL_VENDORS } from "../../scripts/conda-packages.js";
import { reduce } from "../../src/reduce/reduce.js";
import { buffer, bytes, launchOf } from "./helpers.js";

// It gives all work-items the last one's counter. The `#if` needs the driver's own macros.
const BODY = `
#if __OPENCL_VERSION__ == 120 && defined(POCL_DEVICE_ADDRESS_BITS)
  int bin = 0;
  while (bin <= get_global_id(0)) bin++;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 2 * bin;
#endif
`;

test("a real bug of PoCL 1.3 is found and reduced", async () => {
  const bad = { device: "pocl", env: { OCL_ICD_VENDORS: OLD_POCL_VENDORS } };
  const launch = launchOf(BODY, { global: [4], local: [4], args: [buffer(bytes(0, 0, 0, 0))] });
  const result = await reduce({ ...launch, bad, good: { device: "reference" } }, { jobs: 1, oclgrind: false });
  expect(result).toMatchObject({ status: "reduced", confirmed: true, symptom: { kind: "wrong-values" } });
  expect(result.case.source).toMatch(/while.*barrier/s);
  expect(result.case.source).not.toContain("2 *");
});
