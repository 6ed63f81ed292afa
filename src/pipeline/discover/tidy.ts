import { statSync } from "node:fs";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../../core/workspace.ts";
import { decisionsIn, discoveryProposals } from "../../memory/discoveries.ts";
import { isAbout, isTextOf } from "../../memory/proposals.ts";
import type { TidyReport } from "../../reports/discovery-record.ts";
import { counted, percent, score, signed } from "../../reports/format.ts";
import type { Worth } from "../../scoring/worth.ts";
import type { ConversationSummary } from "../../sessions/conversation.ts";
import { expandPath } from "../../skills/paths.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Case, Survey } from "../audit/survey.ts";

/** A skill that the library would be better without. */
export interface Surplus {
  skill: Skill;
  why: string;
  /** The test that showed it. */
  worth?: Worth;
  /** The twin that takes in what only it has. */
  into?: Skill;
}

/** A large library gets its proposals a few at a time. */
const MOST_A_RUN = 5;
/** "No better" is a finding, not a failure to prove: on this many tasks, the interval rules out a gain this large. */
const NO_BETTER = { tasks: 20, gain: 0.05 };
/** Where neither side does the tasks, they are beyond the runner, and say nothing of the skill. */
const DOES_THE_TASKS = 0.5;
/** The idle period is cut into this many parts, and each must have conversations on this many days. */
const COVERED = { parts: 3, days: 2 };

/** Whether a host was in use all through a period, with records in which a skill's use would show. */
function covers(conversations: ConversationSummary[], host: Skill["host"], from: number, to: number): boolean {
  const turns = conversations
    .flatMap((each) => (host === "other" || each.host === host ? each.turns : []))
    .filter(({ at = 0, answer, skills }) => at >= from && at < to && (answer || skills.length > 0));
  const parts = Array.from({ length: COVERED.parts }, () => new Set<number>());
  for (const { at = 0 } of turns)
    parts[Math.floor((COVERED.parts * (at - from)) / (to - from))]?.add(Math.floor(at / DAY));
  return parts.every(({ size }) => size >= COVERED.days) && turns.some(({ skills }) => skills.length > 0);
}

function unused(cases: Case[], { signals, thresholds, now, library }: Survey): Surplus[] {
  const from = now - thresholds.unused * DAY;
  const idle = cases.flatMap(({ skill, health, uses }) => {
    const finding = health.findings.find(({ trigger }) => trigger === "unused");
    // A job may run once a month or a quarter.
    if (!finding || uses.some(({ job }) => job)) return [];
    const { mtimeMs = now, birthtimeMs = now } = statSync(skill.path, { throwIfNoEntry: false }) ?? {};
    return Math.max(mtimeMs, birthtimeMs) <= from ? { skill, why: finding.summary } : [];
  });
  const hosts = [...new Set(idle.map(({ skill }) => skill.host))];
  const covered = hosts.filter((host) => covers(signals.sources.conversations, host, from, now));
  // One skill may read another's file, which no record shows as a use.
  const isNamedElsewhere = ({ name, path }: Skill): boolean =>
    library.some((other) => other.name !== name && other.path !== path && mentions(other.text, name));
  return idle.filter(({ skill }) => covered.includes(skill.host) && !isNamedElsewhere(skill));
}

/** As code, in a path, or by a name that is no ordinary word. */
const mentions = (text: string, name: string): boolean =>
  (name.includes("-") ? [name] : [`\`${name}\``, `/${name}`]).some((form) => text.includes(form));

function noBetter({ skill, proposals }: Case, { journal }: Survey): Surplus[] {
  const own = journal.filter((event) => "path" in event && isAbout({ ...event, path: event.path ?? "" }, skill));
  // Whoever merged a draft had read its test.
  const since = own.slice(own.findLastIndex((event) => "proposal" in event) + 1);
  const tests = (events: typeof own): Worth[] =>
    events.flatMap((event) => ("worth" in event && event.worth) || []).filter(({ text }) => isTextOf(skill, text));
  const worth = tests(since).at(-1);
  if (!worth || proposals.open.length > 0 || tests(own).some(({ low }) => low > 0)) return [];
  const { tasks, withSkill, without, low, high } = worth;
  if (tasks < NO_BETTER.tasks || high >= NO_BETTER.gain || (without < DOES_THE_TASKS && high >= 0)) return [];
  const why = `on ${counted(tasks, "task")} it scored ${score(withSkill)}, and no skill ${score(without)} (95% interval of its gain ${signed(low)} to ${signed(high)})`;
  return [{ skill, why, worth }];
}

/** Of two twins, the one that stays is the more used, and then the fuller. */
function twins({ overlaps, signals }: Survey): Surplus[] {
  const usesOf = ({ path }: Skill): number => signals.uses.get(path)?.length ?? 0;
  return overlaps.flatMap(({ one, other, share }) => {
    // A host that reads no shared folder would lose the skill.
    if (one.ownedByHost || other.ownedByHost || one.host !== other.host || one.name === other.name) return [];
    const lead = usesOf(one) - usesOf(other) || one.text.length - other.text.length;
    const [into, skill] = lead >= 0 ? [one, other] : [other, one];
    return {
      skill,
      into,
      why: `it shares ${percent(share)} of its wording with ${into.name}, which takes in the rest`,
    };
  });
}

/** The user's own skills to retire or merge, each proposed once, and never two patches for one skill. */
export function surplusIn(survey: Survey, workspace: Workspace): Surplus[] {
  const earlier = decisionsIn(survey.journal).filter(({ kind }) => !kind);
  const proposed = earlier.map(({ path }) => path);
  const waiting = discoveryProposals(survey.journal, workspace).map(({ path }) => path);
  const receiving = earlier.flatMap(({ path = "", proposal }) =>
    proposal?.into && waiting.includes(path) ? expandPath(proposal.into) : [],
  );
  const cases = survey.cases.filter(({ skill }) => !skill.ownedByHost && !proposed.includes(skill.path));
  const open = new Set(cases.map(({ skill }) => skill.path));
  const touched = new Set([...waiting, ...receiving]);
  // A merger that was turned down must not come back the other way round.
  const pairs = twins(survey).filter(({ into }) => !proposed.includes(into?.path));
  const found = [...cases.flatMap((each) => noBetter(each, survey)), ...pairs, ...unused(cases, survey)];
  return found
    .filter(({ skill, into }) => {
      const paths = [skill.path, ...(into ? [into.path] : [])];
      if (!open.has(skill.path) || paths.some((path) => touched.has(path))) return false;
      for (const path of paths) touched.add(path);
      return true;
    })
    .slice(0, MOST_A_RUN);
}

export const reportOf = ({ skill: { name, path }, why, worth, into }: Surplus): TidyReport => ({
  action: into ? "merge" : "retire",
  name,
  path,
  why,
  measured: worth !== undefined,
});
