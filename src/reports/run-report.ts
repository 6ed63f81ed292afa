import type { Comparison } from "../scoring/comparison.ts";
import type { Edit, Fault } from "../skills/skill.ts";
import { changedCode, howToAdopt } from "./changed-files.ts";
import { evidenceBlocks, exampleOf } from "./edit-evidence.ts";
import { counted, dollars, elapsed, percent, score, share, signed } from "./format.ts";
import { changeBlocks, figureBlocks } from "./goals/account.ts";
import {
  noSkillScore,
  realAndSynthetic,
  sharedCriteria,
  tellingAnswers,
  unavailableCalls,
  worseTasks,
} from "./holdout-figures.ts";
import { intentLines } from "./intent-words.ts";
import { bullets, fenced, plain, section, shown, table } from "./markdown.ts";
import { type Evidence, type Holdout, isFailed, type KeptEdit, type RunRecord } from "./run-record.ts";
import { verdictInWords } from "./verdict.ts";

const WORSE_SHOWN = 3;

function asDiff({ find, replace }: Edit): string {
  const marked = (text: string, mark: string): string[] =>
    text.trim()
      ? text
          .trim()
          .split(/\r?\n/)
          .map((line) => `${mark} ${line}`)
      : [];
  return fenced([...marked(find, "-"), ...marked(replace, "+")].join("\n"), "diff");
}

function beforeAndAfter(example: Evidence["example"]): string[] {
  if (!example) return [];
  return [
    `Request: ${plain(shown(example.before.task.task_input, 400))}`,
    "Before:",
    fenced(shown(example.before.answer.text, 1200)),
    "After:",
    fenced(shown(example.after.answer.text, 1200)),
  ];
}

function keptEdit(record: RunRecord, { edit, evidence }: KeptEdit, index: number): string[] {
  return [
    `### Edit ${index + 1}${edit.file ? `, in ${plain(edit.file)}` : ""}`,
    asDiff(edit),
    edit.reason.trim() && `Reason: ${plain(edit.reason)}`,
    ...evidenceBlocks(record, evidence),
    ...beforeAndAfter(exampleOf(record, evidence)),
  ];
}

/** A rewrite has no separate edits, so it is shown whole, with the holdout task that gained most. */
function rewrite({ holdout }: RunRecord, patch: string): string[] {
  const best = holdout?.pairs.toSorted((a, b) => b.candidate - b.baseline - (a.candidate - a.baseline))[0];
  return patch
    ? [fenced(patch, "diff"), ...(holdout && best ? beforeAndAfter(tellingAnswers(holdout, best.task, 1)) : [])]
    : [];
}

function whatChanged(record: RunRecord, patch: string): string[] {
  const { account, kept } = record;
  if (kept.length === 0) return rewrite(record, patch);
  return account ? changeBlocks(account) : kept.flatMap((each, index) => keptEdit(record, each, index));
}

function scoreRow(label: string, { pairs, baselineScore, candidateScore, interval, confidence }: Comparison): string[] {
  const gain = interval
    ? `${signed(interval.gain)} (${percent(confidence)}: ${signed(interval.low)} to ${signed(interval.high)})`
    : "not measured";
  return [label, String(pairs.length), score(baselineScore), score(candidateScore), gain];
}

export function holdoutBlocks(holdout: Holdout): string[] {
  const apart = realAndSynthetic(holdout);
  const { earlierCandidates, skillsCompared, lost } = holdout;
  return [
    table(
      ["Tasks", "Count", "Before", "After", "Gain (interval)"],
      [
        scoreRow("All", holdout),
        ...(apart ? [scoreRow("Real", apart.real), scoreRow("Synthetic", apart.synthetic)] : []),
      ],
    ),
    bullets([
      `Each task got ${counted(holdout.repeats, "answer")} from each version.${holdout.arms.noSkill.length > 0 ? ` With no skill, the score is ${score(noSkillScore(holdout))}.` : ""}`,
      `${counted(worseTasks(holdout).length, "task")} got worse, and ${lost.tasks} had no score and left both arms.`,
      earlierCandidates === 0
        ? "These tasks are fresh: they had judged no candidate before."
        : `These tasks had judged ${counted(earlierCandidates, "candidate")} before, so the threshold is corrected for that count.`,
      ...(skillsCompared > 1
        ? [
            `The threshold is also corrected for the audit's other runs: this one has 1/${skillsCompared} of its error rate.`,
          ]
        : []),
    ]),
  ];
}

