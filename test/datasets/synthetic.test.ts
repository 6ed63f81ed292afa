import { expect, test } from "vitest";
import { CallFailed, CapReached } from "../../src/core/errors.ts";
import { digest } from "../../src/core/hash.ts";
import { taskSchema } from "../../src/core/task-schema.ts";
import { writeSyntheticTasks } from "../../src/datasets/synthetic.ts";
import { syntheticWorkload, usesTools } from "../../src/datasets/synthetic-size.ts";
import { idsOf, skillIn } from "./support.ts";

const QUESTIONS = ["Is the owner named?", "Is the deadline right?", "Is it under 100 words?", "Is nothing invented?"];
const criteriaFrom = ([complete, correct, format, faithful]) => ({ complete, correct, format, faithful, more: [] });
const DESIGN = {
  brief: "Users bring support tickets.",
  input: "pasted text",
  criteria: criteriaFrom(QUESTIONS),
  request_kinds: ["routine", "angry", "unclear", "two issues"],
  people: ["billing", "login", "delivery", "refund", "privacy", "outage"],
};
const isDesign = (request) => request.sample.startsWith("design");
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");
const fresh = (request, index) => ({ request: "Triage this", pasted_text: digest(request.sample, index) });

/** A writer that answers each batch with three messages. */
function scripted({ design = {}, message = fresh, before = (_) => {} } = {}) {
  const requests = [];
  const model = async (request) => {
    requests.push(request);
    before(request);
    const messages = [0, 1, 2].map((index) => ({ good_answer: "Names the cause", ...message(request, index) }));
    const usage = { calls: 1, promptTokens: 1, completionTokens: 1, cost: 0 };
    return { text: JSON.stringify(isDesign(request) ? { ...DESIGN, ...design } : { messages }), toolCalls: [], usage };
  };
  return { model, requests };
}

async function write(writer, options = {}, text = undefined) {
  const notices = [];
  const emit = (event) => event.type === "notice" && notices.push(event.message);
  const tasks = await writeSyntheticTasks(skillIn("/skills", text), writer.model, {
    count: 10,
    seed: 1,
    emit,
    ...options,
  });
  return { tasks, notices };
}

test("tasks share the criteria, and only the design step sees the skill, the goal and them", async () => {
  const writer = scripted();
  const { tasks } = await write(writer, { goal: "shorter replies" }, "請為客服團隊整理這些工單，並寫出負責人。");
  expect(new Set(idsOf(tasks)).size).toBe(10);
  for (const task of tasks) {
    expect(task.criteria.map(({ text }) => text)).toEqual(QUESTIONS);
    expect(task.task_input).toMatch(/^Triage this\n\n\w{24}$/);
    expect(taskSchema.parse(JSON.parse(JSON.stringify(task)))).toEqual(task);
  }
  expect(new Set(tasks.map(({ category }) => category))).toEqual(new Set(DESIGN.request_kinds));

  const [design, ...batches] = writer.requests.map(promptOf);
  expect(design).toMatch(/客服團隊[\s\S]*shorter replies/);
  expect(batches).toHaveLength(4);
  for (const batch of batches) {
    expect(batch).toContain("Traditional Chinese");
    expect(batch).not.toMatch(/客服團隊|shorter replies|owner named/);
  }
  expect(syntheticWorkload(skillIn("/skills"), 10).calls).toBe(writer.requests.length);
});

test("the same seed sends the same requests, and another seed none of them", async () => {
  const [first, again, other] = [scripted(), scripted(), scripted()];
  await Promise.all([write(first), write(again), write(other, { seed: 2 })]);
  expect(again.requests).toEqual(first.requests);
  expect(new Set([...first.requests, ...other.requests].map(({ sample }) => sample)).size).toBe(10);
});

test("a failed batch is made up, but the cap ends the work", async () => {
  const failingWith = (error) =>
    scripted({
      before: (request) => {
        if (/:1:1\b/.test(request.sample)) throw error;
      },
    });
  const writer = failingWith(new CallFailed("provider", "503"));
  expect(await write(writer)).toMatchObject({ tasks: { length: 10 }, notices: [] });
  expect(writer.requests).toHaveLength(6);
  await expect(write(failingWith(new CapReached("cap")))).rejects.toThrow(CapReached);
});

test("a writer that repeats itself gets one task a call and two top-ups, and the shortfall is said", async () => {
  const writer = scripted({ message: () => ({ request: "Triage my ticket", pasted_text: "It broke" }) });
  const { tasks, notices } = await write(writer);
  expect(tasks).toHaveLength(1);
  expect(writer.requests).toHaveLength(1 + 1 + 3 * 9);
  expect(notices).toEqual([expect.stringContaining("1 usable tasks of 10")]);
});

test.each(["", "[...the ticket...]", DESIGN.brief])("a task whose material is %j is dropped", async (pasted_text) => {
  const message = (request, index) => ({
    ...fresh(request, index),
    ...(index === 0 && { request: "Bad", pasted_text }),
  });
  const { tasks } = await write(scripted({ message }), { count: 3 });
  expect(tasks.map(({ task_input }) => task_input.split("\n")[0])).toEqual(["Triage this", "Triage this"]);
});

test("a skill too long for the writer is designed from its start", async () => {
  const before = (request) => {
    if (promptOf(request).length > 8000) throw new CallFailed("too-long", "too long");
  };
  const { tasks, notices } = await write(scripted({ before }), {}, "Summarise tickets. ".repeat(1000));
  expect(tasks).toHaveLength(10);
  expect(notices).toEqual([expect.stringContaining("first 3,000 characters")]);
});

test("tools get fixtures that answer any call, and later tasks reuse tools and criteria", async () => {
  const tools = [
    { name: "get ticket()", description: "Reads a ticket", parameters: ["id"], action: "reads" },
    { name: "reply", description: "Sends a reply", parameters: ["text"], action: "writes" },
  ];
  const message = (request, index) => ({
    request: "Triage today's tickets",
    pasted_text: "",
    tool_results: ["1", "2"].map((id) => ({
      tool: "get_ticket",
      argument: id,
      output: digest(request.sample, index, id),
    })),
  });
  const text = "Call `get_ticket(id)`, then reply.";
  const { tasks } = await write(scripted({ design: { tools }, message }), {}, text);
  expect(tasks).toHaveLength(10);
  const [reader, sender] = tasks[0].tools;
  expect(reader.calls.map((call) => call.arguments)).toEqual([{ id: "1" }, { id: "2" }, undefined]);
  expect(reader.calls[2].result).toContain(reader.calls[1].result);
  expect(sender).toMatchObject({ name: "reply", writes: true, calls: [] });

  const design = { tools: [], criteria: criteriaFrom(["A?", "B?", "C?", "D?"]) };
  const more = (await write(scripted({ design, message }), { like: tasks }, text)).tasks;
  expect(more[0]).toMatchObject({ criteria: tasks[0].criteria, tools: [{ name: "get_ticket" }, { name: "reply" }] });
  expect(new Set(idsOf([...tasks, ...more])).size).toBe(20);
});

test.each([
  [true, "Use the web_search tool."],
  [true, "```bash\ngh pr list\n```"],
  [true, "先用瀏覽器工具抓取今天的新聞。"],
  [false, "Rewrite the notes as three bullet points."],
  [false, "把會議記錄整理成三點。"],
])("usesTools is %s for: %s", (expected, text) => {
  expect(usesTools(skillIn("/skills", text))).toBe(expected);
});
