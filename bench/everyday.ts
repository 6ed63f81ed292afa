// Time of record, advise and hook as whole processes, on journals of 100,000 events. Run `npm run build` first.
//
//   npx tsx bench/everyday.ts [runs of each]
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seededRandom } from "../src/core/random.ts";
import { workspaceAt } from "../src/core/workspace.ts";
import { causeIn } from "../src/memory/everyday/causes.ts";
import { appendEveryday, type Outcome } from "../src/memory/everyday/events.ts";
import { PRESETS } from "../src/memory/genome/genes.ts";
import { claudePayload } from "../test/everyday/payload.ts";
import { DAY, writeChat } from "../test/support/usage.ts";
import { COMMAND, type Measured, measure, medianOf } from "./measure.ts";

const RUNS = Number(process.argv[2] ?? 9);
const EVENTS = 100_000;
const NOTES = ["the API returned 503", "没有检查数字就提交了", "forgot the source links", "wrong format: a table"];

async function report(label: string, home: string, args: string[], { input = "", before = () => {} } = {}) {
  const runs: Measured[] = [];
  while (runs.length < RUNS) {
    before();
    const run = await measure(args, home, input);
    if (run.status !== 0) throw new Error(run.message);
    runs.push(run);
  }
  const { seconds, cpuSeconds, megabytes } = medianOf(runs);
  const [wall, processor, memory] = [seconds * 1000, cpuSeconds * 1000, megabytes].map((each) =>
    each.toFixed(0).padStart(5),
  );
  console.log(`  ${label.padEnd(42)}${wall} ms${processor} ms CPU${memory} MB`);
}

function outcomes(names: number): Outcome[] {
  const random = seededRandom("everyday");
  const below = (count: number) => Math.floor(random() * count);
  return Array.from({ length: EVENTS }, (_, index) => {
    const note = random() < 0.3 ? `${NOTES[below(NOTES.length)]} in job ${index}` : undefined;
    return {
      type: "outcome",
      at: Date.now() - ((EVENTS - index) / EVENTS) * 365 * DAY,
      subject: `skill-${below(names)}`,
      result: note ? "failure" : "success",
      approach: `approach ${below(random() < 0.8 ? 20 : 5000)}`,
      note,
      seconds: below(120),
      cause: note ? causeIn(note) : undefined,
      genome: PRESETS.balanced,
    };
  });
}

for (const names of [200, 1]) {
  const home = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
  const workspace = workspaceAt(home);
  const skill = join(home, ".claude/skills/skill-0");
  mkdirSync(skill, { recursive: true });
  writeFileSync(join(skill, "SKILL.md"), "---\nname: skill-0\ndescription: Writes a digest.\n---\n\nWrite it.\n");
  appendEveryday(workspace, outcomes(names));
  const megabytes = statSync(join(workspace.evolution, "journal.jsonl")).size / 1e6;
  console.log(`${EVENTS} outcomes under ${names} name(s), ${megabytes.toFixed(0)} MB; medians of ${RUNS}`);

  const record = [COMMAND, "record", "skill-0", "failure", "--approach", "scrape", "--note", NOTES[0]];
  const advise = [COMMAND, "advise", "skill-0"];
  await report("Node doing nothing", home, ["-e", "0"]);
  await report("advise, with no index yet", home, advise, {
    before: () => rmSync(workspace.cache, { recursive: true, force: true }),
  });
  await report("advise", home, advise);
  await report("record", home, record);
  await report("--dry-run of the skill", home, [COMMAND, "--skill", "skill-0", "--dry-run"]);
  if (names > 1) {
    writeChat(home, { skill: "skill-0", at: Date.now() - 60_000, answer: "A line of the digest.\n".repeat(100) });
    const { transcript_path: transcript } = claudePayload(home, "");
    const turn = readFileSync(transcript, "utf8");
    const turns = Array.from({ length: 6000 }, (_, index) => turn.replace(/(?<=(?:uuid|Uuid)":")/g, `${index}-`));
    writeFileSync(transcript, turns.join(""));
    const typed = (prompt: string) => ({ input: JSON.stringify(claudePayload(home, prompt)) });
    await report("hook, an ordinary prompt", home, [COMMAND, "hook"], typed("Now do tomorrow's digest"));
    await report(
      "hook, a correction, a 20 MB transcript",
      home,
      [COMMAND, "hook"],
      typed("不对，每条都要附上来源链接"),
    );
    writeFileSync(join(home, "evolve-skill.yaml"), "thresholds:\n  slow: 60\n");
    await report("record, with thresholds in the config", home, record);
  }
  rmSync(home, { recursive: true });
}
