import { checksOrdinary, type Reproduction } from "../../reports/intent-record.ts";
import type { RunRecord } from "../../reports/run-record.ts";
import type { Rollout } from "../../scoring/evaluate.ts";
import type { Plan } from "../plan.ts";
import { checkOrdinary } from "./ordinary.ts";
import { statementOf } from "./statement.ts";

/** The verdict once the intent's own check has had its say. `training` is the baseline's answers in the search. */
export function outcomeOf(
  plan: Plan,
  { verdict, holdout }: Pick<RunRecord, "verdict" | "holdout">,
  reproduction: Reproduction | null,
  training: Rollout[],
): Pick<RunRecord, "verdict" | "intent"> {
  const ordinary = holdout && checksOrdinary(plan.intent) ? checkOrdinary(holdout, training) : null;
  const verdicts = {
    none: verdict,
    likely: verdict === "improved" ? "unproven" : verdict,
    shown: "regressed",
  } as const;
  return { verdict: verdicts[ordinary?.harm ?? "none"], intent: { ...statementOf(plan), reproduction, ordinary } };
}
