import { describe, expect, it } from "vitest";
import { proposeRules } from "../../src/optimizers/edits/rule-proposer.ts";
import { failuresIn } from "../../src/optimizers/feedback.ts";

const task = (task_input, criterion, more = {}) => ({ id: task_input, task_input, criteria: [criterion], ...more });

/** Every task fails with `answer`, and the model always gives `reply`. */
async function propose(train, reply, { text = "Help the user.", answer = "No idea.", attempt = 1 } = {}) {
  const rollouts = train.map((each) => ({
    task: each,
    answer: { text: answer },
    grades: each.criteria.map(({ id }) => ({ criterion: id, met: false })),
  }));
  const requests = [];
  const proposer = async ({ messages }) => {
    requests.push(messages.map(({ content }) => content));
    return { text: reply };
  };
  const search = { skill: { text, description: "Helps." }, train, seed: 0, insights: [], proposer };
  const edits = await proposeRules(search, { text, failures: failuresIn(rollouts), rejected: [], attempt });
  return { edits, rules: edits.map(({ replace }) => replace), requests, prompts: requests.map((it) => it.at(-1)) };
}

describe("a task's own answer", () => {
  const gate = (flight, name) =>
    task(
      `Where is ${flight}?`,
      { id: "gate", check: { op: "contains", arg: name } },
      { tools: [{ name: "find", calls: [{ result: `{"gate": "${name}"}` }] }] },
    );
  const gates = [gate("Oslo", "K7"), gate("Rome", "K7"), gate("Lima", "M2")];

  it("is kept from the model and the edit, though two tasks share it", async () => {
    const { prompts, edits } = await propose(gates, "Always give the gate.");
    expect(prompts).toEqual(['Job: Helps.\nSource: {"gate": "___"}\nCheck: The answer must contain "___"']);
    expect(edits).toMatchObject([{ replace: "- Always give the gate.", fixes: ["gate"] }]);
    expect(JSON.stringify(edits)).not.toContain("K7");
  });

  it.each([
    ["a figure in a judged criterion", [task("請查 B478。", { id: "only", text: "寫出 B478 的狀態" })], "B478"],
    [
      "a word that no task supplies",
      ["Lima", "Oslo"].map((arg, at) => task(`Land ${at}?`, { id: "city", check: { op: "equals", arg } })),
      "Oslo",
    ],
    [
      "text with a pattern's signs",
      [task("Is c++ (x) ok?", { id: "a", check: { op: "contains", arg: "c++ (x)" } })],
      "++",
    ],
  ])("is blanked when it is %s", async (_, train, value) => {
    const { prompts } = await propose(train, "A rule.");
    expect(prompts).toEqual([expect.stringContaining("___")]);
    expect(prompts[0]).not.toContain(value);
  });

  it("is not mistaken for a convention that one request happens to hold", async () => {
    const short = { id: "short", check: { op: "max_chars", arg: 50 } };
    const { rules } = await propose([task("Any left?", short), task("Sell 50?", short)], "Use at most 50 characters.");
    expect(rules).toEqual(["- Use at most 50 characters."]);
  });

  it("is not mistaken for a sign that every task wants", async () => {
    const tick = { id: "tick", check: { op: "contains", arg: "✅" } };
    const { rules } = await propose([task("Done?", tick), task("Done ✅?", tick)], 'End with "✅."');
    expect(rules).toEqual(['- End with "✅."']);
  });

  it.each(["Always say K7.", 'Always say "___".', "Always say ___."])("leaves no rule in %s", async (reply) => {
    expect((await propose(gates, reply)).rules).toEqual([]);
  });
});

describe("a reply", () => {
  const train = [task("Where?", { id: "gate", text: 'It names the gate, after "Go to"' })];

  it.each([
    ['- Start with "Go to".\nMore chatter', ['- Start with "Go to".']],
    ['Name the gate. For example, "Use the north gate."', ["- Name the gate."]],
    ["一定要寫出登機門。例如「北門」。", ["- 一定要寫出登機門。"]],
    ["Name the gate, such as gate 5.", []],
    ['{"rule": "Name the gate."}', []],
    ["", []],
  ])("%j gives %j", async (reply, rules) => {
    expect((await propose(train, reply)).rules).toEqual(rules);
  });
});

describe("labels", () => {
  const labels = ["bug", "idea", "praise"];
  const train = labels.map((arg, at) => task(`Note ${"abc"[at]}`, { id: arg, check: { op: "equals", arg } }));
  const text = "Sort each note: bug, idea or praise.";
  const claims = async (options) => (await propose(train, "A rule.", options)).edits.map(({ fixes }) => fixes);
  const each = labels.map((label) => [label]);

  it("share one rule when the answers are no labels", async () => {
    expect(await claims({ text, answer: "That is a bug." })).toEqual([labels]);
  });

  it("get their own rules too once that has been tried", async () => {
    expect(await claims({ text, answer: "That is a bug.", attempt: 3 })).toEqual([labels, ...each]);
  });

  it("get only their own when the answers are the wrong label, or the skill does not name them", async () => {
    expect([await claims({ text, answer: "idea" }), await claims({})]).toEqual([each, each]);
  });
});

it("shows a rule about a tool examples that call one first, in the skill's language", async () => {
  const train = [task("還有嗎？", { id: "looked", check: { op: "tool_called", arg: "find" } })];
  const { requests } = await propose(train, "先呼叫 find。", { text: "請回答庫存的問題。" });
  expect(requests[0][2]).toContain("先呼叫");
});
