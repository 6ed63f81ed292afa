import { revise, rewritten, rulesIn } from "./proposer.ts";
import { part } from "./roles.ts";
import { conventionsIn, type World } from "./world.ts";

/** The conventions that the judge's reasons name, in the prompt's order. */
const missedIn = (prompt: string): string[] => conventionsIn((prompt.match(/does not follow [^.\n]*\./g) ?? []).join());

function forGepa(world: World, prompt: string, draw: unknown): string {
  const [, skill] = prompt.split(/^```$/m);
  return `\`\`\`\n${rewritten(world, { skill: skill.trim(), missed: missedIn(prompt) }, draw)}\n\`\`\``;
}

/** SkillOpt can change only the lines that it added itself; about any other, it can only add a line. */
function forSkillOpt(world: World, prompt: string, draw: unknown): string {
  const most = Number(/at most (\d+) bounded edits/.exec(prompt)[1]);
  const [, skill] = /^# Current skill\n(.*?)\n# Exact criteria/ms.exec(prompt);
  const [, learned = ""] = skill.split("LEARNED START");
  const changes = revise(world, { skill, missed: missedIn(prompt).slice(0, most) }, draw);
  const edits = changes.flatMap((change) => {
    const { find, replace, conventions } = change;
    const rationale = `Answers missed ${conventions.join(", ")}.`;
    const rules = rulesIn(change);
    if (!find || !learned.includes(find)) return rules.map((content) => ({ op: "add", content, rationale }));
    const anchor = find.slice("- ".length);
    return [{ op: replace ? "replace" : "delete", content: rules[0] ?? anchor, anchor, rationale }];
  });
  return JSON.stringify(edits);
}

/** The simulated proposer's reply to a rival's plain-text prompt, in the form that the prompt asks for. */
export function replyToRival(world: World, prompt: string, draw: unknown): string {
  if (prompt.startsWith("You are SkillOpt's optimizer")) return forSkillOpt(world, prompt, draw);
  if (prompt.startsWith("I provided an assistant")) return forGepa(world, prompt, draw);
  if (part(prompt, "failures"))
    return rewritten(world, { skill: part(prompt, "skill"), missed: missedIn(prompt) }, draw);
  throw new Error(`No simulated role answers "${prompt.slice(0, 80)}"`);
}
