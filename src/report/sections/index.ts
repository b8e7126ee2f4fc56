// The report, in the order in which a driver engineer needs it.
import type { Side } from "../../case/case.js";
import { plural } from "../../case/message-text.js";
import { describeSymptom, isRight } from "../../oracle/classify-symptom.js";
import { code, type DocumentBlock, type Inline, words } from "../document.js";
import type { ReportFacts } from "../facts.js";
import { kernelSection, launchSection, resultSection } from "./case.js";
import { evidenceSection } from "./evidence.js";
import { devicesSection, systemSection } from "./machine.js";
import { repairsSection } from "./repairs.js";
import { triggersSection, workaroundSection } from "./triggers.js";

const SHOWN_OUTPUT_LINES = 24;

export function sectionsOf(facts: ReportFacts): DocumentBlock[] {
  return [
    summary,
    kernelSection,
    launchSection,
    resultSection,
    reproduceSection,
    devicesSection,
    triggersSection,
    workaroundSection,
    evidenceSection,
    repairsSection,
    systemSection,
  ].flatMap((section) => section(facts));
}

function summary({ context, standalone, survey }: ReportFacts): DocumentBlock[] {
  const { bug, rate, fresh, terms } = context;
  const [first] = bug.result.differences;
  const example: Inline = first
    ? [": ", code(first.name + first.path), ` is ${first.actual}, and should be ${first.expected}`]
    : "";
  const otherIsRight = bug.results && isRight(bug.wrong === "good" ? bug.results.bad : bug.results.good);
  const paragraph: Inline = [
    `With the ${terms.kernel} below, the ${terms.driver} ${describeSymptom(bug.symptom, terms.kernel)}`,
    example,
    `. It fails in ${rate.failures} of ${plural(rate.runs, "run")}${survey.remark ?? ""}. `,
    fresh ? `It does not fail in a process that has built the ${terms.kernel} before. ` : "",
    otherIsRight ? ["It is right on ", sideName(standalone.good), "."] : "",
  ];
  return [{ paragraph }];
}

function sideName({ device, options }: Side): Inline {
  return [code(device), options ? [" with ", code(options)] : ""];
}

function reproduceSection({ context, repro, reproducers, standalone, redact }: ReportFacts): DocumentBlock[] {
  const files = reproducers.map(({ name, description, gaps = [] }): Inline => {
    return [code(name), ": ", words(description), gaps.length > 0 ? `. Unlike the others: ${gaps.join("; ")}` : ""];
  });
  const blocks: DocumentBlock[] = [
    { heading: "How to reproduce" },
    { paragraph: words("The attached `repro.zip` holds:") },
    { list: [...files, [code(standalone.file), words(" and `case.json`: the case, for `clshrink check`")]] },
  ];
  const verified = context.reports.verified(context.wrong);
  const [main, command] = [code(verified.name), `$ ${verified.command}`];
  if ("reason" in repro) {
    const state = repro.status === "not run" && verified.isBuilt ? "built, but not run" : repro.status;
    return [...blocks, { listing: command }, { paragraph: [main, ` was ${state}: ${redact(repro.reason)}.`] }];
  }
  const lines = redact(repro.output).trimEnd().split("\n");
  const shown =
    lines.length > SHOWN_OUTPUT_LINES ? [...lines.slice(0, SHOWN_OUTPUT_LINES - 2), "...", lines.at(-1)] : lines;
  const elsewhere =
    repro.passesElsewhere === undefined
      ? ""
      : [repro.passesElsewhere ? " It passes on " : " It does not pass on ", sideName(standalone.good), "."];
  const paragraph = [
    main,
    ` was ${verified.isBuilt ? "built and " : ""}run for this report, and ${repro.status}.`,
    elsewhere,
  ];
  return [...blocks, { paragraph }, { listing: [command, ...shown].join("\n") }];
}
