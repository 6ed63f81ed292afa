import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import type { Command } from "../../core/process.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Relay } from "./relay.ts";

/** What one task runs with. `home` is new, and holds the working folder. */
export interface Stage {
  home: string;
  relay: Relay;
  modelId: string;
  prompt: string;
  /** Absent when the task is run with no skill. `path` is the candidate's. */
  skill?: { kind: Skill["kind"]; folderName: string; path: string };
}

export interface Launch {
  command: Command;
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Configuration to write first, by path. */
  files?: Record<string, string>;
}

export interface Agent {
  /** Where this agent finds a skill, and a prompt file, relative to its home. */
  skillFolder(name: string): string;
  promptFile: string;
  /** It is given no tool that runs a command. */
  onlyReads?: true;
  /** Matches a tool's result when the agent's sandbox could not start, so that no tool can work. */
  sandboxFailure?: RegExp;
  launch(stage: Stage): Launch;
}

export const WORK_FOLDER = "work";

/**
 * The `skills` toolset reads the skill's files and can write only in the temporary home; `file` could read the whole
 * disk. `hermes -z` is avoided because it approves every command.
 */
const hermes: Agent = {
  onlyReads: true,
  skillFolder: (name) => `.hermes/skills/${name}`,
  promptFile: `${WORK_FOLDER}/AGENTS.md`,
  launch({ home, relay, modelId, prompt, skill }) {
    const hermesHome = join(home, ".hermes");
    const config = {
      model: {
        provider: "custom",
        default: modelId,
        base_url: `${relay.origin}/v1`,
        api_key: relay.key,
        context_length: 1_000_000,
      },
      skills: { inline_shell: false, creation_nudge_interval: 0 },
      // These would download programs or catalogues, or make model calls of their own.
      security: { tirith_enabled: false, allow_lazy_installs: false },
      model_catalog: { enabled: false },
      curator: { enabled: false },
      auxiliary: { title_generation: { enabled: false } },
    };
    const preload = skill?.kind === "skill" ? [`--skills=${skill.folderName}`] : [];
    return {
      command: ["hermes", "chat", "--quiet", "--toolsets=skills", ...preload, `--query=${prompt}`],
      env: { HERMES_HOME: hermesHome },
      files: {
        // JSON is YAML.
        [join(hermesHome, "config.yaml")]: JSON.stringify(config),
        [join(hermesHome, ".no-bundled-skills")]: "",
        // Hermes looks for rules in parent folders, up to the nearest .git.
        [join(home, ".git")]: "",
      },
    };
  },
};

const claude: Agent = {
  onlyReads: true,
  // Restricted mode loads no personal or project skills, only a plugin's, whose folders need plain names.
  skillFolder: (name) => `local/skills/${/^[\w-]+$/.test(name) ? name : "the-skill"}`,
  promptFile: "prompt.md",
  launch({ home, relay, modelId, prompt, skill }) {
    const plugin = join(home, "local");
    const settings = { disableAllHooks: true, disableSkillShellExecution: true };
    return {
      command: [
        "claude",
        "--print",
        `--model=${modelId}`,
        "--restricted",
        "--tools=Read,Glob,Grep",
        "--permission-mode=dontAsk",
        "--strict-mcp-config",
        "--no-session-persistence",
        `--settings=${JSON.stringify(settings)}`,
        ...(skill?.kind === "skill" ? [`--plugin-dir=${plugin}`, `--add-dir=${plugin}`] : []),
        ...(skill?.kind === "file" ? [`--append-system-prompt-file=${skill.path}`] : []),
      ],
      input: skill?.kind === "skill" ? `/local:${skill.folderName} ${prompt}` : prompt,
      env: {
        CLAUDE_CONFIG_DIR: join(home, ".claude"),
        ANTHROPIC_BASE_URL: relay.origin,
        ANTHROPIC_API_KEY: relay.key,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      },
    };
  },
};

/** Codex starts itself again inside its sandbox. From npm, its program lies in a package beside the one on PATH. */
function codexFolder(): string {
  const program = realpathSync(which.sync("codex"));
  return /^.*?node_modules[\\/]@openai/.exec(program)?.[0] ?? dirname(program);
}

const codex: Agent = {
  sandboxFailure: /^(bwrap|sandbox-exec): .*/m,
  skillFolder: (name) => `.agents/skills/${name}`,
  promptFile: `${WORK_FOLDER}/AGENTS.md`,
  launch({ home, relay, modelId, prompt, skill }) {
    const readable = [":minimal", home, codexFolder()];
    const config = [
      `model = ${JSON.stringify(modelId)}`,
      'model_provider = "relay"',
      `model_providers.relay = { name = "relay", base_url = "${relay.origin}/v1", env_key = "RELAY_KEY" }`,
      'approval_policy = "never"',
      // Narrower than --sandbox read-only, which lets commands read the whole disk.
      'default_permissions = "task"',
      ...readable.map((path) => `permissions.task.filesystem.${JSON.stringify(path)} = "read"`),
      'web_search = "disabled"',
      // With no marker, no parent folder counts as the project, so none is searched for skills or AGENTS.md.
      "project_root_markers = []",
      "project_doc_max_bytes = 1000000",
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "skills.bundled.enabled = false",
      "features = { apps = false, plugins = false, hooks = false, multi_agent = false, shell_snapshot = false }",
    ];
    return {
      command: ["codex", "exec", "--ephemeral", "--skip-git-repo-check", "-"],
      // A bare $name cannot carry every name; the link form can.
      input: skill?.kind === "skill" ? `[$skill](${skill.path}) ${prompt}` : prompt,
      env: { CODEX_HOME: join(home, ".codex"), RELAY_KEY: relay.key },
      files: { [join(home, ".codex", "config.toml")]: config.join("\n") },
    };
  },
};

export const AGENT_PRESETS: ReadonlyMap<string, Agent> = new Map(Object.entries({ hermes, claude, codex }));

/** Whether a skill's scripts can run under this runner, so that its scores show what they do. */
export function runsScripts(agent: string | undefined): boolean {
  return agent !== undefined && AGENT_PRESETS.get(agent)?.onlyReads !== true;
}

/** Any other command: the prompt on stdin, and the skill and the relay in its environment. */
export function customAgent(command: string): Agent {
  return {
    skillFolder: (name) => `skills/${name}`,
    promptFile: "prompt.md",
    launch: ({ relay, modelId, prompt, skill }) => ({
      command,
      input: prompt,
      env: {
        EVOLVE_SKILL_CANDIDATE: skill?.path ?? "",
        EVOLVE_SKILL_MODEL: modelId,
        OPENAI_BASE_URL: `${relay.origin}/v1`,
        OPENAI_API_KEY: relay.key,
        ANTHROPIC_BASE_URL: relay.origin,
        ANTHROPIC_API_KEY: relay.key,
      },
    }),
  };
}
