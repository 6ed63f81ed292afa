import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../core/errors.ts";
import { excerpt } from "../core/excerpt.ts";
import { digest } from "../core/hash.ts";
import { redact, redactDeep } from "../core/secrets.ts";
import type { Splits, Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import { NO_FINDINGS } from "../memory/findings.ts";
import { appendEvent } from "../memory/journal.ts";
import type { Environment, Findings, RunEvent, UnfinishedEvent } from "../memory/journal-events.ts";
import { stampAt } from "../memory/journal-format.ts";
import { candidateDigest, proposedFiles } from "../memory/proposed-files.ts";
import type { RunRecord } from "../reports/run-record.ts";
import { worthOf } from "../scoring/worth.ts";
import { isNamedGoal } from "./goals/names.ts";
import { namesOf, type Plan } from "./plan.ts";
import { criteriaIn } from "./run-memory.ts";

// A run as the journal keeps it. The journal may be shared, so nothing here quotes a conversation or an answer.

function environmentOf({ skill, settings }: Plan): Environment {
  const { platform, versions } = process;
  const runner = settings.runner ? "custom" : settings.agent ? "command" : "chat";
  return { version: manifest.version, platform, node: versions.node, host: skill.host, runner };
}

export function findingsOf({ kept, rejected, searchRollouts, goal }: RunRecord): Findings {
  // What saved tokens or won a pick says nothing about what makes answers better.
  if (isNamedGoal(goal)) return NO_FINDINGS;
  const edits = kept.map(({ edit }) => edit);
  const criteria = [...criteriaIn(searchRollouts.map(({ attempt }) => attempt.task))].filter(([id]) =>
    edits.some(({ fixes }) => fixes.includes(id)),
  );
  return { kept: edits, rejected: redactDeep(rejected), criteria: Object.fromEntries(criteria) };
}

function whyNoGain({ verdict, search, faults, holdout, intent }: RunRecord): string | undefined {
  if (intent?.ordinary && intent.ordinary.harm !== "none") return "ordinary tasks got worse";
  if (verdict === "unproven" && !holdout) return "only the gate could check its scripts";
  return {
    improved: undefined,
    unchanged: search.stopped,
    invalid: `it broke: ${[...new Set(faults.map(({ rule }) => rule))].join(", ")}`,
    regressed: "the holdout showed that it was worse",
    unproven: holdout?.lost.tooMany ? "too many holdout tasks got no score" : "the holdout could not tell",
  }[verdict];
}

function worthIn({ holdout, goal, skill, evolvedText }: RunRecord): RunEvent["worth"] {
  if (!holdout || isNamedGoal(goal)) return undefined;
  const { baseline, candidate, noSkill } = holdout.arms;
  return [...worthOf(skill.text, baseline, noSkill), ...worthOf(evolvedText, candidate, noSkill)];
}

export function runEvent(plan: Plan, record: RunRecord, key: string, folder: string, splits: Splits): RunEvent {
  const ran = new Set(record.searchRollouts.map(({ attempt }) => attempt.task));
  const judged = new Set(record.holdout?.arms.candidate.map(({ task }) => task));
  // A task's variants and its conversation's other turns give much of it away, so they count as used too.
  const among = (tasks: Task[], used: Set<Task>): string[] => {
    const groups = new Set([...used].flatMap(({ group }) => group ?? []));
    return tasks.filter((task) => used.has(task) || groups.has(task.group ?? "")).map(fingerprint);
  };
  return {
    ...stampAt(Date.now()),
    type: "run",
    intent: plan.intent.name,
    signals: plan.intent.signals,
    key,
    skill: record.skill.name,
    path: record.skill.path,
    description: excerpt(redact(record.skill.description), 400),
    folder,
    verdict: record.verdict,
    why: whyNoGain(record),
    source: record.dataset.source,
    optimizer: record.optimizer,
    evalModel: record.models.eval,
    environment: environmentOf(plan),
    seed: record.seed,
    baseline: digest(record.skill.text),
    evolved: candidateDigest(record.evolvedText, record.evolvedFiles),
    files: proposedFiles(record.skill, record.evolvedFiles),
    baselineScore: record.holdout?.baselineScore ?? null,
    evolvedScore: record.holdout?.candidateScore ?? null,
    trainScore: record.search.trainScore,
    worth: worthIn(record),
    cost: record.usage.paid.cost,
    calls: record.usage.paid.calls,
    goal: isNamedGoal(record.goal) || !record.dataset.private ? record.goal : undefined,
    ...(record.dataset.private ? { ...NO_FINDINGS, private: true } : findingsOf(record)),
    tasks: { train: among(splits.train, ran), val: among(splits.val, ran), holdout: among(splits.holdout, judged) },
  };
}

export function unfinishedEvent(plan: Plan, error: unknown, interrupted: boolean): UnfinishedEvent {
  // A provider's message can quote the request.
  const { evalSource, privateGoal } = plan.settings;
  const [cause = ""] = evalSource === "synthetic" && !privateGoal ? redact(messageOf(error)).split("\n") : [];
  const kind = error instanceof Error ? error.name : "Error";
  return {
    ...stampAt(Date.now()),
    type: "unfinished",
    intent: plan.intent.name,
    signals: plan.intent.signals,
    skill: plan.skill.name,
    path: plan.skill.path,
    evalModel: namesOf(plan).eval,
    environment: environmentOf(plan),
    why: interrupted ? "it was interrupted" : [kind, excerpt(cause, 200)].filter(Boolean).join(": "),
  };
}

/** `setback` has the next audits rank the skill lower, for as long as it has this text. */
export async function noteUnfinished(plan: Plan, error: unknown, setback = false): Promise<void> {
  const event = unfinishedEvent(plan, error, plan.settings.signal?.aborted ?? false);
  const baseline = setback ? digest(plan.skill.text) : undefined;
  // A full disk fails here too, and the first error is the one to report.
  await appendEvent(plan.workspace, { ...event, baseline }).catch(() => {});
}
