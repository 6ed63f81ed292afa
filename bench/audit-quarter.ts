// A simulated quarter: 100 skills and 13 weekly audits by the built command. Run `npm run build` first.
//
//   npx tsx bench/audit-quarter.ts [--seed 0]
//
// The models are those of sim/, billed by the token at the default models' prices. Real use is scripted: a planted
// trouble goes on until a merge truly improves the skill. The command's clock is moved from outside, by a preload.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { modelIds, SHIPPED_PRICES } from "../src/models/settings.ts";
import { type AuditRecord, NEEDS_A_PERSON } from "../src/reports/audit-record.ts";
import { completion, type SeenRequest, startProvider } from "../test/support/provider.ts";
import { DAY } from "../test/support/usage.ts";
import { HOST_OUTAGE_WEEK, isTroubled, liveThrough, type Member, plantLibrary, QUIET_WEEKS } from "./audit-library.ts";
import { worldHandler } from "./sim/roles.ts";
import { chance, World } from "./sim/world.ts";

const { values: flags } = parseArgs({ options: { seed: { type: "string", default: "0" } } });
const seed = Number(flags.seed);
const [WEEKS, CAP, KILL_WEEK, PROVIDER_OUTAGE_WEEK, SAMPLED] = [13, 5, 5, 8, 6];
const command = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const home = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
const start = new Date().setHours(4, 17, 0, 0) - WEEKS * 7 * DAY;

const world = new World({ conventions: 6, known: 2, judgeNoise: 0.1 }, seed);
const members = plantLibrary(home, world, seed);
const play = worldHandler(world);

/** A hopeless skill answers as it did on its first day, whatever is proposed or recalled, so any win for one is false. */
function heard(request: SeenRequest): SeenRequest {
  const name = /^name: (hopeless-\d+)$/m.exec(request.system)?.[1];
  return name ? { ...request, system: world.skill(name) } : request;
}

/** A second exploration reaches MIPRO, which sim/ does not play. Its lines change no answer here. */
function asMipro({ response_format }: SeenRequest): string | undefined {
  const fields = response_format?.json_schema.schema.properties;
  if (fields?.summary) return JSON.stringify({ summary: "Users ask for documents." });
  return fields?.add ? JSON.stringify({ add: ["Take care over each document."], remove: [] }) : undefined;
}

const bill = { cost: 0, calls: 0, down: false, onCall: () => {} };
const priceOf = (id: string) => (SHIPPED_PRICES.get(id) ?? []).map((perMillion) => perMillion / 1e6);
const models = [...new Set(Object.values(modelIds({})))].map((id) => ({
  id,
  pricing: { prompt: `${priceOf(id)[0]}`, completion: `${priceOf(id)[1]}` },
}));
const provider = await startProvider(
  (request) => {
    provider.requests.length = 0;
    if (bill.down) return { status: 402, text: "Insufficient credits" };
    const reply = { text: asMipro(request) ?? play(heard(request)) };
    const { prompt_tokens, completion_tokens } = completion(reply, request.messages).usage;
    const cost = prompt_tokens * priceOf(request.model)[0] + completion_tokens * priceOf(request.model)[1];
    Object.assign(bill, { cost: bill.cost + cost, calls: bill.calls + 1 });
    bill.onCall();
    return { ...reply, cost };
  },
  { models },
);

