// Times `--audit-all --dry-run` on a large library and a large store of conversations. Run `npm run build` first.
//
//   npx tsx bench/audit-speed.ts [--megabytes 1000] [--skills 400] [--runs 3]
//
// Every figure is the median of whole processes, start-up included, with the files in the page cache.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeChat, writeFile } from "../test/support/usage.ts";
import { chance, word } from "./sim/world.ts";
import { writeTranscripts } from "./transcripts.ts";

const { values: flags } = parseArgs({
  options: {
    megabytes: { type: "string", default: "1000" },
    skills: { type: "string", default: "400" },
    runs: { type: "string", default: "3" },
  },
});
const command = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const home = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
const skills = Array.from({ length: Number(flags.skills) }, (_, number) => `skill-${number}`);
const WORDS = Array.from({ length: 5000 }, (_, index) => word(index));

/** About 10,000 characters, the mean of Hermes' and OpenClaw's own skills, with lists, code, a table and links. */
function skillText(name: string) {
  let state = Math.floor(chance(name) * 2 ** 31);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return WORDS[Math.floor((state / 2 ** 32) * WORDS.length)];
  };
  const words = (count: number) => Array.from({ length: count }, next).join(" ");
  const section = () =>
    [
      `## ${words(3)}`,
      `${words(40)}. See [the guide](references/guide.md) and https://${next()}.example.com/docs.`,
      Array.from({ length: 4 }, () => `- **${next()}**: ${words(8)}`).join("\n"),
      `\`\`\`bash\n${words(6)}\n${words(6)}\n\`\`\``,
      `| ${next()} | ${next()} |\n| --- | --- |\n| ${words(2)} | ${words(5)} |`,
    ].join("\n\n");
  return `---\nname: ${name}\ndescription: ${words(15)}\n---\n\n${Array.from({ length: 10 }, section).join("\n\n")}\n`;
}

function timedAudit() {
  const start = performance.now();
  const options = { cwd: home, env: { HOME: home }, maxBuffer: 2 ** 28, stdio: "pipe" } as const;
  const output = execFileSync(process.execPath, [command, "--audit-all", "--dry-run", "--json"], options);
  const seconds = (performance.now() - start) / 1000;
  const result = JSON.parse(output.toString());
  if (result.skills.length !== skills.length || result.sense.uses === 0)
    throw new Error(`It missed its input: ${result.summary}`);
  return seconds;
}

function report(label: string, prepare: () => void) {
  const times = Array.from({ length: Number(flags.runs) }, () => {
    prepare();
    return timedAudit();
  }).sort((a, b) => a - b);
  console.log(
    `${label.padEnd(28)}${times[Math.floor(times.length / 2)].toFixed(2)} s  (${times.map((time) => time.toFixed(2)).join(", ")})`,
  );
}

try {
  const pathOf = (name: string) => join(home, ".claude/skills", name, "SKILL.md");
  for (const name of skills) {
    writeFile(pathOf(name), skillText(name));
    writeFile(join(pathOf(name), "../references/guide.md"), "A guide.\n");
  }
  const { conversations, bytes } = writeTranscripts(home, { megabytes: Number(flags.megabytes), skills, days: 30 });
  console.log(`${skills.length} skills, ${conversations} conversations, ${Math.round(bytes / 1e6)} MB`);
  report("first time", () => rmSync(join(home, "evolution"), { recursive: true, force: true }));
  report("after", () => {});
  report("after a chat and an edit", () => {
    writeChat(home, { skill: skills[0], at: Date.now() });
    writeFile(pathOf(skills[0]), `${skillText(skills[0])}${Date.now()}\n`);
  });
} finally {
  rmSync(home, { recursive: true });
}
