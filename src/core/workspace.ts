import { join, resolve } from "node:path";

/** Where a workspace keeps its data. Building this creates nothing on disk. */
export interface Workspace {
  root: string;
  datasets: string;
  output: string;
  evolution: string;
  /** Model replies, the session index and run state: private, ignored by git, and safe to delete. */
  cache: string;
}

export function workspaceAt(folder: string | undefined): Workspace {
  const root = resolve(folder ?? (process.env.EVOLVE_SKILL_WORKSPACE || "."));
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
      .replace(/^[.-]+|\.+$/g, "")
      .slice(0, 64) || "skill"
  );
}
