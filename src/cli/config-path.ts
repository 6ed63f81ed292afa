import { existsSync } from "node:fs";
import { join } from "node:path";
import { workspaceAt } from "../core/workspace.ts";

const CONFIG_NAMES = ["evolve-skill.yaml", "evolve-skill.yml"];

export const configPath = (workspace: string | undefined): string | undefined =>
  CONFIG_NAMES.map((name) => join(workspaceAt(workspace).root, name)).find((each) => existsSync(each));
