import { excerpt } from "../../core/excerpt.ts";
import { groupsOf } from "../../core/groups.ts";
import { languageOf } from "../../core/language.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import { type KnownCause, remedyFor } from "../../memory/everyday/causes.ts";
import { noteOffer } from "../../memory/everyday/offers.ts";
import { readEveryday } from "../../memory/everyday/read.ts";
import { isComplaint, type Signal, withWords } from "../../memory/everyday/signals.ts";
import { type Approach, addEvent, emptyTally, type Tally } from "../../memory/everyday/tally.ts";
import { tallyOf } from "../../memory/everyday/tally-index.ts";
import { offeredGenome } from "../../memory/genome/population.ts";
import { describeGenome } from "../../memory/genome/wording.ts";
import { counted } from "../../reports/format.ts";
import { comparableName } from "../../sessions/skill-signals.ts";
import { byTopic } from "./alike.ts";
import { subjectOf } from "./subject.ts";
import { type Item, itemsToGive, type Wanted } from "./tiers.ts";

const ADVICE_AT = 2;
const INSIGHT_AT = 3;
const QUOTED_CHARACTERS = 200;
/** How many of the latest records, and of the latest corrections, tell the language. */
const LANGUAGE_FROM = 5;

export interface AdviseOptions extends Wanted {
  workspace?: string;
}

export interface Advice {
  avoid: string[];
  recommend: string[];
  insights: string[];
  /** How many warm and cold items were held back, when any were. */
  more?: number;
  /** A way of working to try, which the next records credit. It is offered once the name has an outcome. */
  genome?: { name: string; advice: string[] };
}

type Insight = Item & { cause: KnownCause; note?: string };

/** Two tries in a row decide, so that advice turns when the world does. Otherwise the majority of the last few does. */
function verdictOn({ worked }: Approach): "avoid" | "recommend" | undefined {
  const streak = worked.slice(-ADVICE_AT);
  const tries = new Set(streak).size === 1 ? streak : worked;
  const successes = tries.filter(Boolean).length;
  const failures = tries.length - successes;
  if (successes === failures || Math.max(successes, failures) < ADVICE_AT) return undefined;
  return successes > failures ? "recommend" : "avoid";
}

const approachesTo = (verdict: "avoid" | "recommend", { approaches }: Tally): Item[] =>
  [...approaches.values()].filter((approach) => verdictOn(approach) === verdict);

/** One correction may be a whim. From the second on, or at high priority, each is to be heeded. */
function mistakesIn(signals: Signal[]): Item[] {
  const seen = signals.reduce((sum, { times }) => sum + times, 0);
  return byTopic(signals.filter(({ urgent }) => urgent || seen >= ADVICE_AT)).map(
    ({ kind, text, fix, cause, times, at }) => {
      const quoted = text ? `"${excerpt(text, QUOTED_CHARACTERS)}"` : cause;
      const instead = fix ? ` Instead: "${excerpt(fix, QUOTED_CHARACTERS)}"` : "";
      return {
        times,
        at,
        text: `${kind === "error" ? "This error" : "What drew this correction"}: ${quoted}${instead}`,
      };
    },
  );
}

function insightsIn(tally: Tally): Insight[] {
  const causes = new Map(tally.causes);
  for (const { cause, times, at } of [...tally.signals.values()].filter(isComplaint)) {
    if (cause === "unknown") continue;
    const seen = causes.get(cause) ?? { times: 0, at };
    causes.set(cause, { ...seen, times: seen.times + times, at: Math.max(at, seen.at) });
  }
  return [...causes]
    .filter(([, { times }]) => times >= INSIGHT_AT)
    .map(([cause, seen]) => ({
      ...seen,
      cause,
      text: `${cause} (${counted(seen.times, "time")}): ${remedyFor(cause)}`,
    }));
}

