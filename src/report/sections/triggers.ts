// What makes the bug vanish. Nothing here names a part of the original, which may be secret.
import { plural } from "../../case/message-text.js";
import { code, type DocumentBlock, type Inline, joined, words } from "../document.js";
import type { ReportFacts } from "../facts.js";
import type { Trigger } from "../triggers/triggers.js";
import type { VariantEffect } from "../triggers/variant-runner.js";
import type { Workaround } from "../triggers/workaround.js";

const OTHER_EFFECTS: readonly (readonly [VariantEffect, string])[] = [
  ["stays", "The bug stays after each of these, made wherever it can be:"],
  ["changes", "The driver fails in another way after each of these:"],
  ["not tried", "There was no time for these:"],
];

export function triggersSection({ triggers, standalone, context }: ReportFacts): DocumentBlock[] {
  if (triggers.length === 0) return [];
  // A kernel that was preprocessed for the report has other line numbers.
  const { launch, files } = context.session.parsed;
  const linesMatch = files.size <= 1 && standalone.source.split("\n").length === launch.source.split("\n").length;
  const having = (effect: VariantEffect) => triggers.filter((trigger) => trigger.effect === effect);
  const site = ({ name, line }: Trigger["fixes"][number][number]): Inline =>
    linesMatch ? [name ? [code(name), " in "] : "", `line ${line}`] : name ? code(name) : "one place";
  const places = (fix: Trigger["fixes"][number]) => joined(fix.map(site), " and ");
  const rows = having("vanishes").map((trigger) => [byVerb([trigger]), joined(trigger.fixes.map(places), ", or ")]);
  const checker =
    context.bug.expectation?.from === "reference" ? "the reference interpreter" : "the side that is right";
  const kept = `Each change was made alone, and ${checker} gives the same results after it.`;
  const vanishing: DocumentBlock[] =
    rows.length > 0
      ? [{ paragraph: `${kept} The bug vanishes after each of these:` }, { table: [["Change", "Where"], ...rows] }]
      : [{ paragraph: `${kept} None${having("not tried").length > 0 ? " that was tried" : ""} makes the bug vanish.` }];
  const others = OTHER_EFFECTS.flatMap(([effect, lead]): DocumentBlock[] =>
    having(effect).length > 0
      ? [{ paragraph: lead.replace("driver", context.terms.driver) }, { list: byVerb(having(effect)) }]
      : [],
  );
  return [{ heading: "What triggers it" }, ...vanishing, ...others];
}

/** Settings that share a verb share a line. */
function byVerb(triggers: readonly Pick<Trigger, "change" | "setting">[]): Inline[] {
  return [...new Set(triggers.map(({ change }) => change))].map((change) => {
    const settings = triggers.flatMap((one) => (one.change === change && one.setting ? [code(one.setting)] : []));
    return [words(change), settings.length > 0 ? [" ", joined(settings, " or ")] : ""];
  });
}

export function noPatchFound({ timedOut }: Workaround): string {
  return `No edit of the source was found that works${timedOut ? ", in the time allowed" : ""}.`;
}

export function workaroundSection({ workaround, isReduced, context: { terms } }: ReportFacts): DocumentBlock[] {
  const heading = { heading: "Workaround" };
  if (!workaround) return [heading, { paragraph: `None was tried on the application's own ${terms.kernel}.` }];
  const { patch, settings } = workaround;
  const kernel = isReduced
    ? `the application's own ${terms.kernel}, with its own ${terms.launch},`
    : `the ${terms.kernel}`;
  const file = words(" (`workaround.patch`, not in the archive)");
  const edit = patch ? [[words(patch.change), `, in ${plural(patch.places.length, "place")}`, file]] : [];
  const list = [...edit, ...byVerb(settings)];
  const working: DocumentBlock[] = [
    { paragraph: `After ${list.length > 1 ? "any one of these" : "this"}, ${kernel} gives the right results:` },
    { list },
  ];
  return [heading, ...(list.length > 0 ? working : []), ...(patch ? [] : [{ paragraph: noPatchFound(workaround) }])];
}
