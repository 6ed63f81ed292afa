import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { sessionsCommand } from "../../src/cli/sessions.ts";
import { tempFolder } from "../support/folders.ts";
import { sampleHome } from "../support/sample-home.ts";

afterEach(() => vi.unstubAllEnvs());

function useHome(home: string) {
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, home);
  for (const name of ["HERMES_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "OPENCLAW_STATE_DIR"])
    vi.stubEnv(name, "");
  return home;
}

async function run(...flags: string[]) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    await sessionsCommand().parseAsync([...flags, "--workspace", tempFolder()], { from: "user" });
    return write.mock.calls.map(([text]) => text).join("");
  } finally {
    write.mockRestore();
  }
}

const ids = async (...flags: string[]) =>
  JSON.parse(await run("--json", ...flags)).conversations.map(({ id }: { id: string }) => id);

it("lists every host's conversations as JSON, without copied turns", async () => {
  useHome(sampleHome());
  const { conversations, skipped, ...rest } = JSON.parse(await run("--json"));
  const row = (n: string) => ({ host: "claude-code", id: `000000${n}-0000-4000-8000-000000000000` });
  expect(conversations).toHaveLength(27);
  expect(conversations).toContainEqual({
    ...row("c1"),
    human_turns: 2,
    skills: ["daily-news"],
    corrections: 1,
    tool_errors: 1,
  });
  expect(conversations).toContainEqual({ ...row("c4"), human_turns: 1, skills: [], corrections: 0, tool_errors: 0 });
  expect(skipped.map(Object.keys)).toEqual([["path", "reason"]]);
  expect(rest).toEqual({});
});

it("prints a table with totals, skips and where it looked", async () => {
  const home = useHome(sampleHome());
  const text = await run("--sessions", "~/.copilot");
  expect(text).toMatch(/^copilot +000000e1\S+ +2 +1 +1 +daily-news$/m);
  expect(text).toContain("3 conversations: 5 human turns, 1 correction, 1 tool error.\n\nSkipped 1:");
  expect(text).toContain(`Looked in:\n  ${join(home, ".copilot")}`);
});

it("says where it looked when there is nothing", async () => {
  const home = useHome(tempFolder());
  const text = await run();
  expect(text).toContain("No conversations were found");
  expect(text).toContain(join(home, ".hermes"));
});

it("matches a skill by its folder, its frontmatter's name or a respelling", async () => {
  const home = useHome(sampleHome());
  writeFileSync(
    join(home, ".hermes/skills/software/commit-message/SKILL.md"),
    "---\nname: committer\ndescription: d\n---\nBody\n",
  );
  const expected = await ids("--skill", "commit-message");
  expect(expected).toHaveLength(7);
  for (const name of ["committer", "Commit_Message"]) expect(await ids("--skill", name)).toEqual(expected);
  expect(await run("--skill", "other")).toContain("No conversation used other, among the 27 found.");
});

it("follows a host's variable to a folder of any name", async () => {
  const moved = join(tempFolder(), "elsewhere");
  renameSync(join(sampleHome(), ".hermes"), moved);
  useHome(tempFolder());
  vi.stubEnv("HERMES_HOME", moved);
  expect(await ids()).toHaveLength(9);
  expect(await ids("--sessions", moved)).toEqual(await ids());
  expect(await ids("--since", "1h")).toEqual([]);
});
