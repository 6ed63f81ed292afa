import { relative } from "node:path";
import { CallFailed } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { languageOf } from "../../core/language.ts";
import { findCredentials } from "../../core/secrets.ts";
import { type Decision, saveDecision } from "../../memory/discoveries.ts";
import { modelIds } from "../../models/settings.ts";
import { scoreChange } from "../../reports/audit-summary.ts";
import { writeRunFolder } from "../../reports/run-folder.ts";
import { runsScripts } from "../../scoring/agents/presets.ts";
import { modelJudge } from "../../scoring/judge.ts";
import { testJudge } from "../../scoring/judge-test.ts";
import { withSlashes } from "../../skills/paths.ts";
import { roomIn, type Target, writeDraft } from "./drafter.ts";
import { type Evidence, evidenceOf } from "./evidence.ts";
import type { Discoveries } from "./find.ts";
import { type Kind, timesOf } from "./kinds.ts";
import { freeName, rootFor } from "./place.ts";
import { idOf } from "./requests.ts";
import { type Answer, reuse } from "./served.ts";
import { type Sizing, sizeUp } from "./size-up.ts";
import { type Desk, tryDraft } from "./trial.ts";

type Known = Pick<Discoveries, "library" | "settled">;

const IDS_KEPT = 40;
/** In characters. A skill with less to spare gets a neighbour instead. */
const SMALLEST_SECTION = 500;

/** The decision, when the kind gets no draft. */
function withoutDraft({ callsForSkill, same, overlapping }: Sizing): [Decision, Answer] | undefined {
  if (same?.skill) return [{ action: "reuse", skill: same.name, path: same.skill.path }, reuse(same.name)];
  const { name: drafted } = same ?? (overlapping?.skill ? undefined : overlapping) ?? {};
  if (drafted) {
    const summary = `it is the job that ${drafted} was drafted for`;
    return [
      { action: "same", skill: drafted },
      { outcome: "settled", skill: drafted, summary },
    ];
  }
  if (callsForSkill) return undefined;
  return [
    { action: "decline", skill: "" },
    { outcome: "declined", summary: "the model found that it calls for no skill" },
  ];
}

function targetFor(kind: Kind, { name, overlapping }: Sizing, { library, settled }: Known, { settings }: Desk): Target {
  const skills = library.map(({ skill }) => skill);
  const root = rootFor(kind.requests, skills, settings);
  const into = overlapping?.skill;
  const isOpen = into && !into.ownedByHost && findCredentials(into.text).length === 0;
  if (isOpen && [root.host, "other"].includes(into.host) && roomIn(into) >= SMALLEST_SECTION) return { into };
  const taken = [...skills.map((skill) => skill.name), ...settled.map(({ event }) => event.skill)];
  const scripts = Boolean(settings.gateCommand) || runsScripts(settings.agent);
  return { root, name: freeName(name, root, taken), scripts };
}

async function drafted(
  kind: Kind,
  job: string,
  evidence: Evidence,
  target: Target,
  desk: Desk,
): Promise<[Decision, Answer]> {
  const { settings, workspace, context, models } = desk;
  context.emit({ type: "stage", stage: "search", detail: "drafting" });
  const draft = await writeDraft(models.optimizer, { job, evidence, target, seed: settings.seed });
  const record = await tryDraft({ draft, job, evidence, times: timesOf(kind.requests) }, desk);
  const { folder } = await writeRunFolder(workspace, record);
  const { verdict, holdout } = record;
  const { skill, adds } = draft;
  const [baselineScore, evolvedScore] = [holdout?.baselineScore ?? null, holdout?.candidateScore ?? null];
  const proposal = {
    folder: withSlashes(relative(workspace.root, folder)),
    verdict,
    baselineScore,
    evolvedScore,
    ...(adds && { adds, baseline: digest(skill.text) }),
  };
  const action = adds ? "merge" : "draft";
  const result = `${verdict} ${scoreChange({ baseline_score: baselineScore, evolved_score: evolvedScore })}`.trim();
  const summary = `drafted ${adds ? "a section of " : ""}${skill.name}, ${result}`;
  return [
    { action, skill: skill.name, path: skill.path, proposal },
    { outcome: verdict, action, skill: skill.name, folder, summary },
  ];
}

/**
 * Decides on one kind of request, for good, and adds that to `known.settled`. An outage or a cap decides nothing: the
 * next run takes the kind up again, with the replies that were paid for.
 */
export async function settle(kind: Kind, known: Known, desk: Desk): Promise<Answer> {
  const { settings, workspace, context, models } = desk;
  const evidence = evidenceOf(kind);
  const requests = kind.requests.slice(-IDS_KEPT).map(idOf);
  let [job, name] = ["", ""];
  const remember = async (decision: Decision): Promise<void> => {
    const words = { topic: kind.topic, description: job };
    const event = await saveDecision(workspace, { ...decision, kind: { id: digest(requests), requests } }, words);
    known.settled.push({ ...words, event });
  };

  // First, so that a judge that cannot grade uses up no kind's one draft.
  if (!settings.scorer) {
    context.emit({ type: "stage", stage: "judge", detail: "testing the judge" });
    await testJudge(modelJudge(models.judge), modelIds(settings).judge, languageOf(evidence.input.requests));
  }
  try {
    context.emit({ type: "stage", stage: "prepare", detail: "reading the requests" });
    const sizing = await sizeUp(models.optimizer, evidence, { ...known, seed: settings.seed });
    const target = targetFor(kind, sizing, known, desk);
    [job, name] = [sizing.job, "name" in target ? target.name : ""];
    const [decision, answer] = withoutDraft(sizing) ?? (await drafted(kind, job, evidence, target, desk));
    await remember(decision);
    return answer;
  } catch (error) {
    if (error instanceof CallFailed && error.reason !== "provider") await remember({ action: "fail", skill: name });
    throw error;
  }
}
