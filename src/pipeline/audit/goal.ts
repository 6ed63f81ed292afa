import { z } from "zod";
import type { Finding } from "../../health/finding.ts";
import type { TriggerName } from "../../reports/audit-record.ts";

const FAILURES = "When a tool or a source fails, recover another way, or say plainly what is missing.";
const AIMS: Partial<Record<TriggerName, string>> = {
  consecutive_failures: FAILURES,
  repeated_error: FAILURES,
  slow: "Finish sooner, with fewer tool calls, and lose no quality.",
};

/** A goal goes to the provider, so it is made only of fixed sentences and of links that stand in the skill. */
export function goalFor(findings: { trigger: TriggerName; link?: string }[]): string {
  const aims = findings.flatMap(({ trigger, link }) =>
    link ? `The source ${link} keeps failing: drop it, or try it last.` : (AIMS[trigger] ?? []),
  );
  return [...new Set(aims)].join(" ") || "quality";
}

export const troubleSchema = z.object({ deadLinks: z.array(z.string()), slow: z.boolean(), other: z.boolean() });

/** What a run's tasks have to show. A dead link and slowness leave answers correct, so they are told from the rest. */
export type Trouble = z.infer<typeof troubleSchema>;

export function troubleIn(findings: Finding[]): Trouble {
  const metDeadSource = new Set(findings.flatMap(({ link, uses }) => (link ? uses : [])));
  // The errors of a dead source trip other triggers too, which are then no trouble of their own.
  const isSymptom = ({ trigger, uses }: Finding): boolean =>
    (trigger === "repeated_error" || trigger === "consecutive_failures") &&
    uses.length > 0 &&
    uses.every((use) => metDeadSource.has(use));
  return {
    deadLinks: findings.flatMap(({ link }) => link ?? []),
    slow: findings.some(({ trigger }) => trigger === "slow"),
    other: findings.some((finding) => !finding.link && finding.trigger !== "slow" && !isSymptom(finding)),
  };
}
