import { type AuditRecord, type EvolutionReport, NEEDS_A_PERSON, type SkillReport } from "./audit-record.ts";
import { courseInWords, observationInWords, scoreChange, someOf, spending, statusCounts } from "./audit-summary.ts";
import { discoveryLines, proposalInWords } from "./discovery-record.ts";
import { counted, dollars, percent } from "./format.ts";
import { statementLines } from "./intent-words.ts";
import { bullets, plain, section, table } from "./markdown.ts";

/** The report is one page. The JSON beside it has every skill. */
const ROWS_SHOWN = 15;

/** A skill's name, with its path where another skill has that name too. */
type Label = (skill: { name: string; path: string }) => string;

function labelling(skills: SkillReport[]): Label {
  const seen = new Set<string>();
  const repeated = new Set(skills.flatMap(({ name }) => (seen.size === seen.add(name).size ? name : [])));
  return ({ name, path }) => `**${plain(name)}**${repeated.has(name) ? ` (${plain(path)})` : ""}`;
}

const firstOf = (items: string[]): string =>
  bullets([
    ...items.slice(0, ROWS_SHOWN),
    ...(items.length > ROWS_SHOWN ? [`and ${items.length - ROWS_SHOWN} more, in the JSON report`] : []),
  ]);

function sense({ sense: seen, window_days, notices }: AuditRecord): string[] {
  const sources = `${counted(seen.conversations, "conversation")} and ${counted(seen.scheduled_runs, "scheduled run")}`;
  const sentences = [
    `The last ${counted(window_days, "day")} had ${sources}. With what was recorded, they show ${counted(seen.uses, "use")} of these skills.`,
    seen.outages > 0 && `A provider's trouble ended ${seen.outages} of them, which counts against no skill.`,
    seen.skipped_records > 0 &&
      `${counted(seen.skipped_records, "record")} could not be read; \`evolve-skill sessions\` lists them.`,
  ];
  return section("## Sense", [sentences.filter(Boolean).join(" "), ...notices.map(plain)]);
}

function assess({ skills, evolved }: AuditRecord, label: Label): string[] {
  const chosen = ({ path }: SkillReport): number => Number(evolved.some((each) => each.path === path));
  const worstFirst = (a: SkillReport, b: SkillReport): number =>
    chosen(b) - chosen(a) || b.failures + b.corrections - a.failures - a.corrections;
  const sick = skills.filter(({ status }) => status === "sick").sort(worstFirst);
  const watched = skills.filter(({ status }) => status === "watch").map(label);
  // The list of unused skills, further down, says all that there is to say of them.
  const noted = skills.filter(
    ({ status, triggers }) => status !== "sick" && triggers.some((name) => name !== "unused"),
  );
  const unknown = skills.some(({ status }) => status === "unknown") ? " Unknown means too few uses to tell." : "";
  const rate = (share: number | null): string => (share === null ? "unknown" : percent(share));
  const row = (skill: SkillReport): string[] => [
    label(skill),
    String(skill.uses),
    ...[skill.completion_rate, skill.effective_rate, skill.fallback_rate].map(rate),
    skill.median_seconds === null ? "unknown" : `${Math.round(skill.median_seconds)} s`,
    String(skill.corrections),
    String(skill.tokens),
    skill.trend,
  ];
  const why = (skill: SkillReport): string => {
    const evidence = skill.evidence.map(({ trigger, summary }) => `\`${trigger}\`: ${plain(summary)}`);
    return `${label(skill)}: ${someOf(evidence, "; ")}.${skill.skipped ? ` Not evolved: ${plain(skill.skipped)}.` : ""}`;
  };
  const header = ["Skill", "Uses", "Completion", "Effective", "Fallback", "Time", "Corrections", "Tokens", "Trend"];
  const used = sick.filter(({ uses }) => uses > 0).slice(0, ROWS_SHOWN);
  return section("## Assess", [
    statusCounts(skills) + unknown,
    used.length > 0 ? table(header, used.map(row)) : "",
    firstOf([...sick, ...noted].map(why)),
    watched.length > 0 ? `To watch: ${someOf(watched)}.` : "",
  ]);
}

