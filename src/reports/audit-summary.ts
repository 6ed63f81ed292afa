import { inert } from "../core/inert.ts";
import {
  type AuditRecord,
  type Counts,
  CYCLES_WITHOUT_GAIN,
  type EvolutionReport,
  type FollowUpReport,
  type HealthStatus,
  NEEDS_A_PERSON,
  type SkillReport,
} from "./audit-record.ts";
import { discoveryLines } from "./discovery-record.ts";
import { counted, dollars, percent, score } from "./format.ts";

const NAMES_SHOWN = 10;
export const STATUSES: HealthStatus[] = ["sick", "watch", "healthy", "unknown"];
const ASSESSED_ONLY = {
  "dry run": "This was a dry run, so the audit only assessed: nothing was sent or paid.",
  "no key": "There is no API key, so the audit only assessed. To evolve, pass --key-file, --base-url or --model local.",
};

export function someOf(items: string[], separator = ", "): string {
  const rest = items.length > NAMES_SHOWN ? [`and ${items.length - NAMES_SHOWN} more`] : [];
  return [...items.slice(0, NAMES_SHOWN), ...rest].join(separator);
}

export function statusCounts(skills: SkillReport[]): string {
  const counts = STATUSES.map((status) => `${skills.filter((skill) => skill.status === status).length} ${status}`);
  return `${counted(skills.length, "skill")}: ${counts.join(", ")}.`;
}

export function spending({ assess_only, evolved, discovery, cost_usd, cap_usd, resumed }: AuditRecord): string {
  if (assess_only) return ASSESSED_ONLY[assess_only];
  if (evolved.length === 0 && discovery.calls === 0 && !cost_usd)
    return "No skill called for an edit, so nothing was paid.";
  return `Spent ${dollars(cost_usd)} of the ${dollars(cap_usd)} cap${resumed ? ", counting what it paid before it was interrupted" : ""}.`;
}

/** The strategy and the cycles, where they are not the usual ones. */
export function courseInWords({ strategy, cycles: { most, run, stopped } }: AuditRecord): string[] {
  const cycles = stopped
    ? `It stopped after ${run} of ${most} cycles, because ${stopped}.`
    : `This plans the first of up to ${most} cycles. They stop when no skill is left to try, when ${CYCLES_WITHOUT_GAIN} in a row prove no gain, or at the cap.`;
  return [...(strategy === "balanced" ? [] : [`The strategy is ${strategy}.`]), ...(most > 1 ? [cycles] : [])];
}

export function scoreChange({
  baseline_score,
  evolved_score,
}: Pick<EvolutionReport, "baseline_score" | "evolved_score">): string {
  return typeof evolved_score === "number" ? `${score(baseline_score)} to ${score(evolved_score)}` : "";
}

export function observationInWords(followUp: FollowUpReport): string {
  const { changes, before, after, observation, corrections_not_recurred: gone } = followUp;
  const part = changes.merged < changes.proposed ? ` in part (${changes.merged} of ${changes.proposed} changes)` : "";
  const tally = ({ uses, failures, corrections, fallbacks, slow }: Counts): string =>
    `${[
      counted(failures, "failure"),
      ...(before.fallbacks + after.fallbacks > 0 ? [counted(fallbacks, "fallback")] : []),
      ...(before.slow + after.slow > 0 ? [counted(slow, "slow use")] : []),
    ].join(", ")} and ${counted(corrections, "correction")} in ${counted(uses, "use")}`;
  const seen = {
    too_few_uses: "Too few uses to tell",
    fell: "Trouble fell",
    unchanged: "No clear change",
    rose: "Trouble rose",
  };
  return [
    `merged${part} on ${followUp.merged_at.slice(0, 10)}.`,
    `${seen[observation]}: ${tally(before)} before, ${tally(after)} since.`,
    ...(gone === null ? [] : [`${percent(gone)} of the earlier corrections did not recur.`]),
    ...(observation === "rose" ? [`The skill as it was is in ${followUp.baseline}`] : []),
  ].join(" ");
}

/** The audit in a few lines of plain text. It may go to a chat service, so it holds no evidence and no error text. */
export function auditSummary(record: AuditRecord, report: string | null): string {
  const { skills, evolved, proposals, follow_ups, shard } = record;
  const sick = skills.filter(({ status }) => status === "sick");
  const result = (each: EvolutionReport): string => `${each.name} ${each.outcome} ${scoreChange(each)}`.trim();
  const listed = (label: string, items: string[]): string[] =>
    items.length > 0 ? [`${label}: ${someOf(items, "; ")}`] : [];
  const lines = [
    `Audit${shard ? ` (shard ${shard})` : ""} of ${statusCounts(skills)}`,
    ...listed(
      "Sick",
      sick.map(({ name, triggers }) => `${name} (${triggers.join(", ")})`),
    ),
    ...listed("Runs", evolved.map(result)),
    ...discoveryLines(record.discovery),
    spending(record),
    ...courseInWords(record),
    ...listed(
      "Proposals to review",
      proposals.map(({ name }) => name),
    ),
    ...record.agent_rules,
    ...[...NEEDS_A_PERSON].flatMap(([trigger, action]) =>
      listed(
        `${trigger} (${action})`,
        skills.flatMap(({ name, triggers }) => (triggers.includes(trigger) ? name : [])),
      ),
    ),
    ...follow_ups.map((followUp) => `${followUp.name}: ${observationInWords(followUp)}`),
    ...(report ? [`Report: ${report}`] : []),
  ];
  return inert(lines.join("\n"));
}
