import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { readEveryday } from "../../src/memory/everyday/read.ts";
import { captureCorrection } from "../../src/pipeline/everyday/hook.ts";
import { startCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { writeChat, writeFile } from "../support/usage.ts";
import { claudePayload } from "./payload.ts";
import { memory, runHook } from "./support.ts";

const WRONG = "No, that's wrong. Always put the PR number after each line.";
const SILENT = { code: 0, stdout: "", stderr: "" };

function afterAnswer(correction?: string) {
  const made = memory();
  writeChat(made.root, { skill: "digest", at: Date.now() - 30_000, correction });
  return { ...made, signals: () => readEveryday(made.workspace).signals };
}

it("keeps a correction as pending, under the skill behind the answer, once however often it fires", async () => {
  const { root, signals, text } = afterAnswer();
  const payload = claudePayload(root, `${WRONG} Ask ann@corp-mail.com`);
  for (let time = 0; time < 2; time++) expect(await runHook(root, payload)).toMatchObject(SILENT);
  expect(signals()).toMatchObject([{ subject: "digest", status: "pending", source: "claude-code", urgent: false }]);
  expect(signals()[0].text).toMatch(/^No, that's wrong.*Ask \[REDACTED/);
  expect(text()).not.toContain("PR number");
});

it("follows a second correction back to the skill", async () => {
  const { root } = afterAnswer(WRONG);
  expect(await captureCorrection(claudePayload(root, "還是不對"), { workspace: root })).toMatchObject([
    { subject: "digest" },
  ]);
});

it("reads the end of a long transcript", async () => {
  const { root } = afterAnswer();
  const payload = claudePayload(root, WRONG);
  const turn = readFileSync(payload.transcript_path, "utf8");
  writeFileSync(payload.transcript_path, `${JSON.stringify({ type: "progress", data: "长".repeat(1e6) })}\n`);
  appendFileSync(payload.transcript_path, turn);
  expect(await captureCorrection(payload, { workspace: root })).toMatchObject([{ subject: "digest" }]);
});

it("reads Codex's rollout and the messages that Hermes sends", async () => {
  const folder = "test/fixtures/real-stores/codex";
  const codex = {
    session_id: "s",
    turn_id: "t",
    transcript_path: join(folder, readdirSync(folder).sort()[0]),
    prompt: "Still wrong.",
  };
  const call = { id: "1", function: { name: "skill_view", arguments: '{"name":"writing/daily-news"}' } };
  const conversation_history = [
    { role: "user", content: "今天的新聞" },
    { role: "assistant", content: "", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: '{"success":true}' },
    { role: "assistant", content: "颱風明日登陸" },
    { role: "user", content: "不對，要附連結" },
  ];
  const hermes = {
    hook_event_name: "pre_llm_call",
    session_id: "s",
    extra: { user_message: "不對，要附連結", conversation_history },
  };
  const options = { workspace: tempFolder() };
  expect(await captureCorrection(codex, options)).toMatchObject([{ subject: "release-notes", source: "codex" }]);
  expect(await captureCorrection(hermes, options)).toMatchObject([{ subject: "daily-news", source: "hermes" }]);
});

it("writes nothing for an ordinary prompt, a first message or a subagent's", async () => {
  const { root, workspace } = afterAnswer();
  const payload = claudePayload(root, WRONG);
  for (const change of [
    { prompt: "Thanks, now the summary" },
    { transcript_path: join(root, "new.jsonl") },
    { agent_id: "a1" },
  ]) {
    expect(await captureCorrection({ ...payload, ...change }, { workspace: root })).toEqual([]);
  }
  expect(existsSync(workspace.evolution)).toBe(false);
});

it("never fails or prints into the host's turn", async () => {
  const home = tempFolder({ evolution: "a file where a folder should be", "evolve-skill.yaml": "[" });
  const idle = startCommand(home, ["hook"]).finished;
  const runs = [
    runHook(home, "not json"),
    runHook(home, { prompt: WRONG }),
    runHook(home, {}, "--json", "--nope"),
    idle,
  ];
  for (const run of await Promise.all(runs))
    expect(run).toMatchObject({ code: 0, stdout: "", stderr: expect.stringMatching(/\w/) });
});

it("starts a free scan after a high-priority correction, when asked to", async () => {
  const { root, workspace } = afterAnswer();
  writeFile(
    join(root, ".claude/skills/digest/SKILL.md"),
    "---\nname: digest\ndescription: Digests.\n---\n\nWrite it.\n",
  );
  await runHook(root, claudePayload(root, WRONG), "--scan");
  expect(existsSync(workspace.cache)).toBe(false);
  expect(await runHook(root, claudePayload(root, "How many times do I have to say no emoji"), "--scan")).toMatchObject(
    SILENT,
  );
  const audits = join(workspace.evolution, "audits");
  const written = (ending: string) =>
    readFileSync(join(audits, readdirSync(audits).find((name) => name.endsWith(ending)) ?? "none"), "utf8");
  const [report] = await vi.waitFor(() => [written(".json"), written(".md")], { timeout: 60_000, interval: 200 });
  expect(JSON.parse(report)).toMatchObject({
    assess_only: "dry run",
    evolved: [{ name: "digest", outcome: "planned" }],
  });
});
