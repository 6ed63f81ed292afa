import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CapReached } from "../../src/core/errors.ts";
import { idsOf } from "../datasets/support.ts";
import { chat, chats, filesUnder, questions, real, said, setUp, withSkill, words } from "./support.ts";

const SYNTHETIC = { evalSource: "synthetic", tasks: 15 } as const;
const read = (folder: string, name: string) => readFileSync(join(folder, name), "utf8");

test("the saved dataset is reused, and new turns are announced until a refresh takes them in", async () => {
  const { build, converse, provider, use } = await setUp(chats(8));
  const first = await build();
  use(first.splits);
  const paid = provider.requests.length;
  converse(chats(12));
  const again = await build();
  expect([again.splits, provider.requests.length]).toEqual([first.splits, paid]);
  expect(again.notices).toContain("4 relevant turns that these tasks have not seen");

  const { splits, all } = await build({ refreshTasks: true });
  expect(real(all)).toHaveLength(12);
  expect(splits.holdout).toHaveLength(12);
  for (const name of ["train", "val"]) expect(splits[name]).toEqual(expect.arrayContaining(first.splits[name]));
  const stayed = first.splits.holdout.filter(({ id }) => idsOf(splits.holdout).includes(id));
  expect(stayed).toEqual(real(first.splits.holdout));

  const refreshed = provider.requests.length;
  const resumed = await build({ refreshTasks: true });
  expect([resumed.splits, provider.requests.length]).toEqual([splits, refreshed]);
  expect(resumed.notices).not.toContain("have not seen");
});

test("a refresh keeps edits, deletions and comments, and shares a new correction with the saved tasks", async () => {
  const { build, converse } = await setUp(chats(8));
  const { path, splits } = await build();
  const [edited, deleted] = real(splits.train);
  const lines = splits.train
    .filter((task) => task !== deleted)
    .map((task) => JSON.stringify(task === edited ? { ...task, task_input: "My own words", note: "mine" } : task));
  writeFileSync(join(path, "train.jsonl"), `\ufeff# my comment\r\n${lines.join("\r\n")}`);
  converse([...chats(8), chat("new", "I said use bullets.")]);

  const after = await build({ refreshTasks: "always" });
  expect(read(path, "train.jsonl")).toMatch(/# my comment\r\n[\s\S]*"My own words".*"note":"mine"/);
  expect(idsOf(after.all)).not.toContain(deleted.id);
  expect(after.all.length).toBeGreaterThanOrEqual(30);
  for (const task of after.all) expect(questions(task)).toContain("Does the answer use bullets?");
});

test("a conversation that goes on stays in its split, and its late complaint reaches only its held-out task", async () => {
  const { build, converse } = await setUp(chats(8));
  const { splits } = await build();
  const goOn = (conversation) => {
    const isHeld = JSON.stringify(splits.holdout).includes(words(conversation.id));
    const more = isHeld ? said("I said use bullets.") : withSkill(`More on ${words("more", conversation.id)}`);
    return { ...conversation, messages: [...conversation.messages, ...more] };
  };
  converse(chats(8).map(goOn));
  const after = await build({ refreshTasks: true });
  expect(idsOf(after.splits.holdout)).toEqual(idsOf(splits.holdout));
  expect(real(after.all)).toHaveLength(12);
  expect(after.all.filter((task) => questions(task).join().includes("bullets"))).toEqual(real(after.splits.holdout));
});

test("a synthetic holdout is replaced once it is worn, and the old one is archived", async () => {
  const { build, use, provider } = await setUp([]);
  const first = await build(SYNTHETIC);
  expect((await build({ ...SYNTHETIC, refreshTasks: true })).splits).toEqual(first.splits);
  use(first.splits);
  const own = '{"task_input": "My own task", "expected_behavior": "Good"}\n';
  const worn = read(first.path, "holdout.jsonl") + own;
  writeFileSync(join(first.path, "holdout.jsonl"), worn);

  const { splits } = await build({ ...SYNTHETIC, refreshTasks: true });
  expect([splits.train, splits.val]).toEqual([first.splits.train, first.splits.val]);
  expect(splits.holdout).toHaveLength(7);
  expect(idsOf(splits.holdout).filter((id) => idsOf(first.all).includes(id))).toEqual([]);
  expect(read(first.path, "holdout.jsonl")).toContain(own);
  expect(Object.values(filesUnder(join(first.path, "archive")))).toEqual([worn]);
  const paid = provider.requests.length;
  await build({ ...SYNTHETIC, refreshTasks: true });
  expect(provider.requests).toHaveLength(paid);
});

test("a refresh that is cut short, while writing or while saving, resumes without paying again", async () => {
  const { build, provider } = await setUp([]);
  const refresh = { ...SYNTHETIC, refreshTasks: "always" } as const;
  const first = await build(SYNTHETIC);
  const before = provider.requests.length;
  await expect(build({ ...refresh, maxCalls: 2 })).rejects.toThrow(CapReached);
  expect((await build(SYNTHETIC)).splits).toEqual(first.splits);

  writeFileSync(join(first.path, "archive"), "a file where the folder should go");
  await expect(build(refresh)).rejects.toThrow("EEXIST");
  rmSync(join(first.path, "archive"));
  const { splits } = await build(refresh);
  expect(provider.requests.length - before).toBe(2);
  expect(splits.holdout).toHaveLength(6);
  expect(idsOf(splits.holdout)).not.toContain(first.splits.holdout[0].id);
  expect(existsSync(join(first.path, ".refresh.json"))).toBe(false);
});

test("tasks spread over many lines are refused before anything is paid", async () => {
  const { build, plan } = await setUp([]);
  const { path, splits } = await build(SYNTHETIC);
  writeFileSync(join(path, "holdout.jsonl"), JSON.stringify(splits.holdout, null, 2));
  await expect(plan({ ...SYNTHETIC, refreshTasks: "always" })).rejects.toThrow("without rewriting your files");
});

test("mined tasks are never put in a folder that holds other files", async () => {
  const { plan, home } = await setUp(chats(2));
  mkdirSync(join(home, "empty"));
  await expect(plan({ datasetPath: home })).rejects.toThrow("a folder of their own");
  expect(await plan({ datasetPath: join(home, "empty") })).toHaveProperty("build");
});
