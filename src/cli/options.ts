import type { AuditOptions } from "../pipeline/audit/options.ts";
import type { EvolveOptions } from "../pipeline/options.ts";

/** The flags as commander gives them, with the config file's settings filled in. */
export interface Flags extends Omit<EvolveOptions & AuditOptions, "skillsDirs"> {
  target?: string;
  skillsDir?: string[];
  auditAll?: boolean;
  json?: boolean;
}

export function optionsFrom({ target, skillsDir, ...flags }: Flags): EvolveOptions & AuditOptions {
  return { ...flags, skill: flags.skill ?? target, skillsDirs: skillsDir };
}
