// The library of the simulated quarter, and what its user and its jobs do each week.
import { join } from "node:path";
import type { TriggerName } from "../src/reports/audit-record.ts";
import { DAY, type Exchange, writeChat, writeCronRun, writeFile } from "../test/support/usage.ts";
import { chance, type World, word } from "./sim/world.ts";

export interface Member {
  name: string;
  scheduled: boolean;
  /** The chance of a use on any day. */
  busy: number;
  trouble?: TriggerName;
  /** The week in which its trouble starts. */
  from?: number;
  /** Nobody reviews its proposals. */
  ignored?: boolean;
  mergedAt?: number;
  cured?: boolean;
}

/** The user is away and the jobs are paused. */
export const QUIET_WEEKS = [3, 11];
export const HOST_OUTAGE_WEEK = 7;

const PLANTED: [TriggerName, weeks: number[]][] = [
  ["consecutive_failures", [1, 5, 9]],
  ["repeated_correction", [2, 5, 8, 12]],
  ["repeated_error", [1, 6]],
  ["slow", [4, 10]],
  ["low_quality", [2, 9]],
  ["dead_source", [4, 8]],
  ["silent", [6]],
  ["invalid", [1]],
  ["unused", [1, 1]],
  ["overlap", [1, 1]],
];
const ONE_OFF_CORRECTIONS = [
  "No, that's too formal.",
  "That's wrong, the dates are off.",
  "格式不對，請改成條列式。",
  "You forgot the totals.",
  "No, use metric units.",
];
const SAME_CORRECTION = [
  "No, add the source links.",
  "You forgot the links again.",
  "That's wrong, every item needs its source link.",
];
const PASSING_ERRORS = [
  "connection reset by peer",
  "HTTP 503 Service Unavailable",
  "no such file",
  "permission denied",
  "timed out after 30 s",
];

const sourceOf = (name: string) => `https://${name}.example.com/feed`;

export const isTroubled = (member: Member, week: number) =>
  member.trouble !== undefined && week >= member.from && !member.cured;

export function plantLibrary(home: string, world: World, seed: number): Member[] {
  const troubled = PLANTED.flatMap(([trouble, weeks]) =>
    weeks.map((from, index): Member => {
      const name = `${trouble.replace("_", "-")}-${index + 1}`;
      const scheduled = ["silent", "low_quality", "dead_source"].includes(trouble);
      return {
        name,
        trouble,
        from,
        scheduled,
        busy: trouble === "unused" ? 0 : scheduled ? 1 : 0.8,
        ignored: name === "slow-1",
      };
    }),
  );
  const hopeless = [1, 5, 6].map(
    (from, index): Member => ({
      name: `hopeless-${index + 1}`,
      trouble: "repeated_correction",
      from,
      scheduled: false,
      busy: 0.8,
    }),
  );
  const well = Array.from({ length: 100 - troubled.length - hopeless.length }, (_, index): Member => {
    const scheduled = index % 5 === 0;
    return { name: `well-${index + 1}`, scheduled, busy: scheduled ? 1 : 0.25 + 0.6 * chance(seed, index) };
  });
  const members = [...troubled, ...hopeless, ...well];
  for (const { name, trouble } of members) {
    // All share one template. Their own text brings them to about 3,000 tokens.
    const own = Array.from({ length: 1400 }, (_, at) => word(trouble === "overlap" ? "twin" : name, at))
      .join(" ")
      .replace(/(.{200,}?) /g, "$1.\n");
    const reference = trouble === "invalid" ? "Read [the guide](references/guide.md).\n" : "";
    const text = world
      .skill(name)
      .replace("# House style\n", `# ${name}\n\n${own}.\n\nStart from ${sourceOf(name)}.\n${reference}`);
    writeFile(join(home, ".agents/skills", name, "SKILL.md"), text);
  }
  return members;
}

/** Well skills have mishaps too: now and then a passing error, a failure, a slow turn or a correction. */
function ordinaryUse(roll: (what: string) => number): Partial<Exchange> {
  const pick = (items: string[]) => items[Math.floor(roll("which") * items.length)];
  return {
    tools: roll("error") < 0.1 ? [{ error: pick(PASSING_ERRORS) }, ...(roll("recovers") < 0.7 ? [{}] : [])] : [{}],
    seconds: roll("slow") < 0.02 ? 400 : 10 + 60 * roll("time"),
    correction: roll("corrected") < 0.04 ? pick(ONE_OFF_CORRECTIONS) : undefined,
  };
}

function troubledUse({ name, trouble }: Member, roll: (what: string) => number): Partial<Exchange> {
  const correction = SAME_CORRECTION[Math.floor(roll("words") * SAME_CORRECTION.length)];
  const uses: Partial<Record<TriggerName, Partial<Exchange>>> = {
    consecutive_failures: { tools: [{ error: `cannot parse ${word(roll("file"))}` }] },
    repeated_correction: roll("shows") < 0.6 ? { correction } : {},
    repeated_error: roll("shows") < 0.8 ? { tools: [{ error: "jq: command not found" }, {}] } : {},
    slow: { seconds: 150 + 300 * roll("time") },
    low_quality: roll("shows") < 0.25 ? { answer: "" } : {},
    dead_source: { tools: [{ url: sourceOf(name), error: "HTTP 404 Not Found" }, {}] },
    silent: { answer: "[SILENT]" },
  };
  return uses[trouble] ?? {};
}

export function liveThrough(
  home: string,
  members: Member[],
  { week, end, seed }: { week: number; end: number; seed: number },
) {
  if (QUIET_WEEKS.includes(week)) return;
  for (const member of members) {
    for (let day = 0; day < 7; day++) {
      const roll = (what: string) => chance(seed, member.name, week, day, what);
      if (roll("used") >= member.busy) continue;
      const [skill, at] = [member.name, end - (7 - day) * DAY + (0.2 + 0.5 * roll("hour")) * DAY];
      const suffers = week >= member.from && !(member.cured && at > member.mergedAt);
      const use = { ...ordinaryUse(roll), ...(suffers && troubledUse(member, roll)) };
      const outage = week === HOST_OUTAGE_WEEK && day >= 3;
      // A job's output file holds no tool calls, so a job that meets a dead source is written as a transcript.
      if (member.scheduled && member.trouble !== "dead_source") {
        writeCronRun(home, {
          skill,
          at,
          response: use.answer,
          error: outage ? "RuntimeError: Error code: 529 - overloaded" : undefined,
        });
      } else writeChat(home, outage ? { skill, at, apiError: "API Error: 529 Overloaded" } : { skill, at, ...use });
    }
  }
}
