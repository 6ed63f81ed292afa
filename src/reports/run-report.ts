import { excerpt } from "../core/excerpt.ts";
import type { Comparison } from "../scoring/comparison.ts";
import { isScored, type Rollout, type Scored } from "../scoring/evaluate.ts";
import type { Tally } from "../scoring/tally.ts";
import type { Edit, Fault } from "../skills/skill.ts";
import { changedCode, howToAdopt } from "./changed-files.ts";
import { finalExample, statementsOf } from "./edit-evidence.ts";
import { counted, dollars, elapsed, percent, score, signed } from "./format.ts";
import { changeBlocks, figureBlocks } from "./goals/account.ts";
import { noSkillScore, realAndSynthetic, sharedCriteria, unavailableCalls, worseTasks } from "./holdout-figures.ts";
import { intentLines } from "./intent-words.ts";
import { bullets, fenced, plain, section, table } from "./markdown.ts";
import { type Holdout, isFailed, type KeptEdit, type RunRecord } from "./run-record.ts";
import { verdictInWords } from "./verdict.ts";

const WORSE_SHOWN = 3;
const CRITERIA_SHOWN = 4;

const share = ({ met, of }: Tally): string => `${met} of ${of}`;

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

function beforeAndAfter(before: Scored, after: Scored): string[] {
  return [
    `Request: ${plain(excerpt(before.task.task_input, 400))}`,
    "Before:",
    fenced(excerpt(before.answer.text, 1200)),
    "After:",
    fenced(excerpt(after.answer.text, 1200)),
  ];
}

function keptEdit(record: RunRecord, { edit, evidence }: KeptEdit, index: number): string[] {
  // The answers of an edit's own trial also show the edits that were rejected later.
  const example = finalExample(record, evidence.criteria) ?? evidence.example;
  const statements = statementsOf(record, evidence.criteria).map((statement) => plain(excerpt(statement, 200)));
  const unnamed = statements.length - CRITERIA_SHOWN;
  return [
    `### Edit ${index + 1}${edit.file ? `, in ${plain(edit.file)}` : ""}`,
    asDiff(edit),
    edit.reason.trim() && `Reason: ${plain(edit.reason)}`,
    `Evidence: on training tasks, these criteria were met ${share(evidence.without)} times without it, and ${share(evidence.with)} with it:`,
    bullets([...statements.slice(0, CRITERIA_SHOWN), ...(unnamed > 0 ? [`and ${unnamed} more`] : [])]),
    ...(example ? beforeAndAfter(example.before, example.after) : []),
  ];
}

function answersTo({ arms }: Holdout, task: Scored["task"], direction: 1 | -1): string[] {
  const pick = (arm: Rollout[], order: number): Scored | undefined =>
    arm
      .filter(isScored)
      .filter((rollout) => rollout.task === task)
      .sort((a, b) => order * (a.score - b.score))[0];
  const [before, after] = [pick(arms.baseline, direction), pick(arms.candidate, -direction)];
  return before && after ? beforeAndAfter(before, after) : [];
}

/** A rewrite has no separate edits, so it is shown whole, with the holdout task that gained most. */
function rewrite({ holdout }: RunRecord, patch: string): string[] {
  const best = holdout?.pairs.toSorted((a, b) => b.candidate - b.baseline - (a.candidate - a.baseline))[0];
  return patch ? [fenced(patch, "diff"), ...(holdout && best ? answersTo(holdout, best.task, 1) : [])] : [];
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

function holdoutBlocks(holdout: Holdout): string[] {
  const apart = realAndSynthetic(holdout);
  const criteria = sharedCriteria(holdout).map((row) => [
    plain(row.statement),
    share(row.baseline),
    share(row.candidate),
  ]);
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
    criteria.length > 0 ? table(["Criterion", "Met before", "Met after"], criteria) : "",
  ];
}

function worseBlocks(holdout: Holdout): string[] {
  const worse = worseTasks(holdout);
  const label = ({ task, baseline, candidate }: (typeof worse)[number]): string =>
    `${plain(task.id)}: ${score(baseline)} to ${score(candidate)}`;
  return [
    ...worse.slice(0, WORSE_SHOWN).flatMap((pair) => [`### ${label(pair)}`, ...answersTo(holdout, pair.task, -1)]),
    bullets(worse.slice(WORSE_SHOWN).map(label)),
  ];
}

const faultLine = ({ message, line }: Fault): string => `${line ? `Line ${line}: ` : ""}${message}`;

function facts(record: RunRecord): string {
  const { dataset, models, search, compared } = record;
  const { used, paid } = record.usage;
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
    `Spend: ${dollars(paid.cost)} for ${counted(paid.calls, "call")} and ${counted(paid.promptTokens + paid.completionTokens, "token")}, in ${elapsed(record.seconds)}${used.calls > paid.calls ? `; ${used.calls - paid.calls} more came from the cache` : ""}.`,
  ]);
}

export function runReport(record: RunRecord, patch: string): string {
  const { holdout, account } = record;
  const mergeable = patch && !record.compared && !isFailed(record.verdict);
  const rejected = record.rejected.map(({ edit, why }) => [
    plain(excerpt(edit.find, 200)),
    plain(excerpt(edit.replace, 200)),
    plain(why),
  ]);
  const blocks = [
    `# ${plain(record.skill.name)}: ${record.verdict}`,
    plain(verdictInWords(record)),
    ...changedCode(record),
    ...record.faults.map((fault) => fenced(faultLine(fault))),
    ...(mergeable ? [howToAdopt(record)] : []),
    ...section("## The goal", account ? figureBlocks(account) : []),
    ...section("## What changed", whatChanged(record, patch)),
    ...section("## Intent", [
      bullets((record.compared ? [] : intentLines(record)).map(([label, text]) => `${label}: ${plain(text)}`)),
    ]),
    ...section("## The holdout", holdout ? holdoutBlocks(holdout) : []),
    ...section("## Tasks that got worse", holdout ? worseBlocks(holdout) : []),
    ...section("## Rejected proposals", rejected.length > 0 ? [table(["Old text", "New text", "Why"], rejected)] : []),
    ...section("## Faults that the skill already had", [bullets(record.baselineFaults.map(faultLine).map(plain))]),
    ...section("## Notices", [bullets(record.notices.map(plain))]),
    ...section("## The run", [facts(record)]),
  ];
  return `${blocks.join("\n\n")}\n`;
}
