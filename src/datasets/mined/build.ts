import { UsageError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { type Criterion, criteriaOf, type SplitName, type Splits, type Task } from "../../core/task.ts";
import { taskSchema } from "../../core/task-schema.ts";
import type { Model } from "../../models/chat.ts";
import { counted } from "../../reports/format.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Amendment, Ledger } from "../amend.ts";
import type { Pinned } from "../dataset.ts";
import { redactTask } from "../redact-task.ts";
import { mapSplits, splitSizes, tasksIn } from "../splits.ts";
import { sharedCriteria } from "../synthetic.ts";
import { designTasks } from "../synthetic-design.ts";
import { type Confirmed, confirmExchanges } from "./confirm.ts";
import { isCorrectionCriterion, lessonsFrom } from "./corrections.ts";
import { fillSplits } from "./fill.ts";
import { doubtNotices } from "./notices.ts";
import { purposeQuestion } from "./phrases.ts";
import { splitConversations } from "./split-conversations.ts";
import type { Survey } from "./survey.ts";

/** Each shared criterion is a question for the judge on every answer. Corrections past these stay on their own tasks. */
const MOST_SHARED_CORRECTIONS = 5;

/** A first build adds to an empty dataset, and a refresh to the saved one. */
export interface Mining {
  skill: Skill;
  survey: Survey;
  saved: Splits;
  /** The saved holdout tasks to replace. */
  worn: Task[];
  ledger: Ledger;
  seed: number;
  goal: string | undefined;
  pinned: Pinned;
}

const once = (criteria: Criterion[]): Criterion[] => [...new Map(criteria.map((each) => [each.id, each])).values()];

/** The criteria that all tasks share so far: a saved dataset's, with the user's edits, or else from the skill's purpose. */
async function baseCriteria(
  { skill, saved, seed, goal }: Mining,
  writer: Model | undefined,
  emit: Emit,
): Promise<Criterion[]> {
  const open = [...saved.train, ...saved.val].filter(({ source }) => source !== "variant");
  const inherited = sharedCriteria(open);
  if (inherited.length > 0) return inherited;
  const criteria = writer
    ? (await designTasks(skill, writer, { seed, goal, emit })).criteria
    : [purposeQuestion(skill)];
  // The schema gives each question its id, as it does for synthetic tasks.
  return criteriaOf(taskSchema.parse({ task_input: skill.name, criteria }));
}

/** The two sides are read in separate calls, so that nothing said in a holdout conversation shapes what a search sees. */
async function learn(
  { saved, seed }: Mining,
  writer: Model,
  { exchanges, isReliable }: Confirmed,
  real: Splits,
  base: Criterion[],
): Promise<{ general: Criterion[]; gainedBy(task: Task): Criterion[] }> {
  const heldOut = new Set([...saved.holdout, ...real.holdout].map(({ id }) => id));
  const known = once([...saved.train, ...saved.val].flatMap((task) => task.criteria ?? [])).filter(
    isCorrectionCriterion,
  );
  const open = exchanges.filter(({ task }) => !heldOut.has(task.id));
  const taught = await lessonsFrom(writer, open, { known, isReliable, seed });
  const held = await lessonsFrom(
    writer,
    exchanges.filter(({ task }) => heldOut.has(task.id)),
    { known: once([...known, ...taught.map(({ criterion }) => criterion)]), isReliable, seed },
  );
  const general = taught
    .filter((lesson) => lesson.general && !base.some(({ id }) => id === lesson.criterion.id))
    .sort((a, b) => b.tasks.length - a.tasks.length)
    .slice(0, Math.max(0, MOST_SHARED_CORRECTIONS - base.filter(isCorrectionCriterion).length))
    .map(({ criterion }) => criterion);
  const own = ({ id }: Task): Criterion[] =>
    [...taught, ...held].filter(({ tasks }) => tasks.includes(id)).map(({ criterion }) => criterion);
  return { general, gainedBy: (task) => once([...general, ...own(task)]) };
}

/** Turns what the survey found into tasks, and fills the dataset up. It writes nothing. */
export async function mineTasks(mining: Mining, writer: Model, emit: Emit): Promise<Amendment & { ledger: Ledger }> {
  const { skill, survey, saved, worn, ledger, seed, goal, pinned } = mining;
  const confirmed = await confirmExchanges(skill, writer, survey.exchanges, seed);
  const { isReliable, undecided } = confirmed;
  for (const message of doubtNotices(confirmed)) emit({ type: "notice", message });
  if (confirmed.exchanges.length === 0 && tasksIn(saved).length === 0) {
    const turns = counted(survey.exchanges.length, "turn");
    throw new UsageError(
      `No turn used ${skill.name}, and the model confirmed none of the ${turns} that the search found.`,
      {
        hint: "Use the skill a few times first, try a stronger --eval-model, or use --eval-source synthetic.",
      },
    );
  }
  const placed = splitConversations(confirmed.exchanges, saved, { seed, pinned });
  const base = await baseCriteria(mining, isReliable ? writer : undefined, emit);
  const { general, gainedBy } = await learn(mining, writer, confirmed, placed, base);
  const real = mapSplits((name) =>
    placed[name].map((task) => ({ ...task, criteria: once([...base, ...gainedBy(task)]) })),
  );

  const staying = (name: SplitName): number => saved[name].filter((task) => !worn.includes(task)).length;
  const missing = shortfall(
    ledger.size,
    mapSplits((name) => staying(name) + real[name].length),
  );
  const shared = [...base, ...general];
  const seen = new Set(ledger.seen);
  const filler: Splits = isReliable
    ? await fillSplits(writer, { skill, saved, real, shared, missing, seen, seed, goal, emit })
    : mapSplits(() => []);
  const decided = survey.relevant.filter((id) => !undecided.includes(id));
  const added = mapSplits((name) => [...real[name], ...filler[name]].map(redactTask));
  // A worn task is better than none, so each stays until another is there to replace it.
  const retired = worn.slice(0, added.holdout.length).map(({ id }) => id);
  return {
    added,
    retired,
    gained: Object.fromEntries(tasksIn(saved).map((task) => [task.id, gainedBy(task)])),
    ledger: { ...ledger, seen: [...new Set([...seen, ...decided, ...tasksIn(added).map(({ id }) => id)])] },
  };
}

/** How many tasks each split lacks. Where real tasks overfill one split, the others give way, the holdout last. */
function shortfall(size: number, present: Record<SplitName, number>): Record<SplitName, number> {
  const wanted = splitSizes(size);
  const lack = mapSplits((name) => Math.max(0, wanted[name] - present[name]));
  const room = Math.max(0, size - present.train - present.val - present.holdout - lack.holdout);
  const val = Math.min(lack.val, room);
  return { train: Math.min(lack.train, room - val), val, holdout: lack.holdout };
}
