import { likenessAmong } from "../../core/likeness.ts";
import { withLf } from "../../skills/lines.ts";
import type { Edit, Skill } from "../../skills/skill.ts";
import type { RunEvent } from "../journal-events.ts";
import { isTextOf } from "../proposals.ts";
import { confidenceIn, type Lesson } from "./lesson.ts";

const MOST_LESSONS = 12;
/** The likeness at which two criteria ask for the same thing, and at which two skills do similar work. */
const ALIKE = { criterion: 0.45, skill: 0.3 };
/** Rejected about three times as often as confirmed. */
const DISCREDITED = 0.3;

/** The lesson as an edit to this skill: as it was made where that fits, else its lines at the end. */
function fitted({ edit, text }: Lesson, skill: Skill, isOwn: boolean): Edit | undefined {
  const target = withLf((edit.file === undefined ? skill.text : skill.editable?.[edit.file]) ?? "");
  if (text && target.includes(text.trim())) return undefined;
  if (edit.file !== undefined) return isOwn && target.includes(edit.find) ? edit : undefined;
  if (target.includes(edit.find)) return edit;
  return text ? { ...edit, find: "", replace: text } : undefined;
}

/**
 * The lessons worth trying on a skill, the likeliest first: its own, those that fixed a criterion like one of its
 * `criteria` (statements by id), and those of a similar skill. Each claims the criteria that it resembles.
 */
export function lessonsFor(lessons: Lesson[], skill: Skill, criteria: Map<string, string>): Edit[] {
  const credible = lessons.filter((lesson) => confidenceIn(lesson) > DISCREDITED);
  if (credible.length === 0) return [];
  const scopesOf = ({ confirmedBy, criteria: signals, text }: Lesson): string[] =>
    confirmedBy.length > 0 ? confirmedBy.flatMap(({ description }) => description ?? []) : [signals.join(" "), text];
  const askSame = likenessAmong([...criteria.values(), ...credible.flatMap((lesson) => lesson.criteria)]);
  const doSame = likenessAmong([skill.description, ...credible.flatMap(scopesOf)]);
  // A moved or copied skill has its name and much the same purpose, and a namesake has only the name.
  const wasOnThisSkill = ({ skill: name, path, baseline, description = skill.description }: RunEvent): boolean =>
    name === skill.name &&
    (path === skill.path || isTextOf(skill, baseline) || doSame(description, skill.description) >= ALIKE.skill);

  const ranked = credible.flatMap((lesson) => {
    const isOwn = lesson.confirmedBy.some(wasOnThisSkill);
    const edit = fitted(lesson, skill, isOwn);
    if (!edit) return [];
    const claims = lesson.criteria.flatMap((statement) => {
      const matches = [...criteria].map(([id, own]) => ({ id, likeness: askSame(statement, own) }));
      const best = Math.max(ALIKE.criterion, ...matches.map(({ likeness }) => 0.9 * likeness));
      return matches.filter(({ likeness }) => likeness >= best);
    });
    const kinship = isOwn ? 1 : Math.max(0, ...scopesOf(lesson).map((scope) => doSame(scope, skill.description)));
    if (claims.length === 0 && kinship < ALIKE.skill) return [];
    const fit = Math.max(0, ...claims.map(({ likeness }) => likeness)) + kinship / 2;
    const origin = lesson.confirmedBy[0] ? `A lesson from ${lesson.confirmedBy[0].skill}. ` : "";
    const fixes = [...new Set(claims.map(({ id }) => id))];
    return [{ edit: { ...edit, fixes, reason: origin + edit.reason }, worth: fit * confidenceIn(lesson) }];
  });
  return ranked
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST_LESSONS)
    .map(({ edit }) => edit);
}
