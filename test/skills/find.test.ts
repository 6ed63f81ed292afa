import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { findSkill, listSkills } from "../../src/skills/find.ts";
import { tempFolder } from "../support/folders.ts";

const named = (name: string) => `---\nname: ${name}\ndescription: d\n---\nBody\n`;

function home(files: Record<string, string | Uint8Array>) {
  const root = tempFolder(files);
  for (const name of Object.keys(process.env)) {
    if (/^(?:HERMES|CLAUDE|CODEX|COPILOT|OPENCLAW)_|^PATH$/.test(name)) vi.stubEnv(name, "");
  }
  vi.stubEnv("HOME", root);
  vi.stubEnv("USERPROFILE", root);
  vi.spyOn(process, "cwd").mockReturnValue(join(root, "project"));
  return root;
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

it.each([
  [".hermes/skills/research/a", "hermes"],
  [".hermes/profiles/work/skills/a", "hermes"],
  ["team/a", "hermes"],
  [".claude/skills/a", "claude-code"],
  ["project/.claude/skills/a", "claude-code"],
  [".codex/skills/a", "codex"],
  [".copilot/skills/a", "copilot"],
  ["project/.github/skills/a", "copilot"],
  [".openclaw/workspace/skills/a", "openclaw"],
  [".qclaw/skills/a", "openclaw"],
  ["extra/a", "openclaw"],
  [".agents/skills/a", "other"],
])("finds a skill in %s", async (folder, host) => {
  const root = home({
    [`${folder}/SKILL.md`]: named("a"),
    ".hermes/config.yaml": "skills:\n  external_dirs:\n    - ~/team\n",
    ".openclaw/openclaw.json": "{skills: {load: {extraDirs: ['~/extra',]}}} // JSON5",
  });
  const skill = await findSkill("a", {});
  expect([relative(root, skill.path), skill.host, skill.ownedByHost]).toEqual([`${folder}/SKILL.md`, host, undefined]);
});

it.each(["HERMES_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "OPENCLAW_STATE_DIR", "HERMES_AGENT_REPO"])(
  "follows %s",
  async (variable) => {
    vi.stubEnv(variable, join(home({ "moved/skills/a/SKILL.md": named("a") }), "moved"));
    expect((await findSkill("a", {})).name).toBe("a");
  },
);

it.each([
  "digest",
  "每日摘要",
  "news/digest",
  "Digest",
  "~/.hermes/skills/news/digest",
  "../.hermes/skills/news/digest/SKILL.md",
])("takes %s", async (spelling) => {
  home({ ".hermes/skills/news/digest/SKILL.md": named("每日摘要") });
  expect((await findSkill(spelling, {})).name).toBe("每日摘要");
});

it("counts a linked skill once, under both names, and survives loops and bad skills", async () => {
  const root = home({
    ".hermes/skills/a/SKILL.md": named("a"),
    ".hermes/skills/bad/SKILL.md": Uint8Array.of(0xb1, 0xb5),
    ".hermes/skills/.archive/a/SKILL.md": named("a"),
    ".claude/skills/.keep": "",
  });
  symlinkSync(join(root, ".hermes/skills/a"), join(root, ".claude/skills/alias"));
  symlinkSync(join(root, ".hermes/skills"), join(root, ".hermes/skills/loop"));
  symlinkSync(join(root, "nowhere"), join(root, ".claude/skills/gone"));
  const { skills, unreadable } = await listSkills({});
  expect(skills.map(({ name }) => name)).toEqual(["a"]);
  expect(unreadable.map(({ name }) => name)).toEqual(["bad", "gone"]);
  expect((await findSkill("alias", {})).name).toBe("a");
  await expect(findSkill("bad", {})).rejects.toThrow("not UTF-8");
});

it("lists ambiguous matches, says where it looked, and suggests near names", async () => {
  const root = home({ ".hermes/skills/digest/SKILL.md": named("digest"), ".codex/skills/x/SKILL.md": named("digest") });
  await expect(findSkill("digest", {})).rejects.toThrow(/\.hermes.*\n.*\.codex/);
  expect((await findSkill("digest", { skillsDirs: ["~/.codex/skills"] })).host).toBe("codex");
  await expect(findSkill("digets", {})).rejects.toMatchObject({
    message: expect.stringContaining(join(root, ".claude/skills")),
    hint: expect.stringContaining('"digest"'),
  });
  await expect(listSkills({ skillsDirs: ["~/none"] })).rejects.toThrow("not a folder");
});

it("knows which copies their host owns", async () => {
  const folders = [
    ".hermes/skills/c/mine",
    ".hermes/skills/c/bundled",
    ".hermes/skills/c/hub",
    ".claude/plugins/cache/market/tools/1.0/skills/plugin",
    ".claude/skills/synced/synced-one",
    ".codex/skills/.system/system",
    "lib/node_modules/openclaw/skills/shipped",
  ];
  const root = home({
    ...Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, "Body\n"])),
    ".hermes/skills/.bundled_manifest": "bundled:0f3a\n",
    ".hermes/skills/.hub/lock.json": '{"installed": {"hub": {"install_path": "c/hub"}}}',
  });
  vi.stubEnv("OPENCLAW_BUNDLED_SKILLS_DIR", join(root, "lib/node_modules/openclaw/skills"));
  const { skills } = await listSkills({});
  expect(skills).toHaveLength(folders.length);
  expect(skills.filter((skill) => !skill.ownedByHost).map(({ name }) => name)).toEqual(["mine"]);
  expect((await findSkill("tools:plugin", {})).name).toBe("plugin");
});
