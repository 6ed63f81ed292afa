import { CallFailed } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { sizeLimit } from "../../skills/constraints.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import { proposerFailed, type Search } from "../search.ts";
import { bootstrap, exampleBlocks } from "./bootstrap.ts";
import { blockIn, withBlock, withoutExamples } from "./examples.ts";
import { proposeInstructions } from "./instructions.ts";
import type { Point } from "./surrogate.ts";

/** The share of what the skill may grow by that instructions are asked to keep to; examples get the rest. */
const INSTRUCTION_SHARE = 0.4;

/** A choice of instructions and a choice of examples, and the whole file that they make. */
export interface Combination extends Point {
  text: string;
}

export interface Space {
  combinations: Combination[];
  /** Training tasks that no combination shows the answer to. */
  panel: Task[];
}

/** The skill without its examples, with as many of the edits as apply and keep to the constraints. */
function instructed(search: Search, edits: Edit[], rejected: RejectedEdit[]): string {
  const bare = withoutExamples(search.skill);
  const earlier = blockIn(search.skill, search.skill.text);
  const kept: Edit[] = [];
  for (const edit of edits) {
    const { text, failed } = applyEdits(bare, [...kept, edit]);
    const why = failed[0]?.why ?? search.faultsOf(withBlock(search.skill, text, earlier))[0]?.message;
    if (why) rejected.push({ edit, why });
    else kept.push(edit);
  }
  return applyEdits(bare, kept).text;
}

function noteNoExamples({ emit, privateTasks }: Search): void {
  const why = privateTasks
    ? "the tasks come from your conversations"
    : "no short golden or synthetic task without earlier turns or files had a passing answer that keeps to the constraints";
  emit({ type: "notice", message: `No worked examples are tried, since ${why}.` });
}

/** Every valid pairing of instructions and examples. Choice 0 on each axis is the skill's own. */
export async function buildSpace(search: Search, surveyed: Scored[], rejected: RejectedEdit[]): Promise<Space> {
  const { skill, emit } = search;
  const bare = withoutExamples(skill);
  const room = sizeLimit(skill) - bare.text.length;

  emit({ type: "stage", stage: "search", detail: "finding worked examples" });
  const examples = await bootstrap(search, surveyed);
  if (examples.length === 0) noteNoExamples(search);
  const instructionRoom = Math.floor(room * (examples.length > 0 ? INSTRUCTION_SHARE : 1));

  emit({ type: "stage", stage: "search", detail: "proposing instructions" });
  const replies = await proposeInstructions({ ...search, skill: bare }, surveyed, instructionRoom);
  const proposals = replies.filter((reply): reply is Edit[] => !(reply instanceof CallFailed));
  if (proposals.length === 0) throw proposerFailed(replies.find((reply) => reply instanceof CallFailed));
  const lessons = search.lessons.filter(({ file }) => !file);
  const texts = new Set([[], lessons, ...proposals].map((edits) => instructed(search, edits, rejected)));
  const blocks = new Set([blockIn(skill, skill.text), ...exampleBlocks(search, examples, room - instructionRoom)]);

  const combinations = [...texts]
    .flatMap((text, row) =>
      [...blocks].map((block, column) => ({ choices: [row, column], text: withBlock(skill, text, block) })),
    )
    .slice(1)
    .filter(({ text }) => search.faultsOf(text).length === 0);
  const isShown = ({ task_input }: Task): boolean =>
    [...blocks].some((block) => block.includes(`\n${task_input.trim()}\n`));
  const unseen = search.train.filter((task) => !isShown(task) && !examples.some((example) => example.task === task));
  return { combinations, panel: unseen };
}
