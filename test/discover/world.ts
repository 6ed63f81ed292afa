import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Handler, SeenRequest } from "../support/provider.ts";
import { DAY, writeFile } from "../support/usage.ts";

export const DRAFT_RULE = "Close with a list of owners.";

/** One kind of request, reworded. */
export const MINUTES = [
  "Turn these meeting notes into minutes:\n\nAda will ship the kumquat order on Monday.",
  "Can you write the minutes for today's budget meeting?\n\nBo agreed to cut travel.",
  "I need meeting minutes from this, please:\n\nCy books the hall. Di prints flyers.",
];

let written = 0;

/** Writes one Claude Code conversation, of a request and what the user said after it, in which no skill is loaded. */
export function asked(home: string, said: string | string[], daysAgo = 1) {
  const sessionId = randomUUID();
  // People do not ask on the hour.
  const at = Date.now() - daysAgo * DAY - (written++ % 7) * 430_000;
  let parentUuid: string | null = null;
  const lines = [said].flat().flatMap((text, turn) =>
    (["user", "assistant"] as const).map((type, second) => {
      const content = type === "user" ? text : [{ type: "text", text: "Here it is." }];
      const [uuid, timestamp] = [randomUUID(), new Date(at + turn * 60_000 + second * 1000).toISOString()];
      const line = JSON.stringify({ parentUuid, type, message: { role: type, content }, uuid, sessionId, timestamp });
      parentUuid = uuid;
      return line;
    }),
  );
  const path = join(home, ".claude/projects/-demo", `${sessionId}.jsonl`);
  writeFile(path, `${lines.join("\n")}\n`);
  return path;
}

export type Step = "size-up" | "draft" | "design" | "tasks" | "judge" | "answer";

export function stepOf({ system }: SeenRequest): Step {
  if (system.includes("A user made these requests")) return "size-up";
  if (system.includes("A user keeps asking")) return "draft";
  if (system.includes("Plan a test")) return "design";
  if (system.includes("Invent realistic")) return "tasks";
  return system.includes("You grade") ? "judge" : "answer";
}

const tagged = (text: string, tag: string) => new RegExp(`<${tag}>\\s*([^]*?)\\s*</${tag}>`).exec(text)?.[1] ?? "";

/** Answers every step of a draft, where only a skill with DRAFT_RULE gets answers right. `changes` amends a step's reply. */
export function drafting(changes: { "size-up"?: object; draft?: object } = {}): Handler {
  let invented = 0;
  const word = () => `w${(++invented * 7919).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)])}`;
  const replies: Record<Step, (request: SeenRequest) => object> = {
    "size-up": () => ({
      job: "The user pastes meeting notes and wants minutes.",
      category: "repeatable job",
      name: "meeting-minutes",
      closest: "none",
      relation: "different job",
      ...changes["size-up"],
    }),
    draft: () => ({
      title: "Minutes",
      description: "Writes minutes from the notes of a meeting.",
      instructions: `1. Read the notes.\n2. ${DRAFT_RULE}`,
      ...changes.draft,
    }),
    design: () => ({
      brief: "Users paste notes.",
      input: "request only",
      criteria: {
        complete: "Is it whole?",
        correct: "Is it right?",
        format: "Is it tidy?",
        faithful: "Is it true?",
        more: ["Does it say that Ada will ship the kumquat order?"],
      },
      request_kinds: ["short notes", "long notes"],
      people: ["a clerk", "a nurse"],
      tools: [],
    }),
    tasks: ({ user }) => ({
      messages: tagged(user, "plan")
        .split("\n")
        .map(() => ({ pasted_text: "", request: [word(), word(), word(), word()].join(" "), good_answer: "Minutes." })),
    }),
    judge: ({ user }) => {
      const met = /OWNERS|204/.test(tagged(user, "answer"));
      const keys = tagged(user, "criteria").match(/^c\d+/gm) ?? [];
      return Object.fromEntries(keys.map((key) => [key, { reason: "So it is.", met }]));
    },
    answer: () => ({}),
  };
  return (request) => {
    const step = stepOf(request);
    if (step === "answer") return request.system.includes(DRAFT_RULE) ? "Minutes. OWNERS" : "Minutes.";
    return { json: replies[step](request) };
  };
}