/** In the language of the user's latest words, since an agent tends to answer in the language of its instructions. */
async function offer(
  workspace: Workspace,
  subject: string,
  { population, recent }: Tally,
  said: (string | undefined)[],
): Promise<Advice["genome"]> {
  if (recent.length === 0 && population.generation === 0) return undefined;
  const name = offeredGenome(population);
  await noteOffer(workspace, subject, name, Date.now());
  const words = [
    subject,
    ...said,
    ...recent.slice(-LANGUAGE_FROM).flatMap(({ approach, note }) => [approach, note]),
  ].join(" ");
  // Telling a language takes time that plain ASCII does not need.
  return { name, advice: describeGenome(name, /[^ -~]/.test(words) ? languageOf(words) : "English").sentences };
}

function adviceFrom(tally: Tally, signals: Signal[], wanted: Wanted): Advice {
  let more = 0;
  const given = (items: Item[]): string[] => {
    const chosen = itemsToGive(items, wanted, Date.now());
    more += items.length - chosen.length;
    return chosen.map(({ text }) => text);
  };
  const tips = signals.filter(({ kind, status, text }) => kind === "tip" && status !== "closed" && text);
  // The user's words have room of their own, so that busy approaches never crowd them out.
  const advice = {
    avoid: [...given(approachesTo("avoid", tally)), ...given(mistakesIn(signals.filter(isComplaint)))],
    recommend: [...given(approachesTo("recommend", tally)), ...given(byTopic(tips))],
    insights: given(insightsIn(tally)),
  };
  return { ...advice, ...(more > 0 && { more }) };
}

/** What earlier outcomes and corrections say about a skill or a kind of task, with no model call. */
export async function advise(name: string, options: AdviseOptions = {}): Promise<Advice> {
  const [subject, workspace] = [subjectOf(name), workspaceAt(options.workspace)];
  const tally = await tallyOf(workspace, subject);
  const signals = withWords(workspace, [...tally.signals.values()], subject);
  const said = [options.for, ...signals.slice(-LANGUAGE_FROM).map(({ text }) => text)];
  const genome = await offer(workspace, subject, tally, said);
  return { ...adviceFrom(tally, signals, options), ...(genome && { genome }) };
}

/** The advice for every name that has some. No task is about to start, so no genome is offered. */
export function adviseAll(options: AdviseOptions = {}): (Advice & { name: string })[] {
  const { outcomes, signals } = readEveryday(workspaceAt(options.workspace));
  const groups = groupsOf([...outcomes, ...signals], ({ subject }) => subject || undefined);
  return [...groups].flatMap(([name, events]) => {
    const tally = emptyTally();
    for (const event of events) addEvent(tally, event);
    const kept = events.filter((event) => event.type === "signal").filter(({ id }) => tally.signals.has(id));
    const advice = adviceFrom(tally, kept, options);
    const { avoid, recommend, insights, more = 0 } = advice;
    return avoid.length + recommend.length + insights.length + more > 0 ? { name, ...advice } : [];
  });
}

/**
 * The hot advice as sentences for the proposer, which go to the provider. Notes and approaches may retell a
 * conversation, so they go only with tasks that do too. A correction never does: it may be a holdout task's criterion.
 */
export async function insightsFor(
  workspace: Workspace,
  skillName: string,
  { privateTasks }: { privateTasks: boolean },
): Promise<string[]> {
  const tally = await tallyOf(workspace, comparableName(skillName));
  const hot = <T extends Item>(items: T[]): T[] => itemsToGive(items, {}, Date.now());
  const quoted = (text: string): string => JSON.stringify(excerpt(text, QUOTED_CHARACTERS));
  const insights = hot(insightsIn(tally)).map(({ cause, note }) => {
    const example = privateTasks && note ? ` For example: ${quoted(note)}` : "";
    return `A recurring fault in real use: ${cause}. ${remedyFor(cause)}${example}`;
  });
  if (!privateTasks) return insights;
  return [
    ...insights,
    ...hot(approachesTo("avoid", tally)).map(({ text }) => `This approach keeps failing: ${quoted(text)}`),
    ...hot(approachesTo("recommend", tally)).map(({ text }) => `This approach keeps working: ${quoted(text)}`),
  ];
}
