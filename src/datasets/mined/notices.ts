import { UsageError } from "../../core/errors.ts";
import { redact } from "../../core/secrets.ts";
import type { Splits, Task } from "../../core/task.ts";
import { counted } from "../../reports/format.ts";
import type { Skill } from "../../skills/skill.ts";
import { tasksIn } from "../splits.ts";
import type { Confirmed } from "./confirm.ts";
import { isCorrectionCriterion } from "./corrections.ts";
import type { Survey } from "./survey.ts";

/** With fewer, the real half of the holdout cannot show a gain by itself. */
const FEW_REAL_TASKS = 12;

const lengthOf = (texts: string[]): number => texts.reduce((sum, text) => sum + [...text].length, 0);
const isReal = ({ source }: Task): boolean => source === "sessiondb";

function leftOutNotices({ leftOut, scan, namesakes }: Survey): string[] {
  const turns = (reason: string): string => counted(leftOut.filter((each) => each === reason).length, "turn");
  const damaged = `Skipped ${counted(scan.skipped.length, "unreadable record")}; evolve-skill sessions lists them.`;
  return [
    ...[...new Set(leftOut)].map((reason) => `Left out ${turns(reason)}: ${reason}.`),
    ...namesakes.map(({ path }) => `Turns that loaded ${path}, another skill of this name, are left out.`),
    ...(scan.skipped.length > 0 ? [damaged] : []),
  ];
}

export function nothingRelevant(skill: Skill, survey: Survey): UsageError {
  const { conversations, searched } = survey.scan;
  const problem = `Found no turn that could test ${skill.name} in ${counted(conversations.length, "conversation")}.`;
  return new UsageError([problem, ...leftOutNotices(survey), `Looked in: ${searched.join(", ")}`].join("\n"), {
    hint: "Pass --sessions PATH if your conversations are elsewhere, or use --eval-source synthetic.",
  });
}

export function foundNotices(survey: Survey): string[] {
  const { exchanges } = survey;
  const used = exchanges.filter(({ usedSkill }) => usedSkill).length;
  const conversations = counted(new Set(exchanges.map(({ task }) => task.group)).size, "conversation");
  const hosts = [...new Set(exchanges.map(({ host }) => host))].sort().join(", ");
  const corrections = counted(exchanges.flatMap(({ complaints }) => complaints).length, "likely correction");
  return [
    `Found ${counted(exchanges.length, "turn")} in ${conversations} (${hosts}), with ${corrections}: ${used} used the skill, and a search found ${exchanges.length - used} for the model to confirm.`,
    ...leftOutNotices(survey),
  ];
}

export function fewNotices(real: number): string[] {
  const few = `Real tasks are few (at most ${real}), so they prove little by themselves. The report gives their figure apart from that of any synthetic ones.`;
  return real < FEW_REAL_TASKS ? [few] : [];
}

/** What of the conversations a run sends, and where to. `recipient` is undefined when every model runs here. */
export function privacyNotice(tasks: Task[], replies: string[], recipient: string | undefined): string {
  if (!recipient) return "No conversation text leaves this machine: every model runs here.";
  const real = tasks.filter(isReal);
  const saved = new Set(
    real.flatMap(({ criteria = [] }) => criteria.filter(isCorrectionCriterion).map(({ text = "" }) => text)),
  );
  const parts = {
    requests: lengthOf(real.map((task) => task.task_input)),
    "earlier turns": lengthOf(real.flatMap(({ context = [] }) => context.map(({ content }) => content))),
    "tool calls and results": lengthOf(
      real.flatMap(({ tools = [] }) => tools.map((tool) => JSON.stringify(tool.calls))),
    ),
    "corrections and follow-ups": lengthOf([...replies, ...saved]),
  };
  const total = Object.values(parts).reduce((sum, count) => sum + count);
  const listed = Object.entries(parts).map(([what, count]) => `${what} ${count.toLocaleString("en-US")}`);
  return `Up to ${counted(total, "character")} from your conversations go to ${redact(recipient)} (${listed.join(", ")}). Keys, passwords, e-mail addresses and home paths are replaced first.`;
}

export function unseenNotice({ exchanges }: Survey): string {
  return `Your conversations hold ${counted(exchanges.length, "relevant turn")} that these tasks have not seen. To take them in, run evolve-skill dataset --refresh with the same skill and task flags.`;
}

export function doubtNotices({ isReliable, undecided }: Confirmed): string[] {
  const unreliable =
    "The model could not tell praise from complaint in a short test, so it writes nothing: the tasks are real turns only, and the criteria quote your own words. To add more, run evolve-skill dataset --refresh with a stronger --eval-model.";
  const leftOut = `Left out ${counted(undecided.length, "turn")} that the search found: the model could not reliably tell what belongs to this skill.`;
  return [...(isReliable ? [] : [unreliable]), ...(undecided.length > 0 ? [leftOut] : [])];
}

export function builtNotice(added: Splits): string {
  const from = (source: string): number => tasksIn(added).filter((task) => task.source === source).length;
  const criteria = new Set(
    tasksIn(added).flatMap(({ criteria = [] }) => criteria.filter(isCorrectionCriterion).map(({ id }) => id)),
  );
  return `Added ${counted(from("sessiondb"), "real task")} (${added.holdout.filter(isReal).length} held out), ${counted(from("variant"), "variant")} and ${counted(from("synthetic"), "synthetic task")}. Criteria from your corrections: ${criteria.size}.`;
}
