export type SkillHost = "hermes" | "claude-code" | "codex" | "copilot" | "openclaw" | "other";

/** Whole texts, by their path from the skill's folder, with slashes. */
export type SkillFiles = Record<string, string>;

/** A skill, or any other prompt file, as it is on disk. */
export interface Skill {
  kind: "skill" | "file";
  /** The frontmatter's name, else the folder's; for a prompt file, the file's. */
  name: string;
  description: string;
  /** The absolute path of the file, with symlinks resolved. */
  path: string;
  /** The whole file, BOM and line ends included: written as UTF-8, it gives the same bytes. */
  text: string;
  /** Where the body starts in `text`, past the BOM and the frontmatter. */
  bodyStart: number;
  frontmatter: Record<string, unknown>;
  host: SkillHost;
  /** Set when the host ships or updates this copy, saying why: an edit would be lost or would stop updates. */
  ownedByHost?: string;
  /** Real paths that may lie in its folder and yet are no part of it, such as its tasks. No model gets to read them. */
  withheld?: string[];
  /** The other files that edits may reach, as they are on disk. */
  editable?: SkillFiles;
  /** Its folder among the workspace's datasets, which a namesake's tasks can make differ from its name. */
  datasetName?: string;
}

/** An exact replacement in the body. An empty `find` adds `replace` at the end. */
export interface Edit {
  /** Another file of the skill's folder. With an empty `find`, one that does not exist is created. */
  file?: string;
  find: string;
  replace: string;
  /** The ids of the criteria that it claims to fix. */
  fixes: string[];
  reason: string;
}

/** A broken constraint, or a structural fault. */
export interface Fault {
  rule: string;
  message: string;
  line?: number;
}