function criteriaTable(holdout: Holdout): string {
  const rows = sharedCriteria(holdout).map((row) => [plain(row.statement), share(row.baseline), share(row.candidate)]);
  return rows.length > 0 ? table(["Criterion", "Met before", "Met after"], rows) : "";
}

function worseBlocks(holdout: Holdout): string[] {
  const worse = worseTasks(holdout);
  const label = ({ task, baseline, candidate }: (typeof worse)[number]): string =>
    `${plain(task.id)}: ${score(baseline)} to ${score(candidate)}`;
  return [
    ...worse
      .slice(0, WORSE_SHOWN)
      .flatMap((pair) => [`### ${label(pair)}`, ...beforeAndAfter(tellingAnswers(holdout, pair.task, -1))]),
    bullets(worse.slice(WORSE_SHOWN).map(label)),
  ];
}

const faultLine = ({ message, line }: Fault): string => `${line ? `Line ${line}: ` : ""}${message}`;

export function spendInWords({ usage: { used, paid }, seconds }: RunRecord): string {
  return `${dollars(paid.cost)} for ${counted(paid.calls, "call")} and ${counted(paid.promptTokens + paid.completionTokens, "token")}, in ${elapsed(seconds)}${used.calls > paid.calls ? `; ${used.calls - paid.calls} more came from the cache` : ""}`;
}

function facts(record: RunRecord): string {
  const { dataset, models, search, compared } = record;
  const calls = unavailableCalls(record);
  return bullets([
    `Models: ${plain(models.eval)} answered, ${compared ? "" : `${plain(models.optimizer)} proposed, `}and ${dataset.judged ? plain(models.judge) : "code checks"} graded.`,
    `Tasks: ${dataset.source}; ${dataset.sizes.train} train, ${dataset.sizes.val} validation, ${dataset.sizes.holdout} holdout. Runner: ${plain(record.runner)}.`,
    compared || record.draft
      ? `Seed: ${record.seed}.`
      : `Search: ${record.optimizer}, seed ${record.seed}, ${counted(search.rounds, "round")}. It ended because ${search.stopped}.`,
    ...(record.goal ? [`Goal: ${plain(record.goal)}`] : []),
    ...(calls.of > 0
      ? [`Tools: ${calls.unavailable} of ${counted(calls.of, "call")} had no recorded result and got "unavailable".`]
      : []),
    `Spend: ${spendInWords(record)}.`,
  ]);
}

export const faultBlocks = ({ faults }: RunRecord): string[] => faults.map((fault) => fenced(faultLine(fault)));

export const adoptionBlocks = (record: RunRecord, patch: string): string[] =>
  patch && !record.compared && !isFailed(record.verdict) ? [howToAdopt(record)] : [];

export const noticeBlocks = ({ notices }: RunRecord): string[] => [bullets(notices.map(plain))];

/** The sections that say how the run went, by their headings. */
export function background(record: RunRecord): [heading: string, blocks: string[]][] {
  const rejected = record.rejected.map(({ edit, why }) => [
    plain(shown(edit.find, 200)),
    plain(shown(edit.replace, 200)),
    plain(why),
  ]);
  return [
    ["Intent", [bullets(intentLines(record).map(([label, text]) => `${label}: ${plain(text)}`))]],
    ["Rejected proposals", rejected.length > 0 ? [table(["Old text", "New text", "Why"], rejected)] : []],
    ["Faults that the skill already had", [bullets(record.baselineFaults.map((fault) => plain(faultLine(fault))))]],
    ["The run", [facts(record)]],
  ];
}

export function runReport(record: RunRecord, patch: string): string {
  const { holdout, account } = record;
  const blocks = [
    `# ${plain(record.skill.name)}: ${record.verdict}`,
    plain(verdictInWords(record)),
    ...changedCode(record),
    ...faultBlocks(record),
    ...adoptionBlocks(record, patch),
    ...section("## The goal", account ? figureBlocks(account) : []),
    ...section("## What changed", whatChanged(record, patch)),
    ...section("## The holdout", holdout ? [...holdoutBlocks(holdout), criteriaTable(holdout)] : []),
    ...section("## Tasks that got worse", holdout ? worseBlocks(holdout) : []),
    ...section("## Notices", noticeBlocks(record)),
    ...background(record).flatMap(([heading, parts]) => section(`## ${heading}`, parts)),
  ];
  return `${blocks.join("\n\n")}\n`;
}
