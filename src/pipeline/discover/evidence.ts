import { excerpt } from "../../core/excerpt.ts";
import { groupsOf } from "../../core/groups.ts";
import { distinct } from "../../datasets/reply-shapes.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Kind } from "./kinds.ts";
import { skillAt } from "./place.ts";
import type { Request } from "./requests.ts";

/** What models are shown of a kind of request, and what is kept back to test their work on. */
export interface Evidence {
  shown: Request[];
  /** From other conversations, newest first. */
  keptBack: Request[];
  /** The shown ones, as a prompt's input. */
  input: { requests: string; whatTheUserSaidAfterwards?: string; toolCalls?: string };
}

const SHOWN = { least: 3, most: 6, request: 700, remarks: 8, remark: 300, tools: 8 };

const listed = (texts: string[], characters: number): string =>
  distinct(texts)
    .map((text) => `- ${excerpt(text, characters).replaceAll("\n", "\n  ")}`)
    .join("\n");

/** Corrected requests say most about what the user wants. After them come the oldest, which a new day does not change. */
export function evidenceOf({ requests }: Kind): Evidence {
  const unserved = requests.filter(({ skills }) => skills.length === 0);
  const correctedFirst = unserved.toSorted((a, b) => Math.sign(b.remarks.length) - Math.sign(a.remarks.length));
  const each = [...groupsOf(correctedFirst, ({ occasion }) => occasion).values()].flatMap((own) => own[0] ?? []);
  const count = Math.max(SHOWN.least, Math.min(SHOWN.most, Math.ceil(each.length / 2)));
  const shown = each.slice(0, count);
  const remarks = shown.flatMap((request) => request.remarks).slice(0, SHOWN.remarks);
  const tools = distinct(shown.flatMap(({ said }) => said?.turn.tools.map(({ name }) => name) ?? []));
  return {
    shown,
    keptBack: each.slice(count).sort((a, b) => b.at - a.at),
    input: {
      requests: listed(
        shown.map(({ text }) => text),
        SHOWN.request,
      ),
      ...(remarks.length > 0 && { whatTheUserSaidAfterwards: listed(remarks, SHOWN.remark) }),
      ...(tools.length > 0 && { toolCalls: tools.slice(0, SHOWN.tools).join(", ") }),
    },
  };
}

/**
 * What the task writer reads in place of a skill: the user's requests and corrections. Tasks written from the draft
 * would test what it happens to say, and so would always favour it.
 */
export function demandOf(job: string, { input }: Evidence): Skill {
  const { requests, whatTheUserSaidAfterwards: remarks, toolCalls } = input;
  const parts = [
    `Requests:\n${requests}`,
    remarks && `Corrections:\n${remarks}`,
    toolCalls && `Tool calls: ${toolCalls}`,
  ];
  return skillAt({ path: "", host: "other" }, "job", job, parts.filter(Boolean).join("\n\n"));
}
