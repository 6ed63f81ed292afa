import { listSkillFiles, readSkillFile } from "../skills/files.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";

/** The skill's other files as a model would read them, redacted. `changed` are those that differ from the disk's. */
export async function readableFiles(skill: Skill, changed: SkillFiles = {}): Promise<SkillFiles> {
  const files: SkillFiles = {};
  for (const path of new Set([...(await listSkillFiles(skill)), ...Object.keys(changed)]))
    files[path] = (await readSkillFile(skill, path, changed)) ?? "";
  return files;
}
