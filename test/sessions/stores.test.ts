import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { findStores } from "../../src/sessions/stores.ts";
import { findSkill } from "../../src/skills/find.ts";
import { tempFolder } from "../support/folders.ts";

afterEach(() => vi.unstubAllEnvs());

it.each([
  [{ OPENCLAW_HOME: "~/moved" }, "moved/.openclaw", "agents/main/sessions"],
  [{ OPENCLAW_HOME: "~/moved", OPENCLAW_PROFILE: "work" }, "moved/.openclaw-work", "agents/main/sessions"],
  [{ OPENCLAW_HOME: "~/other", OPENCLAW_STATE_DIR: "~/moved" }, "moved", "agents/main/sessions"],
  [{ HERMES_HOME: "~/moved" }, "moved", "sessions"],
  [{ CLAUDE_CONFIG_DIR: "~/moved" }, "moved", "projects"],
  [{ CODEX_HOME: "~/moved" }, "moved", "sessions"],
  [{ COPILOT_HOME: "~/moved" }, "moved", "session-state"],
])("finds skills and conversations in one folder under %j", async (variables, folder, store) => {
  const [skill, transcript] = [`${folder}/skills/moved-skill/SKILL.md`, `${folder}/${store}/one.jsonl`];
  const home = tempFolder({ [skill]: "Body.\n", [transcript]: "{}\n" });
  for (const name of Object.keys(process.env)) {
    if (/^(?:HERMES|CLAUDE|CODEX|COPILOT|OPENCLAW)_/.test(name)) vi.stubEnv(name, "");
  }
  for (const [name, value] of Object.entries({ HOME: home, USERPROFILE: home, ...variables })) vi.stubEnv(name, value);
  expect((await findSkill("moved-skill", {})).path).toBe(join(home, skill));
  expect(findStores([]).files).toEqual([join(home, transcript)]);
});
