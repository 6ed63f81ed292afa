import { estimateTokens } from "../core/tokens.ts";
import { sizesOf } from "../datasets/task-plan.ts";
import { shapeOf } from "../pipeline/estimate.ts";
import { statementOf } from "../pipeline/intents/statement.ts";
import type { Plan } from "../pipeline/plan.ts";
import { counted, dollars } from "../reports/format.ts";
import { statementLines } from "../reports/intent-words.ts";

const roughDollars = (cost: number): string => (cost > 0 && cost < 0.01 ? "$0.01 or less" : `$${cost.toFixed(2)}`);

export function planLines(plan: Plan): string[] {
  const { skill, settings, models, tasks, estimate, sides } = plan;
  const { train, val, holdout } = sizesOf(tasks);
  const judge = shapeOf(tasks).judgedCriteria > 0 ? models.judge : "code checks";
  const cost = estimate.cost === null ? "price unknown" : `about ${roughDollars(estimate.cost)}`;
  const cap = `${dollars(settings.maxCost)}${estimate.cost === null ? " (if the server reports costs)" : ""} and ${counted(settings.maxCalls, "call")}`;
  return [
    `Skill     ${skill.name} (${skill.path}, about ${counted(estimateTokens(skill.text), "token")})`,
    ...(sides ? [] : statementLines(statementOf(plan))).map(([label, text]) => `${label.padEnd(10)}${text}`),
    `Tasks     ${settings.evalSource}: ${train} train, ${val} val, ${holdout} holdout, ${"splits" in tasks ? "from" : "to be written to"} ${tasks.path}`,
    ...(plan.outlook.provable
      ? [`Holdout   ${plan.outlook.statement}${estimate.overCap ? ", with a higher cap" : ""}`]
      : []),
    ...(sides
      ? [`Compare   A: ${sides.a.label}; B: ${sides.b.label}${sides.b.model ? `, on ${sides.b.model}` : ""}`]
      : []),
    `Models    ${sides ? "" : `${models.optimizer} proposes (${settings.optimizer}), `}${models.eval} answers, graded by ${judge}`,
    `Estimate  ${cost}, about ${counted(estimate.calls, "call")} and ${counted(estimate.tokens, "token")}`,
    `Cap       ${cap}${estimate.overCap ? "; the estimate is over the cap, so the run will shrink to fit" : ""}`,
    ...plan.baselineFaults.map(({ message, line }) => `Fault     ${line ? `line ${line}: ` : ""}${message}`),
    ...plan.notices.map((notice) => `Notice    ${notice}`),
  ];
}
