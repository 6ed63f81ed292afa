import { UsageError } from "../../core/errors.ts";
import { comparableName } from "../../sessions/skill-signals.ts";

const LONGEST_NAME = 200;

/** The memory's name for a skill or a kind of task, however it is spelled. A path to a skill gives its folder's. */
export function subjectOf(name: string): string {
  const subject = comparableName(name.replace(/[/\\]skill\.md$/i, ""));
  if (subject && name.length <= LONGEST_NAME) return subject;
  throw new UsageError(subject ? `The name is longer than ${LONGEST_NAME} characters.` : "The name is empty.", {
    hint: "Give a skill's name, or a few words for the kind of task, such as code-review.",
  });
}
