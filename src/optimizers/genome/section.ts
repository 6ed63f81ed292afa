import { languageOf } from "../../core/language.ts";
import { GENOME_PATTERN, type Genome } from "../../memory/genome/genes.ts";
import { describeGenome } from "../../memory/genome/wording.ts";
import { withBody } from "../../skills/edits.ts";
import type { Skill } from "../../skills/skill.ts";
import { bodyOf } from "../body.ts";

/** Its heading and its numbered list, so that whatever was written below it since stays. */
const SECTION = new RegExp(String.raw`^#+ .*\(genome ${GENOME_PATTERN}\) *(?:\n+1\. .*(?:\n\d+\. .*)*)?`, "m");

/** An earlier section does not get a say. */
export const ownLanguage = (skill: Skill): string => languageOf(bodyOf(skill).replace(SECTION, ""));

/** The whole file with the genome's section: in place of an earlier one, or else at the end. */
export function withGenome(skill: Skill, genome: Genome): string {
  const { heading, sentences } = describeGenome(genome, ownLanguage(skill));
  const list = sentences.map((sentence, index) => `${index + 1}. ${sentence}`).join("\n");
  const section = `## ${heading} (genome ${genome})\n\n${list}`;
  const body = bodyOf(skill);
  return withBody(skill, SECTION.test(body) ? body.replace(SECTION, () => section) : `${body.trimEnd()}\n\n${section}`);
}
