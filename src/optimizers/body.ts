import { withLf } from "../skills/lines.ts";
import type { Skill } from "../skills/skill.ts";

/** The body of a version of the skill, with LF line ends. `withBody` puts one back. */
export const bodyOf = (skill: Skill, text: string = skill.text): string => withLf(text.slice(skill.bodyStart));
