export interface Problem {
  /** The file that it is in, or else the setting. */
  where: string;
  message: string;
  /** What to do about it. */
  remedy: string;
  /** A change that mends it, for `git apply` in the folder `applyIn`. */
  fix?: { patch: string; applyIn: string };
}

export interface Checkup {
  area: "key" | "models" | "stores" | "journal" | "skills" | "scripts";
  /** What was looked at, in a few words. */
  summary: string;
  problems: Problem[];
}
