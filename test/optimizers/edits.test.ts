import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { NO_USAGE } from "../../src/models/budget.ts";
import { optimizeWithEdits } from "../../src/optimizers/edits/optimizer.ts";
import { chooseFinalist } from "../../src/optimizers/select.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";

const IDS = ["a", "b", "c", "d"];
const add = (line, ...fixes) => ({ find: "", replace: line, fixes, reason: "" });

const tasks = (name, count) =>
  Array.from({ length: count }, (_, index) => ({
    id: `${name}${index}`,
    task_input: `Task ${index}`,
    criteria: IDS.map((id) => ({ id, text: `Meets ${id}` })),
  }));

/**
 * Searches and validates in a world where `meets` decides each grade. `proposals` are the edits of every reply, its
 * whole text, or a function of the prompt that gives either.
 */
async function search(proposals, meets, { editable, steps = [], ...overrides } = {}) {
  const skill = { ...(await loadSkill(join(tempFolder({ "s/SKILL.md": "Base.\n" }), "s"))), editable };
  const [prompts, waves, notices] = [[], [], []];
  const given = {
    skill,
    train: tasks("t", 12),
    val: tasks("v", 12),
    seed: 0,
    rejectedBefore: [],
    lessons: [],
    insights: [],
    room: () => 1000,
    faultsOf: () => [],
    emit: (event) => event.type === "notice" && notices.push(event.message),
    proposer: async ({ messages }) => {
      prompts.push(messages.at(-1).content);
      const reply = typeof proposals === "function" ? proposals(prompts.at(-1)) : proposals;
      return {
        text: typeof reply === "string" ? reply : JSON.stringify({ edits: reply }),
        toolCalls: [],
        usage: NO_USAGE,
      };
    },
    evaluate: async (batch) => {
      waves.push(batch);
      return batch.map(({ skillText, files = {}, task, sample }) => {
        const has = (line) => [skillText, ...Object.values(files)].some((text) => text.includes(line));
        const grades = task.criteria.map(({ id }) => ({
          criterion: id,
          reason: "",
          met: meets(id, has, task, sample),
        }));
        const score = grades.filter(({ met }) => met).length / grades.length;
        return { kind: "scored", task, answer: { text: "An answer", steps, tokens: 9 }, grades, score };
      });
    },
    ...overrides,
  };
  const found = await optimizeWithEdits(given);
  const winner = await chooseFinalist(given, found.finalists);
  const kept = winner?.kept.map(({ edit }) => edit.replace) ?? [];
  return { ...found, winner, kept, prompts, waves, attempts: waves.flat(), notices };
}

const needsFix = (id, has) => id !== "a" || has("FIX-A");

