import { z } from "zod";
import { excerpt } from "../../core/excerpt.ts";
import { fieldsOf, stringOf } from "../../core/json.ts";
import { ask } from "../../models/program.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import { sizeLimit } from "../../skills/constraints.ts";
import { withLf } from "../../skills/lines.ts";
import type { Edit } from "../../skills/skill.ts";
import { describeFailures, type Failure, WRITING_RULES } from "../feedback.ts";
import type { Search } from "../search.ts";

const INSTRUCTIONS = `You improve a skill: the instructions that an AI assistant follows. Its answers failed some criteria. Propose small edits to the skill, one for each cause of failure, so that its next answers pass.
- find: text copied exactly from the skill, to change or remove; or "" to add a line at the end. Prefer correcting a wrong or vague line to adding another.
- replace: the new text.
- fixes: the ids of the criteria that this edit fixes.
- reason: one sentence on why the answers failed.
Each edit is tested alone, so none may depend on another. When few characters may be added, make room within the edit, by saying the text that it replaces more briefly.
${WRITING_RULES}`;

const REJECTIONS_SHOWN = 12;

const wholeEdit = z.object({ find: z.string(), replace: z.string(), fixes: z.array(z.string()), reason: z.string() });

/** Only `replace` cannot be done without: taking its absence for "" would delete text. */
function filledIn(edit: unknown): unknown {
  const { find, replace, fixes, reason } = fieldsOf(edit);
  return { find: find ?? "", replace, fixes: [fixes ?? []].flat().map(String), reason: stringOf(reason) };
}

/** One malformed edit does not cost the good ones. With no good one, the model is shown what was wrong. */
function readable(edits: unknown): unknown {
  if (!Array.isArray(edits)) return edits;
  const filled = edits.map(filledIn);
  const whole = filled.filter((edit) => wholeEdit.safeParse(edit).success);
  return whole.length > 0 ? whole : filled;
}

/** Every field is asked for, and a server that enforces the schema sends them all. */
const reply = z.object({ edits: z.preprocess(readable, z.array(wholeEdit)) });

function describeRejection({ edit, why }: RejectedEdit): string {
  return `- ${JSON.stringify(excerpt(edit.replace || `(remove) ${edit.find}`, 200))}: ${why}`;
}

/** What a proposer is told in one round. */
export interface Brief {
  /** The skill with the edits kept so far. */
  text: string;
  failures: Failure[];
  /** How many answers the failures were found in. */
  surveyed: number;
  rejected: RejectedEdit[];
  round: number;
}

/** Asks for edits to `text`. An edit that names no known criterion is taken to claim every failing one. */
export async function proposeEdits(search: Search, { text, failures, rejected, round }: Brief): Promise<Edit[]> {
  const failing = failures.map((failure) => failure.criterion);
  const relevant = rejected
    .filter(({ edit }) => edit.fixes.some((id) => failing.includes(id)))
    .slice(-REJECTIONS_SHOWN);
  const { edits } = await ask(search.proposer, {
    instructions: INSTRUCTIONS,
    input: {
      skill: withLf(text.slice(search.skill.bodyStart)),
      charactersYouMayAdd: String(sizeLimit(search.skill) - text.length),
      ...(search.goal && { usersGoal: search.goal }),
      ...(relevant.length > 0 && { rejectedEdits: relevant.map(describeRejection).join("\n") }),
      ...describeFailures(failures),
    },
    output: reply,
    maxTokens: Math.min(4000, 600 + 300 * failures.length),
    temperature: 0.7,
    sample: `${search.seed}/edits/${round}`,
  });
  return edits.map((edit) => {
    const fixes = failing.filter((id) => edit.fixes.includes(id));
    return { ...edit, fixes: fixes.length > 0 ? fixes : failing };
  });
}
