import { posix } from "node:path";
import { z } from "zod";
import { digest } from "../../core/hash.ts";
import { languageOf } from "../../core/language.ts";
import { redact } from "../../core/secrets.ts";
import { textOf } from "../../datasets/reply-shapes.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import { bodyOf } from "../../optimizers/body.ts";
import { candidateFaults, draftFaults, sizeLimit, type TaskContext } from "../../skills/constraints.ts";
import { readFrontmatter } from "../../skills/frontmatter.ts";
import { withLf } from "../../skills/lines.ts";
import type { Root } from "../../skills/roots.ts";
import type { Fault, Skill, SkillFiles } from "../../skills/skill.ts";
import type { Evidence } from "./evidence.ts";
import { skillAt } from "./place.ts";
import { withSection } from "./tidy-folder.ts";

/** A new skill, or a section of one that exists. */
export type Target = { root: Root; name: string; scripts: boolean } | { into: Skill };

export interface Draft {
  /** The skill as it will be when new; otherwise as it is. */
  skill: Skill;
  text: string;
  files: SkillFiles;
  /** For a section, the `digest` of its heading. */
  adds?: string;
  faults: Fault[];
}

const LONGEST = { skill: 4000, title: 60, description: 300, script: 6000 };

const prose = z.object({
  title: textOf(2, LONGEST.title),
  description: textOf(10, LONGEST.description),
  instructions: textOf(80, LONGEST.skill),
});
const withScript = prose.extend({ script_name: textOf(0, 60), script: textOf(0, LONGEST.script) });
type Reply = z.infer<typeof prose> & Partial<z.infer<typeof withScript>>;

/** The characters that a skill has left for a section, besides its heading. */
export const roomIn = (skill: Skill): number => sizeLimit(skill) - skill.text.length - 2 * LONGEST.title;

function instructions(target: Target, language: string): string {
  const isSection = "into" in target;
  return [
    `A user keeps asking an AI assistant for one job. Write ${isSection ? "a new section of the existing skill" : "a skill"}: instructions that the assistant will follow whenever that job comes up. Do not answer the requests.`,
    "title: the job, in a few words.",
    "description: what the skill does and when to use it, in one sentence that starts with the job.",
    `instructions: Markdown, in at most ${isSection ? Math.min(roomIn(target.into), LONGEST.skill) : LONGEST.skill} characters, and fewer are better. Give the steps, then the form of the answer. Turn every wish that the user repeats, and every correction, into a rule, so that they need not say it again. Say what to do when a fact is missing. Write for all such requests: copy no name, figure or sentence from these, and invent no preference, link or command.`,
    isSection &&
      'The skill does other jobs too, so begin the instructions with the requests that they are for: "When the user asks for ...", naming the job in general and no single request. Repeat nothing that the skill says.',
    !isSection &&
      target.scripts &&
      "script_name, script: a small helper with a #! line and no dependencies, only where code does a step better than prose can. The instructions must then name it as scripts/NAME. Otherwise leave both empty.",
    `Write in ${language}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

const oneLine = (text: string): string =>
  text
    .replace(/[<>]|^[#\s]+|-{3,}/g, "")
    .replace(/\s+/g, " ")
    .trim();

/** An agent would go looking for a script that the draft names and lacks. The user's own are elsewhere. */
function missingScripts(body: string, files: SkillFiles, known: string[]): Fault[] {
  return [...new Set(body.match(/\bscripts\/[\w.-]*\w/g))]
    .filter((path) => !Object.hasOwn(files, path) && !known.some((text) => text.includes(path)))
    .map((path) => ({ rule: "missing-file", message: `It names ${path}, which is not there.` }));
}

function assembled(reply: Reply, target: Target, context: TaskContext): Draft {
  const title = oneLine(reply.title);
  const written = withLf(reply.instructions);
  // A model often gives the whole file, whose head is ours to write.
  const body = written
    .slice(readFrontmatter(written).bodyStart)
    .replace(/^\s*# .*/, "")
    .trim();
  if ("into" in target) {
    const { into } = target;
    const heading = `## ${title}`;
    const text = withSection(into, `${heading}\n\n${body}`);
    const isRepeated = into.text.split("\n").some((line) => line.trim() === heading);
    const repeated = isRepeated ? [{ rule: "heading", message: "The skill has a section of that title." }] : [];
    const missing = missingScripts(body, {}, [into.text, ...context.userTexts]);
    const faults = [...repeated, ...missing, ...candidateFaults(into, text, context)];
    return { skill: into, text, files: {}, adds: digest(heading), faults };
  }
  const skill = skillAt(target.root, target.name, oneLine(reply.description), `# ${title}\n\n${body}`);
  const { script = "", script_name = "" } = reply;
  const path = `scripts/${posix.basename(script_name)}`;
  // A small model fills every field, and a script that the text never names would never be run.
  const files = script.trim() && body.includes(path) ? { [path]: `${withLf(script).trim()}\n` } : {};
  const faults = [...draftFaults(skill, context, files, target), ...missingScripts(body, files, context.userTexts)];
  return { skill, text: skill.text, files, faults };
}

/** Writes the draft from the requests alone, before any task exists. One that breaks a constraint gets a second try. */
export async function writeDraft(
  model: Model,
  { job, evidence, target, seed }: { job: string; evidence: Evidence; target: Target; seed: number },
): Promise<Draft> {
  const requests = evidence.shown.map(({ text }) => text);
  const context = {
    taskTexts: requests,
    userTexts: [...requests, ...evidence.shown.flatMap(({ remarks }) => remarks)],
  };
  // Shown the frontmatter, a small model copies its name and description and writes the old job again.
  const existing = "into" in target ? redact(bodyOf(target.into)) : undefined;
  const attempt = async (earlier: Record<string, string>): Promise<Draft> => {
    const reply = await ask<Reply>(model, {
      instructions: instructions(target, languageOf(existing ?? evidence.input.requests)),
      input: { ...(existing && { existingSkill: existing }), job, ...evidence.input, ...earlier },
      output: "scripts" in target && target.scripts ? withScript : prose,
      maxTokens: 4000,
      temperature: 0.4,
      sample: `draft:${seed}`,
    });
    return assembled(reply, target, context);
  };
  const first = await attempt({});
  if (first.faults.length === 0) return first;
  return attempt({ faultsOfYourLastDraft: first.faults.map(({ message }) => `- ${redact(message)}`).join("\n") });
}
