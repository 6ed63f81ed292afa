import { posix } from "node:path";
import { baselineOf } from "../editable.ts";
import { folderOf } from "../files.ts";
import { absentReferences } from "../references.ts";
import type { Fault, Skill, SkillFiles } from "../skill.ts";

/** The files that an agent can find: those that the skill's text names, and those that these name in turn. */
export function reachableFiles(text: string, files: SkillFiles): Set<string> {
  const reached = new Set<string>();
  const queue = [{ folder: ".", text }];
  for (const from of queue) {
    for (const [path, content] of Object.entries(files)) {
      if (reached.has(path) || ![path, posix.relative(from.folder, path)].some((name) => names(from.text, name)))
        continue;
      reached.add(path);
      queue.push({ folder: posix.dirname(path), text: content });
    }
  }
  return reached;
}

function names(text: string, path: string): boolean {
  return [path, encodeURI(path)].some((spelling) =>
    text.split(spelling).some((before, at, parts) => at < parts.length - 1 && !/[\w-]$/.test(before)),
  );
}

/** A new file that nothing names is never read, and a name without its file sends the agent nowhere. */
export function mentionFaults(skill: Skill, text: string, files: SkillFiles, reached: Set<string>): Fault[] {
  const { editable } = skill;
  const folder = folderOf(skill);
  if (!folder || !editable) return [];
  const unmentioned = Object.keys(files).filter((path) => !(path in editable) && !reached.has(path));
  const earlier = [skill.text, ...Object.keys(files).map((path) => baselineOf(skill, path))].join("\n");
  const dangling = absentReferences(text, folder).filter(
    (path) => path.startsWith("references/") && !(path in files) && !earlier.includes(path),
  );
  return [
    ...unmentioned.map((path) => ({
      rule: "unmentioned-file",
      message: `Nothing in the skill names ${path}, so no agent would read it: say in SKILL.md when to use it.`,
    })),
    ...dangling.map((path) => ({
      rule: "missing-file",
      message: `The skill now names ${path}, which does not exist: create it, or leave the mention out.`,
    })),
  ];
}
