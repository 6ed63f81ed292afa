import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { ancestors, expandPath, isInside, readHostFile, settingsAt, withSlashes } from "./paths.ts";
import type { SkillHost } from "./skill.ts";

export type KnownHost = Exclude<SkillHost, "other">;

const HOST_FOLDERS: [SkillHost, RegExp][] = [
  ["hermes", /\/(?:\.hermes|hermes[-_]agent[^/]*)\//],
  ["claude-code", /\/\.claude\//],
  ["codex", /\/\.codex\/|^\/etc\/codex\//],
  ["copilot", /\/\.copilot\/|\/\.github\/skills\//],
  ["openclaw", /\/\.(?:openclaw[^/]*|qclaw|clawdbot)\/|\/node_modules\/@?openclaw\//],
];

const MANAGED_FOLDERS: [RegExp, string][] = [
  [
    /\/plugins\/(?:cache|marketplaces)\/|\/installed-plugins\//,
    "it belongs to a plugin, whose next update replaces it",
  ],
  [/\/skills\/\.system\//, "Codex ships it, and writes it again when it updates"],
  [/\/skills\/synced\//, "Claude Code downloads it, and the next sync replaces it"],
  [
    /\/node_modules\/(?:@?openclaw|clawdbot|@openai|@anthropic-ai|@github)\/|\/(?:site|dist)-packages\/|\/\.hermes\/hermes-agent\//,
    "it is part of an installed package, whose next update replaces it",
  ],
];

/** Each host's own folder, as its environment variables place it. */
export function hostHomes(): Record<KnownHost, string> {
  const { env } = process;
  const home = (override: string | undefined, name: string): string => expandPath(override || join(homedir(), name));
  const profile = env.OPENCLAW_PROFILE && env.OPENCLAW_PROFILE !== "default" ? `-${env.OPENCLAW_PROFILE}` : "";
  const hermesOnWindows = process.platform === "win32" && env.LOCALAPPDATA ? join(env.LOCALAPPDATA, "hermes") : "";
  return {
    hermes: home(env.HERMES_HOME || hermesOnWindows, ".hermes"),
    "claude-code": home(env.CLAUDE_CONFIG_DIR, ".claude"),
    codex: home(env.CODEX_HOME, ".codex"),
    copilot: home(env.COPILOT_HOME, ".copilot"),
    openclaw: expandPath(env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || homedir(), `.openclaw${profile}`)),
  };
}

export function hostAt(path: string): SkillHost {
  const byHome = Object.entries(hostHomes()).find(([, home]) => isInside(home, path));
  return (
    (byHome?.[0] as SkillHost) ?? HOST_FOLDERS.find(([, folder]) => folder.test(withSlashes(path)))?.[0] ?? "other"
  );
}

/** Says why a host, and not the user, owns the skill at a path. */
export type OwnerCheck = (path: string, name: string) => string | undefined;

/** Reads each folder's manifests once, however many skills it is asked about. */
export function ownerCheck(): OwnerCheck {
  const manifests = new Map<string, Map<string, string>>();
  const ownedIn = (folder: string): Map<string, string> => {
    const owned = manifests.get(folder) ?? hermesManifests(folder);
    manifests.set(folder, owned);
    return owned;
  };
  return (path, name) => {
    const managed = MANAGED_FOLDERS.find(([folder]) => folder.test(withSlashes(path)));
    if (managed) return managed[1];
    const folder = dirname(path);
    return ancestors(dirname(folder))
      .map(ownedIn)
      .map((owned) => owned.get(folder) ?? owned.get(name) ?? owned.get(basename(folder)))
      .find(Boolean);
  };
}

/** Reasons by a skill's name (bundled) or its folder (from the hub). */
function hermesManifests(root: string): Map<string, string> {
  const bundled = readHostFile(join(root, ".bundled_manifest"), (text) => text.match(/^[^:\r\n]+/gm)) ?? [];
  const fromHub = settingsAt(
    readHostFile(join(root, ".hub", "lock.json"), JSON.parse),
    "installed",
    "*",
    "install_path",
  );
  return new Map([
    ...bundled.map((name) => [name.trim(), "Hermes bundles it, and stops updating a copy that was edited"] as const),
    ...fromHub.map(
      (path) => [join(root, path), "it came from the Hermes hub, whose updates can overwrite edits"] as const,
    ),
  ]);
}
