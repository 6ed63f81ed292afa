import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { NO_USAGE } from "../../src/models/budget.ts";
import { optimizeWithEdits } from "../../src/optimizers/edits/optimizer.ts";
import { chooseFinalist } from "../../src/optimizers/select.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";

const IDS = ["a", "b", "c", "d"];
const add = (line, ...fixes) => ({ find: "", replace: line, fixes, reason: "" });

/** Searches a world in which `meets` decides each grade; the proposer makes the same proposals every round. */
async function search(proposals, meets, overrides = {}) {
  const skill = await loadSkill(join(tempFolder({ "s/SKILL.md": "Base.\n" }), "s"));
  const train = Array.from({ length: 12 }, (_, index) => ({
    id: `t${index}`,
    task_input: `Task ${index}`,
    criteria: IDS.map((id) => ({ id, text: `Meets ${id}` })),
  }));
  const prompts = [];
  const { finalists, rejected } = await optimizeWithEdits({
    skill,
    train,
    val: [],
    seed: 0,
    rejectedBefore: [],
    lessons: [],
    insights: [],
    room: () => 1000,
    faultsOf: () => [],
    emit: () => {},
    proposer: async ({ messages }) => {
      prompts.push(messages.at(-1).content);
      return {
        text: typeof proposals === "string" ? proposals : JSON.stringify({ edits: proposals }),
        toolCalls: [],
        usage: NO_USAGE,
      };
    },
    evaluate: async (attempts) =>
      attempts.map(({ skillText, task, sample }) => {
        const grades = IDS.map((criterion) => ({
          criterion,
          reason: "",
          met: meets(criterion, (line) => skillText.includes(line), task, sample),
        }));
        return {
          kind: "scored",
          task,
          answer: { text: "An answer", steps: [] },
          grades,
          score: grades.filter(({ met }) => met).length / 4,
        };
      }),
    ...overrides,
  });
  return { kept: finalists.at(-1)?.kept.map(({ edit }) => edit.replace) ?? [], rejected, prompts };
}

describe("credit for each edit", () => {
  it("keeps the fix, and drops the useless line that came with it", async () => {
    const { kept, prompts } = await search([add("FIX-A", "a"), add("IDLE", "b")], (id, has) =>
      id === "a" ? has("FIX-A") : id !== "b",
    );
    expect(kept).toEqual(["FIX-A"]);
    expect(prompts[1]).toMatch(/IDLE.*did not help/);
  });

  it("keeps one of two edits that do the same, and both of two that need each other", async () => {
    const edits = [add("ONE", "a"), add("THE-OTHER", "a")];
    expect((await search(edits, (id, has) => id !== "a" || has("ONE") || has("THE-OTHER"))).kept).toEqual(["ONE"]);
    expect((await search(edits, (id, has) => id !== "a" || (has("ONE") && has("THE-OTHER")))).kept).toEqual([
      "ONE",
      "THE-OTHER",
    ]);
  });

  it("finds the edit that breaks other criteria", async () => {
    const meets = (id, has) => ({ a: has("FIX-A"), b: has("RASH") })[id] ?? !has("RASH");
    const { kept, rejected } = await search([add("RASH", "b"), add("FIX-A", "a")], meets);
    expect(kept).toEqual(["FIX-A"]);
    expect(rejected[0].why).toMatch(/made c, d fail/);
  });

  it("finds the edit behind a gain that it did not claim", async () => {
    const meets = (id, has) => (id === "a" ? has("MISAIMED") : id !== "b");
    expect((await search([add("IDLE", "a"), add("MISAIMED", "b")], meets)).kept).toEqual(["MISAIMED"]);
  });

  it("gives a fix a second try when a bad edit beside it hid its effect", async () => {
    const meets = (id, has) => !has("RUIN") && (id === "a" ? has("FIX-A") : id !== "b");
    expect((await search([add("FIX-A", "a"), add("RUIN", "b")], meets)).kept).toEqual(["FIX-A"]);
  });

  it("gives no credit for a task that failed once by chance and passes on any rerun", async () => {
    const unlucky = (id, has, task, sample) =>
      !(id === "a" && ["t0", "t1", "t2"].includes(task.id) && sample === "train/0" && !has("IDLE"));
    expect((await search([add("IDLE", "a")], unlucky)).kept).toEqual([]);
  });

  it("does not let an edit use the room that a useless one would free", async () => {
    const edits = [{ find: "Base.", replace: "B", fixes: ["b"], reason: "" }, add("FIX", "a")];
    const faultsOf = (text) => (text.length > 7 ? [{ rule: "size", message: "Too long" }] : []);
    const { kept, rejected } = await search(edits, (id, has) => (id === "a" ? has("FIX") : id !== "b"), { faultsOf });
    expect([kept, rejected[0].why]).toEqual([[], "Too long"]);
  });

  it("does not take lost answers for a lack of gain", async () => {
    const lose = (attempts) => attempts.map(({ task }) => ({ kind: "unscored", task, reason: "An outage" }));
    const finalist = { text: "New", kept: [] };
    const validating = { skill: { text: "Old" }, val: [{ id: "v" }], room: () => 9, emit: () => {}, evaluate: lose };
    expect(await chooseFinalist(validating, [finalist])).toBe(finalist);
  });

  it("asks the embedded model for one plain rule a criterion", async () => {
    const { kept, prompts } = await search("FIX-A\nMore chatter", (id, has) => id !== "a" || has("FIX-A"), {
      smallProposer: true,
    });
    expect([kept, prompts]).toEqual([["- FIX-A"], ["Check: Meets a"]]);
  });
});
