import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import JSON5 from "json5";
import { UsageError } from "../core/errors.ts";
import { yamlMapping } from "./frontmatter.ts";
import { hostAt, hostHomes } from "./hosts.ts";
import { ancestors, expandPath, gitRoot, isInside, pathsIn, readHostFile, settingsAt } from "./paths.ts";
import type { SkillHost } from "./skill.ts";

export interface SkillSearch {
  /** Replaces the hosts' folders. */
  skillsDirs?: string[];
  /** A checkout of Hermes Agent, searched as well. */
  hermesRepo?: string;
}

export interface Root {
  path: string;
  host: SkillHost;
}

const PROJECT_FOLDERS: [string, SkillHost][] = [
  [".hermes", "hermes"],
  [".claude", "claude-code"],
  [".codex", "codex"],
  [".github", "copilot"],
  [".agents", "other"],
];

const CLAUDE_MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** Every folder to search, whether or not it exists. */
export function searchRoots({ skillsDirs = [], hermesRepo }: SkillSearch): Root[] {
  const chosen = skillsDirs.map((folder) => givenFolder(folder, "--skills-dir"));
  const repo = hermesRepo ? givenFolder(hermesRepo, "--hermes-repo") : process.env.HERMES_AGENT_REPO;
  const roots = [
    ...(chosen.length > 0 ? chosen.map((path) => ({ path, host: hostAt(join(path, "SKILL.md")) })) : hostRoots()),
    ...rootsOf("hermes", repo ? ["skills", "optional-skills"].map((name) => join(expandPath(repo), name)) : []),
  ];
  return roots.filter((root, index) => roots.findIndex(({ path }) => path === root.path) === index);
}

function givenFolder(folder: string, flag: string): string {
  const path = expandPath(folder);
  if (existsSync(path) && statSync(path).isDirectory()) return path;
  throw new UsageError(`${flag} ${path} is not a folder`, { hint: "Check the path." });
}

function rootsOf(host: SkillHost, paths: string[]): Root[] {
  return paths.map((path) => ({ path, host }));
}

function hostRoots(): Root[] {
  const homes = hostHomes();
  const claudeManaged = CLAUDE_MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code";
  return [
    ...projectRoots(),
    ...rootsOf("hermes", [homes.hermes, ...pathsIn(join(homes.hermes, "profiles"))].flatMap(hermesFolders)),
    ...rootsOf("claude-code", [
      join(homes["claude-code"], "skills"),
      join(claudeManaged, ".claude", "skills"),
      ...pluginFolders(homes["claude-code"]),
    ]),
    ...rootsOf("codex", [
      join(homes.codex, "skills"),
      join(homes.codex, "skills", ".system"),
      "/etc/codex/skills",
      ...pluginFolders(homes.codex),
    ]),
    ...rootsOf("copilot", [
      join(homes.copilot, "skills"),
      ...[join(homes.copilot, "installed-plugins")].filter(existsSync),
      ...(process.env.COPILOT_SKILLS_DIRS?.split(",") ?? []).filter(Boolean).map((path) => expandPath(path.trim())),
    ]),
    ...rootsOf("openclaw", [
      ...openClawFolders(homes.openclaw, process.env.OPENCLAW_CONFIG_PATH),
      ...openClawFolders(join(homedir(), ".qclaw")),
      ...bundledOpenClawFolders(),
    ]),
    { path: join(homedir(), ".agents", "skills"), host: "other" },
  ];
}

/** From the working folder up to its repository's root. */
function projectRoots(): Root[] {
  const here = process.cwd();
  const top = gitRoot(here) ?? here;
  return ancestors(here)
    .filter((folder) => isInside(top, folder))
    .flatMap((folder) => PROJECT_FOLDERS.map(([name, host]) => ({ path: join(folder, name, "skills"), host })));
}

function hermesFolders(home: string): string[] {
  const config = readHostFile(join(home, "config.yaml"), yamlMapping);
  const configured = ["external_dirs", "create_dir"].flatMap((key) => settingsAt(config, "skills", key));
  return [join(home, "skills"), ...configured.map((path) => configuredPath(path, home))];
}

/** `plugins/cache/<market>/<plugin>/<version>/skills`. Old versions linger, so only the last one written counts. */
function pluginFolders(home: string): string[] {
  return pathsIn(join(home, "plugins", "cache"))
    .flatMap(pathsIn)
    .flatMap((plugin) =>
      pathsIn(plugin)
        .filter((version) => !existsSync(join(version, ".orphaned_at")))
        .map((version) => join(version, "skills"))
        .filter(existsSync)
        .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)
        .slice(-1),
    );
}

function openClawFolders(state: string, configPath?: string): string[] {
  const config = readHostFile(expandPath(configPath || join(state, "openclaw.json")), JSON5.parse);
  const configured = (...keys: string[]): string[] =>
    settingsAt(config, ...keys).map((path) => configuredPath(path, state));
  const workspaces = [
    expandPath(process.env.OPENCLAW_WORKSPACE_DIR || join(state, "workspace")),
    ...pathsIn(state).filter((path) => basename(path).startsWith("workspace-")),
    ...configured("agents", "*", "workspace"),
    ...configured("agents", "entries", "*", "workspace"),
  ];
  const optional = [
    ...workspaces.map((workspace) => join(workspace, ".agents", "skills")),
    ...pathsIn(join(state, "agents")).map((agent) => join(agent, "agent", "workshop-skills")),
    ...pathsIn(join(state, "extensions")).map((plugin) => join(plugin, "skills")),
  ];
  return [
    ...workspaces.map((workspace) => join(workspace, "skills")),
    join(state, "skills"),
    ...configured("skills", "load", "extraDirs"),
    ...optional.filter(existsSync),
  ];
}

/** The `openclaw` command is a link into its package, which holds the bundled skills. */
function bundledOpenClawFolders(): string[] {
  const { OPENCLAW_BUNDLED_SKILLS_DIR: override, PATH = "" } = process.env;
  if (override) return [expandPath(override)];
  const command = PATH.split(delimiter)
    .map((folder) => join(folder, "openclaw"))
    .find(existsSync);
  return command ? [join(dirname(realpathSync(command)), "skills")].filter(existsSync) : [];
}

function configuredPath(path: string, base: string): string {
  return expandPath(
    path.replace(/\$\{?(\w+)\}?/g, (written: string, name: string) => process.env[name] ?? written),
    base,
  );
}