function evolve(record: AuditRecord, label: Label): string[] {
  const { evolved, assess_only } = record;
  const money = (cost: number | null | undefined): string => (typeof cost === "number" ? dollars(cost) : "unknown");
  const named = (each: EvolutionReport): string => `${label(each)}${each.cycle > 1 ? `, cycle ${each.cycle}` : ""}`;
  const row = (each: EvolutionReport): string[] => [
    named(each),
    each.intent.name,
    plain(each.goal),
    each.source,
    each.outcome,
    scoreChange(each),
    money(assess_only ? each.estimate_usd : each.cost_usd),
    money(each.cap_usd),
  ];
  // One item a skill, so that no skill's notes push another's failure off the page.
  const remarks = evolved.flatMap((each) => {
    const notes = [
      ...(each.error ? [`Failed: ${each.error}`] : []),
      ...(each.why ? [`No gain: ${each.why}.`] : []),
      ...each.notes,
    ];
    return notes.length > 0 ? `${named(each)}: ${plain(notes.join(" "))}` : [];
  });
  // A finished run's own report has the rest of its plan.
  const plans = evolved.flatMap((each) => {
    const lines = statementLines(each.intent).slice(0, each.outcome === "planned" ? undefined : 1);
    return each.error ? [] : `${named(each)}: ${plain(lines.map(([name, text]) => `${name}: ${text}.`).join(" "))}`;
  });
  const header = [
    "Skill",
    "Intent",
    "Goal",
    "Tasks",
    "Outcome",
    "Holdout",
    assess_only ? "Estimate" : "Cost",
    "Share of the cap",
  ];
  return section("## Evolve", [
    [spending(record), ...courseInWords(record)].join(" "),
    evolved.length > 0 ? table(header, evolved.map(row)) : "",
    firstOf([...remarks, ...plans]),
  ]);
}

function discover({ discovery }: AuditRecord): string[] {
  const errors = discovery.kinds.flatMap(({ error }) => (error ? `Failed: ${error}` : []));
  return section("## Discover", [firstOf([...new Set(errors), ...discoveryLines(discovery)].map(plain))]);
}

function waiting({ proposals, skills, agent_rules }: AuditRecord, label: Label): string[] {
  const toReview = proposals.map((each) => {
    const stale = each.state === "stale" ? "; the skill has changed since" : "";
    return `Review ${label(each)} (${proposalInWords(each)}${stale}): ${plain(each.folder)}`;
  });
  const toDo = [...NEEDS_A_PERSON].flatMap(([trigger, action]) => {
    const names = skills.filter(({ triggers }) => triggers.includes(trigger)).map(label);
    return names.length > 0 ? `\`${trigger}\` (${action}): ${someOf(names)}` : [];
  });
  return section("## Waiting for a person", [firstOf(toReview), bullets([...agent_rules.map(plain), ...toDo])]);
}

function followUps({ follow_ups }: AuditRecord, label: Label): string[] {
  if (follow_ups.length === 0) return [];
  return section("## After merging", [
    "These are observations from real use, not tests: requests and sources change from week to week too.",
    firstOf(follow_ups.map((each) => `${label(each)}: ${plain(observationInWords(each))}`)),
  ]);
}

export const auditTitle = ({ at, shard }: AuditRecord): string =>
  `Skill audit, ${at.slice(0, 10)}${shard ? `, shard ${shard}` : ""}`;

/** Each is a heading and its blocks, or empty. */
export function auditSections(record: AuditRecord): string[][] {
  const label = labelling(record.skills);
  return [sense, assess, evolve, discover, waiting, followUps].map((part) => part(record, label));
}

export const auditReport = (record: AuditRecord): string =>
  `${[`# ${auditTitle(record)}`, ...auditSections(record).flat()].join("\n\n")}\n`;
