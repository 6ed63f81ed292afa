import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { SPLIT_NAMES } from "../../src/core/task.ts";
import { serveCall } from "../../src/scoring/fixtures.ts";
import { sampleHome } from "../support/sample-home.ts";
import { chat, chats, PURPOSE, questions, real, said, setUp, withSkill, words, writer } from "./support.ts";

const LINKS = "I said end each item with a link.";

test("half of the real tasks are held out, variants stay with their parents, and new tasks fill the holdout", async () => {
  const { build } = await setUp(chats(12));
  const { splits, all } = await build();
  expect(SPLIT_NAMES.map((name) => splits[name].length)).toEqual([12, 6, 12]);
  expect(SPLIT_NAMES.map((name) => real(splits[name]).length)).toEqual([4, 2, 6]);
  for (const name of ["train", "val"]) {
    for (const task of splits[name].filter(({ source }) => source !== "sessiondb")) {
      const parent = real(splits[name]).find(({ group }) => group === task.group);
      expect(task).toMatchObject({ source: "variant", tools: parent?.tools, criteria: parent?.criteria });
    }
  }
  for (const task of splits.holdout.filter(({ source }) => source !== "sessiondb")) {
    expect([task.source, task.group]).toEqual(["synthetic", undefined]);
    expect(serveCall(task.tools?.[0], { url: "any" }, []).outcome).toBe("served");
    expect(JSON.stringify(task.tools)).not.toContain("news.example.com");
  }
  expect(all.map(questions)).toEqual(all.map(() => PURPOSE));
  expect(JSON.stringify(all)).not.toMatch(/PAST-ANSWER|skill_view/);
});

test.each([0, 1, 2, 3])("a lone correction is trained on and shared by every task (seed %i)", async (seed) => {
  const { build } = await setUp(chats(8, (n) => (n === 5 ? LINKS : undefined)));
  const { splits, all } = await build({ seed });
  expect(real(splits.train).map((task) => task.task_input)).toContain(`News on ${words("c5")}`);
  for (const task of all) expect(questions(task)).toEqual([...PURPOSE, "Does the answer end each item with a link?"]);
  expect(JSON.stringify(all)).not.toMatch(/I said|FIXED-ANSWER/);
});

test("nothing from a holdout conversation reaches a train or val task, or the prompts that write them", async () => {
  const { build, provider } = await setUp(chats(10, (n) => `I said mention ${words("wish", n)}.`));
  const { splits } = await build();
  const held = chats(10).flatMap((_, n) => (JSON.stringify(real(splits.holdout)).includes(words(`c${n}`)) ? [n] : []));
  expect(held).toHaveLength(5);
  const others = JSON.stringify([
    splits.train,
    splits.val,
    splits.holdout.filter(({ source }) => source !== "sessiondb"),
  ]);
  const shaping = provider.requests.filter(({ system }) => !system.includes("say true"));
  for (const n of held) {
    const own = real(splits.holdout).filter((task) => questions(task).join().includes(words("wish", n)));
    expect(own.map((task) => task.task_input)).toEqual([`News on ${words(`c${n}`)}`]);
    for (const text of [words("wish", n), words(`c${n}`)]) expect(others).not.toContain(text);
    for (const { user } of shaping.filter(({ user }) => user.includes(words("wish", n)))) {
      const read = chats(10).flatMap((_, other) =>
        user.includes(`I said mention ${words("wish", other)}`) ? [other] : [],
      );
      expect(held).toEqual(expect.arrayContaining(read));
    }
  }
});

test("the model finds a complaint that the free pass missed, unless it takes new requests for complaints", async () => {
  const [implied, long] = ["Half of the news has no link", `Plan my trip: ${"and then ".repeat(30)}`];
  const conversations = chats(4, (n) => [implied, "Book me a taxi", long][n]);
  const wording = () => ({ question: "Does all of the news have a link?", general: true });
  const isRelevant = (message: string) => message === implied;
  const careful = writer({ wording, isRelevant, isCorrection: (message) => /link|wrong\.|left out/.test(message) });
  const { build, provider } = await setUp(conversations, careful);
  const { all } = await build();
  expect(real(all)).toHaveLength(4);
  for (const task of all) expect(questions(task)).toEqual([...PURPOSE, wording().question]);
  expect(JSON.stringify(provider.requests)).not.toContain("Plan my trip");

  const eager = await (await setUp(conversations, writer({ wording }))).build();
  for (const task of eager.all) expect(questions(task)).toEqual(PURPOSE);
});

