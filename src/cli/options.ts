import type { EvolveOptions } from "../pipeline/options.ts";

/** The flags as commander gives them. */
export interface Flags extends Omit<EvolveOptions, "skillsDirs"> {
  target?: string;
  skillsDir?: string[];
  dryRun?: boolean;
  json?: boolean;
}

export function optionsFrom({ target, skillsDir, ...flags }: Flags): EvolveOptions {
  return { ...flags, skill: flags.skill ?? target, skillsDirs: skillsDir };
}
