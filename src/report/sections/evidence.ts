// The evidence that the kernel is not at fault.
import { plural } from "../../case/message-text.js";
import { caveatsOf } from "../../oracle/describe-verdict.js";
import type { DocumentBlock } from "../document.js";
import type { ReportFacts } from "../facts.js";

export function evidenceSection({ context, redact }: ReportFacts): DocumentBlock[] {
  const { evidence, expectation } = context.bug;
  const { terms, reports } = context;
  const { coverage, toleratedFaults, externalChecks } = evidence;
  const found = toleratedFaults.length > 0 ? "only what is listed below" : "none";
  const groups =
    coverage &&
    (coverage.groups < coverage.of
      ? `part of the ${terms.launch}`
      : `the whole ${terms.launch} (${plural(coverage.of, terms.group)})`);
  const list = [
    groups &&
      `clshrink's reference interpreter ran ${groups} and checked for ${reports.checkedFaults}. It found ${found}.`,
    expectation?.bounds?.buffers.some(Boolean) &&
      "Floats were compared with an error bound, which the interpreter computes for each value from the accuracy that the specification requires and from legal fusing and flushing. A value within its bound is not counted as wrong.",
    (expectation?.alternatives.length ?? 0) > 0 &&
      "The interpreter also ran with other legal choices of rounding, fusing and order. What those can change is not counted as wrong.",
    (expectation?.tolerance ?? 0) > 0 &&
      `Floats within ${expectation?.tolerance}, relatively or absolutely, count as equal.`,
    ...Object.entries(reports.cleanChecks).map(([tool, clean]) => {
      const check = externalChecks.find((one) => one.tool === tool);
      if (check?.result === "no answer") return `${tool} gave no answer: ${redact(check.message ?? "it failed")}`;
      return check ? check.result === "clean" && clean : `Not checked with ${tool}.`;
    }),
    ...caveatsOf(evidence, terms).map(redact),
  ];
  const heading =
    evidence.unchecked || toleratedFaults.length > 0 ? "What was checked" : `Why the ${terms.kernel} is well defined`;
  return [{ heading }, { list: list.flatMap((item) => item || []) }];
}
