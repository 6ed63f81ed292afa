import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { hostHomes } from "../../skills/hosts.ts";
import { isInside } from "../../skills/paths.ts";
import { type Root, type SkillSearch, searchRoots } from "../../skills/roots.ts";
import type { Skill } from "../../skills/skill.ts";
import { commonest } from "./kinds.ts";
import type { Request } from "./requests.ts";

const LONGEST_NAME = 48;

/** The skills folder of the host, and of its profile, that most of the requests were made in. */
export function rootFor(requests: Request[], library: Skill[], search: SkillSearch): Root {
  const roots = searchRoots({ skillsDirs: search.skillsDirs });
  const conversations = requests.flatMap(({ said }) => said?.conversation ?? []);
  const [host, asked = []] = commonest(conversations, (each) => (each.host === "export" ? undefined : each.host)) ?? [];
  const own = roots.filter((root) => root.host === host);
  const holdsStore = ({ path }: Root): boolean =>
    basename(path) === "skills" && asked.some((each) => isInside(dirname(path), each.path));
  const [beside] = own.filter(holdsStore).sort((a, b) => b.path.length - a.path.length);
  const homes = Object.values(hostHomes()).map((home) => join(home, "skills"));
  const ofHost = beside ?? own.find(({ path }) => homes.includes(path)) ?? own[0];
  if (ofHost) return ofHost;

  // An export or a record names no host, so the draft goes where the user keeps most skills.
  const holders = library.flatMap(({ path, ownedByHost }) =>
    ownedByHost ? [] : (roots.find((root) => isInside(root.path, path)) ?? []),
  );
  const [, [fullest] = []] = commonest(holders, ({ path }) => path) ?? [];
  const given = search.skillsDirs?.length ? roots[0] : undefined;
  return fullest ?? given ?? { path: join(homedir(), ".agents", "skills"), host: "other" };
}

/** A name that every host takes, and that no skill, draft or folder has. */
export function freeName(wanted: string, root: Root, taken: string[]): string {
  const words = wanted.toLowerCase().match(/[a-z\d]+/g) ?? ["new", "skill"];
  const stem = words.join("-").slice(0, LONGEST_NAME).replace(/-$/, "");
  const names = new Set(taken.map((name) => name.toLowerCase()));
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (!names.has(name) && !existsSync(join(root.path, name))) return name;
  }
}

/** The skill that a text will be, once it is created under `root`. */
export function skillAt({ path, host }: Root, name: string, description: string, body: string): Skill {
  // Quoted, since YAML would read a name such as 2024 or null as something else.
  const head = `---\nname: ${/^[a-z]+-/.test(name) ? name : `"${name}"`}\ndescription: ${JSON.stringify(description)}\n---\n`;
  return {
    kind: "skill",
    name,
    description,
    path: join(path, name, "SKILL.md"),
    text: `${head}\n${body.trim()}\n`,
    bodyStart: head.length,
    frontmatter: { name, description },
    host,
  };
}