describe("credit for each edit", () => {
  it("keeps the fix, and drops the useless line that came with it", async () => {
    const { kept, prompts } = await search([add("FIX-A", "a"), add("IDLE", "b")], (id, has) =>
      id === "a" ? has("FIX-A") : id !== "b",
    );
    expect(kept).toEqual(["FIX-A"]);
    expect(prompts.at(-1)).toMatch(/IDLE.*did not help/);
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

  it("keeps one of two good edits to the same text", async () => {
    const rewrite = (replace) => ({ find: "Base.", replace, fixes: ["a"], reason: "" });
    const { kept } = await search([rewrite("FIX-A, one way"), rewrite("FIX-A, another")], needsFix);
    expect(kept).toHaveLength(1);
  });

  it("builds on the text that a kept edit wrote", async () => {
    const sharpen = { find: "FIX-A", replace: "FIX-A and FIX-B", fixes: ["b"], reason: "" };
    const { winner } = await search(
      (prompt) => (prompt.includes("FIX-A") ? [sharpen] : [add("FIX-A", "a")]),
      (id, has) => ({ a: has("FIX-A"), b: has("FIX-B") })[id] ?? true,
    );
    expect(winner.text).toBe("Base.\nFIX-A and FIX-B\n");
  });

  it("builds on a kept edit although others would change the same text", async () => {
    const rewrite = (find, replace, ...fixes) => ({ find, replace, fixes, reason: "" });
    const { winner } = await search(
      (prompt) =>
        prompt.includes("<skill>\nBase.")
          ? ["one", "two", "three"].map((way) => rewrite("Base.", `FIX-A FIX-C ${way}`, "a", "c"))
          : [rewrite("FIX-A", "FIX-A FIX-B", "b")],
      (id, has) => id === "d" || has(`FIX-${id.toUpperCase()}`),
    );
    expect(winner.text).toMatch(/^FIX-A FIX-B FIX-C \w+\n$/);
  });

  it("takes a harmful line out of an edit that also has good ones", async () => {
    const { winner } = await search(
      [add("- FIX-A\n- RASH\n- FIX-B", "a", "b")],
      (id, has) => ({ a: has("FIX-A"), b: has("FIX-B"), c: !has("RASH") })[id] ?? true,
    );
    expect(winner.text).toBe("Base.\n- FIX-A\n- FIX-B\n");
  });

  it("tests a better edit to the text that a kept list replaced", async () => {
    let calls = 0;
    const rewrite = (replace, ...fixes) => [{ find: "Base.", replace, fixes, reason: "" }];
    const { kept } = await search(
      () => (calls++ < 2 ? rewrite("Base.\n- FIX-A\n- Be polite.", "a") : rewrite("FIX-A FIX-B FIX-C", "b", "c")),
      (id, has) => id === "d" || has(`FIX-${id.toUpperCase()}`),
    );
    expect(kept).toEqual(["FIX-A FIX-B FIX-C"]);
  });

  it.each(["", "It lacks"])("keeps a rule for each cause when the edits name no task (reason: %j)", async (reason) => {
    const causes = ["units", "links", "dates"];
    const whole = (name) =>
      tasks(name, 24).map((task, at) => ({
        ...task,
        criteria: [{ id: `${task.id}-${causes[at % 3]}`, text: "Right" }],
      }));
    let calls = 0;
    const { winner } = await search(
      () => causes.map((cause) => ({ replace: `- Give ${cause}${".".repeat(++calls)}`, reason })),
      (id, has) => has(id.split("-")[1]),
      { train: whole("t"), val: whole("v") },
    );
    for (const cause of causes) expect(winner.text).toContain(cause);
  });

  it("finds the shared causes behind tasks that each pass or fail as a whole", async () => {
    const pairs = IDS.flatMap((one, at) => IDS.slice(at + 1).map((other) => one + other));
    const whole = (name) =>
      [...pairs, ...pairs].map((needs, at) => ({
        id: `${name}${at}`,
        task_input: `Task ${at}`,
        criteria: [{ id: `${name}${at}-${needs}`, text: "It is right" }],
      }));
    const train = whole("t");
    const forCause = (line, id) => ({
      ...add(`${line}-${id}`, ...train.map(({ criteria }) => criteria[0].id).filter((own) => own.includes(id))),
      reason: `It lacks ${id}.`,
    });
    const { kept } = await search(
      (prompt) => IDS.map((id, at) => forCause(prompt.includes("plainly") === (at % 2 === 0) ? "FIX" : "IDLE", id)),
      (id, has) => [...id.slice(-2)].every((cause) => has(`FIX-${cause}`)),
      { train, val: whole("v") },
    );
    expect(kept.toSorted()).toEqual(IDS.map((id) => `FIX-${id}`));
  });

  it("gives as evidence the counts of the answers that were run", async () => {
    const { winner, attempts } = await search([add("FIX-A", "a")], needsFix, { val: [] });
    const having = attempts.filter(({ skillText }) => skillText.includes("FIX-A")).length;
    expect(winner.kept[0].evidence).toMatchObject({
      criteria: ["a"],
      without: { met: 0, of: attempts.length - having },
      with: { met: having, of: having },
    });
  });
});

describe("spending", () => {
  const proposals = IDS.flatMap((id) => [add(`FIX-${id}`, id), add(`IDLE-${id}`, id)]);
  const meets = (id, has) => has(`FIX-${id}`);

  it("sorts out eight edits in fewer answers than testing each alone, and asks the same again", async () => {
    const [first, second] = [await search(proposals, meets), await search(proposals, meets)];
    expect(first.kept).toEqual(IDS.map((id) => `FIX-${id}`));
    expect(first.attempts.length).toBeLessThan(8 + 8 * 3);
    expect(second.attempts).toEqual(first.attempts);
  });

  it.each([0, 1, 5, 9])(
    "stays within a room of %i answers, and rejects no good edit for the lack of it",
    async (most) => {
      let used = 0;
      const evaluate = async (batch) => {
        used += batch.length;
        return batch.map(({ task, skillText }) => {
          const grades = IDS.map((id) => ({ criterion: id, reason: "", met: skillText.includes(`FIX-${id}`) }));
          return { kind: "scored", task, answer: { text: "An answer", steps: [] }, grades, score: 0 };
        });
      };
      const { rejected } = await search(proposals, meets, { room: () => most - used, evaluate });
      expect(used).toBeLessThanOrEqual(most);
      expect(rejected.filter(({ edit }) => edit.replace.startsWith("FIX"))).toEqual([]);
    },
  );

  it("runs one wave in a round, and holds no half-tested edit against later runs", async () => {
    const { waves, rounds, rejected } = await search(proposals, meets, { iterations: 1, val: [] });
    expect([waves.length, rounds]).toEqual([2, 1]);
    expect(rejected.filter(({ edit }) => edit.replace.startsWith("FIX"))).toEqual([]);
  });

  it("proposes in its only round although the first tasks all passed", async () => {
    const late = (id, has, task) => needsFix(id, has) || Number(task.id.slice(1)) < 6;
    expect((await search([add("FIX-A", "a")], late, { iterations: 1, val: [] })).kept).toEqual(["FIX-A"]);
  });

  it("gives up an edit whose answers are always lost, says so, and holds nothing against it", async () => {
    let lost = 0;
    const evaluate = async (batch) =>
      batch.map(({ task, skillText }) => {
        if (skillText.includes("RAMBLE")) return { kind: "unscored", task, reason: `Cut off ${++lost}` };
        const grades = IDS.map((id) => ({ criterion: id, reason: "", met: id !== "a" }));
        return { kind: "scored", task, answer: { text: "An answer", steps: [] }, grades, score: 0.75 };
      });
    const { notices, rejected } = await search([add("RAMBLE", "a")], needsFix, { evaluate });
    expect(lost).toBeLessThanOrEqual(16);
    expect([notices, rejected]).toEqual([[expect.stringContaining("1 edit could not be tested")], []]);
  });

  it("asks twice for a failure that nothing mends, the second time with more tries", async () => {
    let written = 0;
    const { prompts, stopped } = await search(() => [add(`IDLE-${written++}`, "a")], needsFix);
    expect([prompts.length, stopped]).toEqual([2 + 4, expect.stringContaining("brought no gain")]);
  });

  it("runs every training task before it says that nothing failed", async () => {
    const { attempts, prompts, stopped } = await search([], () => true);
    expect([attempts.length, prompts, stopped]).toEqual([12, [], expect.stringContaining("passed every")]);
  });
});

describe("memory", () => {
  it.each([[["a"]], [[]]])("tries a lesson that claims %j before it pays the proposer", async (fixes) => {
    const { kept, prompts } = await search([], needsFix, { lessons: [add("FIX-A", ...fixes)] });
    expect([kept, prompts]).toEqual([["FIX-A"], []]);
  });

  it("rejects a misleading lesson, and goes on to the real fix", async () => {
    const meets = (id, has) => (id === "b" ? !has("WRONG") : needsFix(id, has));
    const { kept, rejected } = await search([add("FIX-A", "a")], meets, { lessons: [add("WRONG", "a")] });
    expect([kept, rejected.map(({ edit }) => edit.replace)]).toEqual([["FIX-A"], ["WRONG"]]);
  });

  it("shows the proposer insights and past rejections, and never runs those again", async () => {
    const { prompts, attempts } = await search([add("OLD", "a"), add("FIX-A", "a")], needsFix, {
      insights: ["Answers are seldom checked."],
      rejectedBefore: [{ edit: add("OLD", "a"), why: "it did not help" }],
    });
    expect(prompts[0]).toMatch(/seldom checked.*OLD/s);
    expect(attempts.filter(({ skillText }) => skillText.includes("OLD"))).toEqual([]);
  });
});

describe("proposing", () => {
  it("shows only the files that failing answers read, and carries an edit to one", async () => {
    const { winner, prompts } = await search([{ ...add("FIX-A", "a"), file: "./references/style.md" }], needsFix, {
      editable: { "references/style.md": "Be plain.\n", "references/other.md": "Never read.\n" },
      steps: [
        { name: "read_skill_file", arguments: '{"path":"references/style.md"}', result: "", outcome: "skill-file" },
      ],
    });
    expect(prompts[0]).toContain("Be plain.");
    expect(prompts[0]).not.toContain("Never read.");
    expect([winner.text, winner.files]).toEqual(["Base.\n", { "references/style.md": "Be plain.\nFIX-A\n" }]);
  });

  it.each([
    ["Be plain.\n", 6],
    ["Be plain.\n".repeat(1000), 3],
  ])("divides its tries among more calls only when little is sent again (%#)", async (reference, calls) => {
    const { prompts } = await search([], () => false, {
      iterations: 1,
      editable: { "references/style.md": reference },
      steps: [{ name: "read_skill_file", arguments: "references/style.md", result: "", outcome: "skill-file" }],
    });
    expect(prompts).toHaveLength(calls);
  });

  it("asks the embedded model for one plain rule a criterion", async () => {
    const { kept, prompts } = await search("FIX-A\nMore chatter", needsFix, { smallProposer: true });
    expect([kept, new Set(prompts)]).toEqual([["- FIX-A"], new Set(["Check: Meets a"])]);
  });

  it("never runs two wordings of a plain rule together", async () => {
    let written = 0;
    const { attempts } = await search(() => `Rule ${"abcd"[written++]}`, needsFix, { smallProposer: true });
    expect(Math.max(...attempts.map(({ skillText }) => skillText.split("Rule").length - 1))).toBe(1);
  });

  it.each([
    [false, 2],
    [true, 1],
  ])(
    "turns to plain rules, and says so, when a model edits the example answers (own server: %s)",
    async (ownServer, calls) => {
      const correction = { find: "An answer", replace: "A better answer", fixes: ["a"], reason: "" };
      const reply = (prompt) => (prompt.startsWith("Check") ? "FIX-A" : [correction]);
      const { kept, notices, prompts } = await search(reply, needsFix, { ownServer });
      expect(prompts.filter((prompt) => prompt.includes("<skill>"))).toHaveLength(calls);
      expect([kept, notices]).toEqual([["- FIX-A"], [expect.stringContaining("one rule at a time")]]);
    },
  );
});

describe("validation", () => {
  it("is skipped for a gain that it could not undo", async () => {
    const { kept, attempts } = await search([add("FIX", ...IDS)], (_id, has) => has("FIX"));
    expect([kept, attempts.filter(({ sample }) => sample.startsWith("val"))]).toEqual([["FIX"], []]);
  });

  it("turns away an edit that helps only the tasks that it was written for", async () => {
    const meets = (id, has, task) => id !== "a" || (task.id < "t2" ? has("NARROW") : true);
    const { finalists, winner } = await search([add("NARROW", "a")], meets);
    expect([finalists.length, winner]).toEqual([1, undefined]);
  });

  it.each([undefined, { gain: 0.1, error: 0.05 }])(
    "does not take lost answers for a lack of gain",
    async (expected) => {
      const lose = (attempts) => attempts.map(({ task }) => ({ kind: "unscored", task, reason: "An outage" }));
      const finalist = { text: "New", kept: [], expected };
      const validating = { skill: { text: "Old" }, val: [{ id: "v" }], room: () => 9, emit: () => {}, evaluate: lose };
      expect(await chooseFinalist(validating, [finalist])).toBe(finalist);
    },
  );
});
