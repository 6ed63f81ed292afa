import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runCommand, startCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { DONE_CHECK, jsonl, obedient, tasksWith } from "../support/project.ts";
import { type Handler, startProvider } from "../support/provider.ts";
import { DAY, writeChat, writeFile } from "../support/usage.ts";

export const daysAgo = (days: number) => Date.now() - days * DAY;

export const skillText = (name: string, body = `Write a short ${name}.`) =>
  `---\nname: ${name}\ndescription: Does ${name}.\n---\n\n${body}\n`;

export const COMPLAINT = "That's wrong, the zanzibar figures must come first.";

/** A home whose skills each have thirty checked tasks, and a provider that charges for every call. */
export async function library(names: string[], handler: Handler = obedient(), home = tempFolder()) {
  const pathOf = (name: string) => join(home, ".claude/skills", name, "SKILL.md");
  for (const name of names) {
    writeFile(pathOf(name), skillText(name));
    writeFile(join(pathOf(name), "../evals/golden.jsonl"), jsonl(tasksWith([DONE_CHECK])));
  }
  const provider = await startProvider(async (request, response) => {
    const reply = await handler(request, response);
    return reply === undefined ? reply : { cost: 0.001, ...(typeof reply === "string" ? { text: reply } : reply) };
  });
  onTestFinished(() => provider.close());
  const models = ["--base-url", provider.url, "--optimizer-model", "proposer", "--eval-model", "answerer"];
  return {
    home,
    models,
    pathOf,
    requests: provider.requests,
    /** Makes a skill sick, with the same correction several times. */
    upset(skill: string, times = 2, at = daysAgo(2)) {
      for (let time = 0; time < times; time++) writeChat(home, { skill, at: at + time, correction: COMPLAINT });
    },
    audit: (...more: string[]) => runCommand(home, ["--audit-all", "--json", ...models, ...more]),
    /** The same audit's record, with no process of its own. */
    async audited(...more: string[]) {
      const { inProcess } = await import("../support/in-process.ts");
      return inProcess(home, (await import("../../src/pipeline/audit/audit.ts")).audit, [...models, ...more]);
    },
    start: (...more: string[]) => startCommand(home, ["--audit-all", "--json", ...models, ...more]),
    run: (...args: string[]) => runCommand(home, args),
    events: (type: string) =>
      readFileSync(join(home, "evolution/journal.jsonl"), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter((event) => event.type === type),
  };
}

export const byName = (items: { name: string }[], field: string) =>
  Object.fromEntries(items.map((item) => [item.name, item[field as keyof typeof item]]));