/** Runs the command as if at `time`. With `killAfter`, it gets SIGKILL at that call, and there is no result. */
async function run(args: string[], time: number, killAfter?: number) {
  const clock = `const Real = Date, shift = ${time} - Real.now();
    globalThis.Date = class extends Real {
      constructor(...given) { super(...(given.length ? given : [Real.now() + shift])); }
      static now() { return Real.now() + shift; }
    };`;
  const preload = ["--import", `data:text/javascript,${encodeURIComponent(clock)}`];
  const child = spawn(process.execPath, [...preload, command, ...args, "--json", "--base-url", provider.url], {
    cwd: home,
    env: { HOME: home, TZ: process.env.TZ },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const killAt = bill.calls + (killAfter ?? Number.NaN);
  bill.onCall = () => bill.calls === killAt && child.kill("SIGKILL");
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (killAfter && signal !== "SIGKILL") throw new Error("The audit ended before it could be killed.");
  const result = signal ? undefined : JSON.parse(output);
  if (result?.error) throw new Error(result.error);
  return { code, result };
}

const trueGain = (folder: string) =>
  folder.includes("hopeless")
    ? 0
    : world.trueScore(readFileSync(join(folder, "evolved.md"), "utf8")) -
      world.trueScore(readFileSync(join(folder, "baseline.md"), "utf8"));

/** The user merges most proven proposals a day or two later, and never looks at the rest. */
function review({ proposals }: AuditRecord, week: number, time: number) {
  for (const { name, path, folder, verdict } of proposals) {
    const member = members.find((each) => each.name === name);
    if (verdict !== "improved" || member.ignored) continue;
    copyFileSync(join(folder, "evolved.md"), path);
    member.mergedAt = time + (1 + chance(seed, name, week)) * DAY;
    member.cured ||= trueGain(folder) > 0;
    utimesSync(path, new Date(member.mergedAt), new Date(member.mergedAt));
  }
}

const tally = {
  flagged: 0,
  isolated: 0,
  rightly: 0,
  runs: 0,
  needless: 0,
  wins: 0,
  falseWins: 0,
  hopelessRuns: 0,
  dearest: 0,
  quiet: 0,
};
const [found, observed] = [new Set<Member>(), new Map<string, string>()];

function score(record: AuditRecord, week: number) {
  for (const { name, triggers, status } of record.skills.filter(({ triggers }) => triggers.length > 0)) {
    const member = members.find((each) => each.name === name);
    // Well skills do have a 400 s turn now and then. The audit shows it without calling the skill sick.
    if (status !== "sick" && triggers.join() === "slow") {
      tally.isolated++;
      continue;
    }
    tally.flagged++;
    if (!isTroubled(member, week)) console.log(`      false alarm: ${name} (${triggers})`);
    else tally.rightly++;
    if (isTroubled(member, week) && triggers.includes(member.trouble)) found.add(member);
  }
  for (const { name, outcome, folder } of record.evolved.filter(({ folder }) => folder)) {
    const member = members.find((each) => each.name === name);
    tally.runs++;
    tally.needless += Number(!isTroubled(member, week) || NEEDS_A_PERSON.has(member.trouble));
    tally.hopelessRuns += Number(name.startsWith("hopeless"));
    tally.wins += Number(outcome === "improved");
    tally.falseWins += Number(outcome === "improved" && trueGain(folder) <= 1e-9);
  }
  for (const { name, observation } of record.follow_ups) observed.set(name, observation);
}

/** What one run costs on a skill with nothing wrong in use: the first, which writes tasks, and a later one. */
async function sampleEvolvingEverything(time: number) {
  const sample = members.filter(({ trouble }) => !trouble).slice(0, SAMPLED);
  const costs: number[] = [];
  for (const runSeed of ["0", "1"]) {
    const before = bill.cost;
    for (const { name } of sample) await run(["--skill", name, "--workspace", "everything", "--seed", runSeed], time);
    costs.push((bill.cost - before) / sample.length);
  }
  return members.length * (costs[0] + (WEEKS - 1) * costs[1]);
}

try {
  console.log("week  sick  paid     exit  runs");
  for (let week = 1; week <= WEEKS; week++) {
    const time = start + week * 7 * DAY;
    liveThrough(home, members, { week, end: time, seed });
    const before = bill.cost;
    bill.down = week === PROVIDER_OUTAGE_WEEK;
    if (week === KILL_WEEK) await run(["--audit-all"], time, 400);
    const { code, result } = await run(["--audit-all"], time + 3_600_000);
    const record: AuditRecord = result;
    const paid = bill.cost - before;
    tally.dearest = Math.max(tally.dearest, paid);
    if (QUIET_WEEKS.includes(week)) tally.quiet += paid;
    const sick = record.skills.filter(({ status }) => status === "sick").length;
    const events = [
      record.resumed && "resumed after kill -9",
      bill.down && "no credit at the provider",
      week === HOST_OUTAGE_WEEK && "outage in real use",
      QUIET_WEEKS.includes(week) && "no news",
    ];
    const runs = [
      ...record.evolved.map(({ name, intent, outcome }) => `${intent.name} ${name}: ${outcome}`),
      ...events.filter(Boolean).map((event) => `[${event}]`),
    ];
    console.log(`${`${week}`.padEnd(6)}${`${sick}`.padEnd(6)}$${paid.toFixed(4)}  ${code}     ${runs.join(", ")}`);
    score(record, week);
    if (week < WEEKS) review(record, week, time);
  }
  const spent = bill.cost;
  const everything = await sampleEvolvingEverything(start + WEEKS * 7 * DAY);
  const planted = members.filter(({ trouble }) => trouble);
  const missed = planted.filter((member) => !found.has(member)).map(({ name }) => name);
  const fell = [...observed.values()].filter((observation) => observation === "fell").length;
  console.log(`
Recall       ${found.size} of ${planted.length} planted troubles${missed.length > 0 ? `; missed ${missed.join(", ")}` : ""}
Precision    ${tally.rightly} of ${tally.flagged} weekly flags were on a troubled skill, not counting ${tally.isolated} notes of an isolated slow use
Runs         ${tally.runs}, of which ${tally.needless} on a skill that called for no edit
False wins   ${tally.falseWins} of ${tally.wins} wins; ${tally.hopelessRuns} runs were on skills that no edit could help
Follow-up    ${observed.size} of ${members.filter(({ mergedAt }) => mergedAt).length} merges noticed; trouble fell after ${fell}
Spend        $${spent.toFixed(2)}; at most $${tally.dearest.toFixed(2)} in a week (cap $${CAP}); $${tally.quiet.toFixed(2)} in weeks with no news
Everything   about $${everything.toFixed(2)} for ${members.length * WEEKS} runs, scaled up from ${2 * SAMPLED}`);
  if (tally.dearest > CAP || tally.quiet > 0) process.exitCode = 1;
} finally {
  await provider.close();
  rmSync(home, { recursive: true });
}
