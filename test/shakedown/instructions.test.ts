import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { savingGoal } from "../../src/pipeline/goals/saving.ts";
import { withDefaults } from "../../src/pipeline/options.ts";
import { candidateFaults } from "../../src/skills/constraints.ts";
import { HEAD, skillOf } from "../skills/sample.ts";
import { project, RULE, SKILL_PATH } from "../support/project.ts";

const STEPS = [
  "Ask for the order number before discussing a refund.",
  "Check that the purchase was made within thirty days.",
  "Refund to the original card, never in cash.",
  "Escalate refunds above the daily ceiling to a supervisor.",
  "Record the customer's reason in the ledger.",
  "Close by thanking the customer for their patience.",
];
const REWORDED = [
  "Before any talk of refunds, get the number of the order.",
  "Purchases older than thirty days do not qualify.",
  "Money goes back on the card that paid; cash is out.",
  "A supervisor decides anything over the day's ceiling.",
  "Log in the ledger why they returned it.",
  "End with thanks for being patient.",
];
const CHINESE = ["先詢問訂單編號。", "確認購買日期在三十天內。", "款項退回原本的信用卡。", "超過上限時轉交主管。"];
const CHINESE_REWORDED = [
  "請對方提供訂單編號。",
  "購買日期須在三十天以內。",
  "只能退回原信用卡。",
  "金額超過上限就交給主管。",
];

const listed = (steps: string[]) => steps.map((step, at) => `${at + 1}. ${step}\n`).join("");
const file = (steps: string[]) => `${HEAD}# Refunds\n\n${listed(steps)}`;
const rules = (before: string, after: string, files = {}, editable = {}) =>
  candidateFaults({ ...skillOf(before), editable }, after, { taskTexts: [], userTexts: [] }, files).map(
    ({ rule }) => rule,
  );

it.each([
  ["a summary", STEPS, ["Help the customer with a refund."]],
  ["two steps of six", STEPS, STEPS.slice(0, 2)],
  ["as much text about nothing", STEPS, STEPS.map((_, at) => `Be clear, warm and helpful about refunds, point ${at}.`)],
  ["a Chinese summary", CHINESE, ["協助顧客退款。"]],
])("refuses to replace the steps with %s", (_, before, after) => {
  expect(rules(file(before), file(after))).toEqual(["dropped-instructions"]);
});

it.each([
  ["every step reworded", STEPS, REWORDED],
  ["every step reworded in Chinese", CHINESE, CHINESE_REWORDED],
  ["two steps deleted", STEPS, STEPS.slice(2)],
  ["the steps in one paragraph", STEPS, [STEPS.toReversed().join(" ")]],
  ["a two-line skill replaced", STEPS.slice(0, 2), [RULE]],
])("allows %s", (_, before, after) => expect(rules(file(before), file(after))).toEqual([]));

it("lets steps move to a reference, but not vanish from one", () => {
  const [pointer, path] = [file(["Follow references/steps.md."]), "references/steps.md"];
  expect(rules(file(STEPS), pointer, { [path]: listed(STEPS) })).toEqual([]);
  expect(rules(pointer, pointer, { [path]: RULE }, { [path]: listed(STEPS) })).toEqual(["dropped-instructions"]);
});

it("lets an optimizer replace the section that it wrote", () => {
  const withSection = (steps: string[]) => `${file([RULE])}\n## How to work (genome g1)\n\n${listed(steps)}`;
  expect(rules(withSection(STEPS), withSection(["Be bold."]))).toEqual([]);
});

it("leaves cuts to the goal that tests each one", () => {
  const { constraints } = savingGoal(skillOf(file(STEPS)), withDefaults({}), "tokens");
  expect(constraints([])(file(STEPS.slice(0, 1)))).toEqual([]);
});

it("gepa does not win with a rewrite that throws the steps away", async () => {
  const { evolve } = await project(
    ({ model, system }) =>
      model === "proposer" ? { json: { newSkill: RULE } } : system.includes(RULE) ? "DONE" : "No.",
    { [SKILL_PATH]: file(STEPS) },
  );
  const { json } = await evolve("--optimizer", "gepa", "--iterations", "1");
  expect(json.verdict).toBe("unchanged");
  expect(readFileSync(json.report, "utf8")).toContain("6 of 6 instructions are gone");
});
