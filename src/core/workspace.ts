import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError } from "./errors.ts";
import { withHome } from "./home.ts";
import { readCached, stringOf } from "./json.ts";

/** Where a workspace keeps its data. Building this creates nothing on disk. */
export interface Workspace {
  root: string;
  datasets: string;
  output: string;
  evolution: string;
  /** Model replies, the session index and run state: private, ignored by git, and safe to delete. */
  cache: string;
}

const CONFIG_NAMES = ["evolve-skill.yaml", "evolve-skill.yml"];

/** Where `init` notes its workspace. It is the same on every system, as the hosts' own folders are. */
export const registrationPath = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "evolve-skill", "workspace.json");

export const registeredWorkspace = (): string => stringOf(readCached(registrationPath()).workspace);

/** Starting an empty workspace where the registered one was would split the memory unnoticed. */
function presentWorkspace(): string {
  const folder = registeredWorkspace();
  if (!folder || existsSync(folder)) return folder;
  throw new UsageError(`The workspace that init registered, ${folder}, is no longer there.`, {
    hint: "Run evolve-skill init with its new place, or with any folder to start afresh.",
  });
}

/** The workspace that the user chose in one way or another; "" when it is merely the current folder. */
export const namedWorkspace = (folder: string | undefined): string =>
  withHome(folder ?? (process.env.EVOLVE_SKILL_WORKSPACE || presentWorkspace()));

export const configPath = (folder: string | undefined): string | undefined =>
  CONFIG_NAMES.map((name) => resolve(namedWorkspace(folder), name)).find((path) => existsSync(path));

export function workspaceAt(folder: string | undefined): Workspace {
  const root = resolve(namedWorkspace(folder));
  const evolution = join(root, "evolution");
  return {
    root,
    datasets: join(root, "datasets", "skills"),
    output: join(root, "output"),
    evolution,
    cache: join(evolution, "cache"),
  };
}

/** A skill's name as one safe path segment on every system. */
export function folderName(skillName: string): string {
  return (
    skillName
      .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")
      .replace(/^[.-]+/, "")
      .slice(0, 64)
      .replace(/[.\p{Cs}]+$/u, "")
      // Windows keeps these names for devices.
      .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$1_") || "skill"
  );
}
