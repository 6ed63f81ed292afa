import { UsageError } from "../../core/errors.ts";
import { counted } from "../../reports/format.ts";
import { hasRoomToAdd, sizeLimit } from "../../skills/rules/size.ts";
import type { Skill } from "../../skills/skill.ts";
import { withoutExamples } from "./examples.ts";

/** `mipro` only adds text, but for its own earlier examples, which it can replace. */
export function refuseFullSkill(skill: Skill): void {
  if (hasRoomToAdd(skill, withoutExamples(skill).text)) return;
  const room = counted(sizeLimit(skill) - skill.text.length, "character");
  throw new UsageError(
    `The optimizer mipro only adds text, and ${skill.name} is so long that it may grow by ${room}.`,
    {
      hint: "Pass --optimizer edits, which also rewords and removes; or first make room with --goal improve_token_efficiency.",
    },
  );
}