test("a Chinese correction that quotes English keeps its Chinese criterion", async () => {
  const question = "標題是否用規定的格式？";
  const complaint = "不對，標題要像 feat: add a login page for the admin users of the shop";
  const { build } = await setUp([chat("c", complaint)], writer({ wording: () => ({ question, general: true }) }));
  expect(questions((await build()).all[0])).toContain(question);
});

test("equal corrections merge, a fact stays on its task, and a joke is no correction", async () => {
  const complaints = [LINKS, "No, I said end each item with a link", "Wrong, name the mayor.", "Wrong, just kidding."];
  const { build } = await setUp(chats(4, (n) => complaints[n]));
  const { all } = await build();
  const learned = new Set(all.flatMap(questions).filter((text) => !PURPOSE.includes(text as string)));
  expect([...learned].sort()).toEqual([
    "Does the answer end each item with a link?",
    "Does the answer name the mayor?",
  ]);
  const asked = all.filter((task) => questions(task).join().includes("mayor"));
  expect(asked.every((task) => task.task_input.includes(words("c2")))).toBe(true);
});

test("searched turns count only when confirmed, and other text is never sent", async () => {
  const { build, provider } = await setUp([
    chat("used"),
    { id: "a", messages: said("Give me the news from Oslo") },
    { id: "b", messages: said("How is news spelled in Dutch?") },
    { id: "c", messages: said("What should I cook tonight?") },
  ]);
  const { all, notices } = await build();
  expect(
    real(all)
      .map((task) => task.task_input)
      .sort(),
  ).toEqual(["Give me the news from Oslo", `News on ${words("used")}`]);
  expect(notices).toContain("Found 3 turns in 3 conversations (export)");
  expect(notices).toContain("Real tasks are few");
  expect(JSON.stringify(provider.requests)).not.toContain("cook tonight");
});

test("a model that says yes to everything gives fewer tasks, and criteria in the user's own words", async () => {
  const weak = writer({ isRelevant: () => true, isCorrection: () => true });
  const asked = { id: "b", messages: said("How is news spelled in Dutch?") };
  const { build } = await setUp(
    [chat("a", "格式不對，以後請改成條列式。"), chat("v", "That's wrong, try again."), asked],
    weak,
  );
  const { all, notices } = await build();
  expect(all.map(({ source }) => source)).toEqual(["sessiondb", "sessiondb"]);
  for (const task of all)
    expect(questions(task)).toEqual([
      expect.stringContaining("Summarises the news"),
      "回答是否已做到使用者的這項要求：「格式不對，以後請改成條列式。」",
    ]);
  expect(notices).toMatch(/quote your own words.*\nLeft out 1 turn that the search found/);
});

test.each(["這是別的事情", "Write a poem on autumn", "News on 12 things"])(
  "the variant %s is dropped",
  async (text) => {
    const { all } = await (await setUp(chats(6), writer({ version: () => text }))).build();
    expect(new Set(all.map(({ source }) => source))).toEqual(new Set(["sessiondb", "synthetic"]));
    expect(all).toHaveLength(30);
  },
);

test("a stronger model fills up what a weak one left short, and reads the turns that it could not", async () => {
  const [weak, strong] = [writer({ isCorrection: () => true }), writer()];
  let current = weak;
  const asked = { id: "a", messages: said("Give me the news from Oslo") };
  const { build } = await setUp([...chats(6), asked], (request) => current(request));
  expect((await build()).all).toHaveLength(6);
  current = strong;
  const { all } = await build({ refreshTasks: "always", seed: 1 });
  expect([real(all).length, all.length]).toEqual([7, 30]);
});

