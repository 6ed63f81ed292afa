import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { freeName, rootFor, skillAt } from "../../src/pipeline/discover/place.ts";
import { typedRequests } from "../../src/pipeline/discover/requests.ts";
import type { SessionHost } from "../../src/sessions/conversation.ts";
import { readFrontmatter } from "../../src/skills/frontmatter.ts";
import { tempFolder } from "../support/folders.ts";
import { chat, NOW, REWORDED } from "./samples.ts";

afterEach(() => vi.unstubAllEnvs());

test.each<[SessionHost, string, string]>([
  ["claude-code", ".claude/projects/-a/1.jsonl", ".claude/skills"],
  ["codex", ".codex/sessions/1.jsonl", ".codex/skills"],
  ["hermes", ".hermes/state.db", ".hermes/skills"],
  ["hermes", ".hermes/profiles/work/state.db", ".hermes/profiles/work/skills"],
  ["hermes", "backup/state.db", ".hermes/skills"],
  ["openclaw", ".openclaw/agents/main/sessions/1.jsonl", ".openclaw/skills"],
  ["export", "chats.json", ".agents/skills"],
])("a draft asked for in %s, at %s, goes to %s", (host, store, folder) => {
  const home = tempFolder({ [store]: "" });
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, home);
  for (const name of ["HERMES_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR"]) vi.stubEnv(name, "");
  const conversations = REWORDED[0].map((text) => ({ ...chat([text]), host, path: join(home, store) }));
  expect(rootFor(typedRequests(conversations, NOW), [], {}).path).toBe(join(home, folder));
});

test.each([
  ["../../Weekly Report", "weekly-report"],
  ["周报", "new-skill"],
  ["Memo", "memo-3"],
  ["null", "null"],
  ["2024", "2024"],
])("the model's name %s becomes %s, which every parser reads as text", (wanted, name) => {
  const root = { path: tempFolder({ "memo-2/notes.txt": "" }), host: "other" as const };
  const description = 'Says: "hi" # twice';
  const skill = skillAt(root, freeName(wanted, root, ["memo"]), description, "Body.");
  expect(readFrontmatter(skill.text)).toEqual({ bodyStart: skill.bodyStart, data: { name, description } });
});
