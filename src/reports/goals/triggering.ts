import { isOwnRequest } from "../../scoring/pick-runner.ts";
import { mean } from "../../scoring/statistics.ts";
import { descriptionIn } from "../../skills/description.ts";
import { type Library, shownDescription } from "../../skills/library.ts";
import { counted, percent } from "../format.ts";
import type { Holdout, RunRecord } from "../run-record.ts";
import { verdictInWords } from "../verdict.ts";
import type { BeforeAndAfter, GoalAccount } from "./account.ts";

/** A near miss scores when the skill is not picked. */
function pickRates({ pairs }: Holdout, own: boolean): BeforeAndAfter | null {
  const chosen = pairs.filter(({ task }) => isOwnRequest(task) === own);
  const [baseline, evolved] = [mean(chosen.map((pair) => pair.baseline)), mean(chosen.map((pair) => pair.candidate))];
  if (baseline === null || evolved === null) return null;
  return own ? { baseline, evolved } : { baseline: 1 - baseline, evolved: 1 - evolved };
}

export function triggerAccount(record: RunRecord, { skill, others }: Library): GoalAccount | null {
  const { holdout } = record;
  if (!holdout) return null;
  const [own, foreign] = [pickRates(holdout, true), pickRates(holdout, false)];
  const figures = Object.entries({ "its own requests": own, "near misses": foreign }).flatMap(
    ([kind, rates]): GoalAccount["figures"] =>
      rates ? [[`Picked for ${kind}`, percent(rates.baseline), percent(rates.evolved)]] : [],
  );
  const [old, description] = [descriptionIn(record.skill.text) || skill.description, descriptionIn(record.evolvedText)];
  const shown = (text: string): string => shownDescription(skill.host, { ...skill, description: text });
  return {
    summary: [
      verdictInWords(record),
      ...figures.map(([measure, before, after]) => `${measure}: ${before} before, ${after} after.`),
    ].join(" "),
    figures,
    notes: [
      `The score is the share of right picks among ${counted(others.length + 1, "skill")}. No answer was graded.`,
      `The model saw, before: ${shown(old)}`,
      `The model saw, after: ${shown(description)}`,
    ],
    changes: [{ title: "The description", removed: old, added: description, reason: "" }],
    metrics: { host: skill.host, library_skills: others.length + 1, picked_for_own: own, picked_for_others: foreign },
  };
}