test.each(["Is the answer too long?", "Does it give amounts in grams?", "回答是否簡短？"])(
  "the rewording %s is set aside for the user's words",
  async (question) => {
    const complaint = "That is too long, keep to two lines.";
    const { build } = await setUp([chat("a", complaint)], writer({ wording: () => ({ question, general: true }) }));
    expect(questions(real((await build()).all)[0]).at(-1)).toContain(complaint);
  },
);

test("a later turn carries its earlier ones, but no complaint and no corrected answer", async () => {
  const messages = [
    ...withSkill("News on tennis", "scores", `Three matches ${"x".repeat(9000)}`),
    ...said(LINKS, "FIXED-ANSWER"),
    ...withSkill("/daily-news And the same for golf"),
  ];
  const { all } = await (await setUp([{ id: "a", messages }])).build();
  const later = real(all).find(({ context }) => context);
  expect(later?.task_input).toBe("And the same for golf");
  expect(later?.context?.map(({ content }) => content.slice(0, 13))).toEqual(["News on tenni", "Three matches"]);
  expect(JSON.stringify(later?.context).length).toBeLessThan(1500);
});

test("one prompt repeated every day neither fills the dataset nor straddles the splits", async () => {
  const daily = Array.from({ length: 40 }, (_, n) => ({
    id: `d${n}`,
    messages: withSkill("Morning news", words("day", n)),
  }));
  const { build, plan } = await setUp([...daily, ...chats(6)]);
  const { splits } = await build({ tasks: 60 });
  const counts = SPLIT_NAMES.map(
    (name) => real(splits[name]).filter((task) => task.task_input === "Morning news").length,
  );
  expect(counts.sort()).toEqual([0, 0, 3]);
  expect((await plan()).notices.join()).not.toContain("have not seen");
});

test("with nothing relevant it says where it looked, and nothing is sent or written", async () => {
  const { plan, provider, root, home } = await setUp([{ id: "a", messages: said("What should I cook tonight?") }]);
  const failure = await plan().catch((error) => error);
  expect(failure).toBeInstanceOf(UsageError);
  expect(failure.message).toContain(`Looked in: ${join(home, "chats.jsonl")}`);
  expect([provider.requests, readdirSync(root)]).toEqual([[], []]);
});

test("when the model confirms nothing, no synthetic dataset takes the mined one's place", async () => {
  const { build } = await setUp([{ id: "b", messages: said("How is news spelled in Dutch?") }]);
  await expect(build()).rejects.toThrow("confirmed none");
});

test("every host's Chinese samples become tasks that replay their failures, each once", async () => {
  const { build, home } = await setUp([]);
  cpSync(sampleHome(), join(home, "stores"), { recursive: true });
  const hosts = [".hermes", ".claude", ".codex", ".copilot", ".openclaw", ".qclaw"];
  const { all } = await build({ sessions: hosts.map((host) => join(home, "stores", host)), tasks: 60 });
  const requests = real(all).map((task) => task.task_input);
  expect(requests.filter((request) => request === "今天有什麼體育新聞？")).toHaveLength(1);
  expect(requests).toContain("給我今天的地方新聞");
  expect(requests.join()).not.toMatch(/條列|一整段|commit/);
  const [tool] = real(all).find((task) => task.task_input === "今天有什麼體育新聞？")?.tools ?? [];
  const asked = { url: "https://news.example.com/sport" };
  const first = serveCall(tool, asked, []);
  expect(first.result).toContain("503");
  expect(serveCall(tool, asked, [{ name: tool.name, arguments: "", ...first }]).result).toContain("山嵐隊");
});

test("a job's runs are tasks only where their tool results were stored", async () => {
  const { build, home } = await setUp([]);
  cpSync(sampleHome(), join(home, "stores"), { recursive: true });
  const { all, notices } = await build({ sessions: [join(home, "stores/.hermes")], tasks: 60 });
  const runs = real(all).filter(({ group }) => group?.startsWith("job-"));
  expect(runs.length).toBeGreaterThan(0);
  for (const run of runs) expect(run.tools?.[0].calls.length).toBeGreaterThan(0);
  expect(notices).toContain("stored without the tool results");
});
