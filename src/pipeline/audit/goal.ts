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
