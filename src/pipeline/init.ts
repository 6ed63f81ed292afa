import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { checkWritable, makePrivateFolder, saveJson } from "../core/storage.ts";
import { configPath, registeredWorkspace, registrationPath, workspaceAt } from "../core/workspace.ts";

const SETTINGS = `# Any flag of evolve-skill can be set here. Remove the # from a line to use it.
# key-file: ~/.config/evolve-skill/key
# max-cost: 2
# eval-source: sessiondb   # sends parts of your conversations to the provider
`;

export interface SetUp {
  workspace: string;
  settings: string;
  /** The workspace that was registered before, if it was another. */
  replaced: string | null;
}

/** Creates what is missing of a workspace, and makes it the one that commands use when they name none. */
export async function setUpWorkspace(folder: string): Promise<SetUp> {
  const { root, datasets, output, cache } = workspaceAt(folder);
  checkWritable([datasets, output, cache]);
  for (const each of [datasets, output]) await mkdir(each, { recursive: true });
  await makePrivateFolder(cache);
  const existing = configPath(root);
  const settings = existing ?? join(root, "evolve-skill.yaml");
  if (!existing) await writeFile(settings, SETTINGS, { flag: "wx" });
  const before = registeredWorkspace();
  await saveJson(registrationPath(), { workspace: root });
  return { workspace: root, settings, replaced: before && before !== root ? before : null };
}
