import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { hostHomes, type KnownHost } from "../skills/hosts.ts";
import { expandPath } from "../skills/paths.ts";
import type { Skipped } from "./conversation.ts";
import { whyUnreadable } from "./io/faults.ts";

interface Host {
  name: KnownHost;
  /** The name of its folder in a home. */
  folder: RegExp;
  usual: string;
  /** Entries that together mark its folder under any other name. */
  marks: string[][];
  /** Where conversations are, inside its folder. `*` is any one entry. */
  stores: string[];
}

const HERMES_STORES = ["state.db", "sessions", "cron/jobs.json", "cron/output"];
const HOSTS: Host[] = [
  {
    name: "hermes",
    folder: /^\.hermes$/,
    usual: ".hermes",
    marks: [
      ["state.db", "skills"],
      ["config.yaml", "sessions"],
    ],
    stores: [...HERMES_STORES, ...HERMES_STORES.map((store) => `profiles/*/${store}`)],
  },
  {
    name: "claude-code",
    folder: /^\.claude$/,
    usual: ".claude",
    marks: [["settings.json", "projects"]],
    stores: ["projects", "history.jsonl"],
  },
  {
    name: "codex",
    folder: /^\.codex$/,
    usual: ".codex",
    marks: [["config.toml", "sessions"]],
    stores: ["sessions", "archived_sessions", "history.jsonl"],
  },
  {
    name: "copilot",
    folder: /^\.copilot$/,
    usual: ".copilot",
    marks: [["session-state"]],
    stores: ["session-state/*.jsonl", "session-state/*/events.jsonl"],
  },
  {
    name: "openclaw",
    folder: /^\.(?:openclaw(?:-.+)?|qclaw|clawdbot|moltbot)$/,
    usual: ".openclaw",
    marks: [["openclaw.json", "agents"]],
    stores: ["agents/*/sessions", "agents/*/agent/openclaw-agent.sqlite"],
  },
];

const TRANSCRIPT =
  /\.(?:jsonl(?:\.(?:reset|deleted)\..+|\.zst)?|ndjson|json|db|sqlite3?)$|^\d{4}-\d\d-\d\d_[\d-]+\.md$/i;
/** Indexes and side files that hosts keep among their transcripts. */
const SIDE_FILE = /^(?:\._.*|sessions(?:-index)?\.json)$|\.(?:meta\.json|trajectory[.-].*|checkpoint\..+\.jsonl)$/;
const NOT_ENTERED = /^(?:\..*|node_modules|tool-results)$/;
/** In a home, only exports near the top are looked for outside the hosts' folders. */
const HOME_DEPTH = 2;

export interface Stores {
  files: string[];
  searched: string[];
  skipped: Skipped[];
}

class Search {
  readonly files: string[] = [];
  readonly skipped: Skipped[] = [];
  private readonly visited = new Set<string>();

  /** A file, a host's folder, a home, or any folder of transcripts. */
  any(path: string): void {
    if (!this.isFolder(path)) {
      this.files.push(path);
      return;
    }
    const host = HOSTS.find(
      ({ folder, marks }) =>
        folder.test(basename(path)) || marks.some((names) => names.every((name) => existsSync(join(path, name)))),
    );
    if (host) {
      this.host(host, path);
      return;
    }
    const folders = this.hostFolders(path);
    const before = this.files.length;
    for (const [each, folder] of folders) this.host(each, folder);
    if (this.files.length > before) this.exportsIn(path, HOME_DEPTH);
    else this.walk(path, (folder) => this.any(folder));
  }

  hostFolders(home: string): [Host, string][] {
    return this.entries(home).flatMap(({ name }) =>
      HOSTS.filter(({ folder }) => folder.test(name)).map((host): [Host, string] => [host, join(home, name)]),
    );
  }

  host({ stores }: Host, folder: string): void {
    for (const store of stores) this.match(folder, store.split("/"));
  }

  private match(path: string, [step, ...rest]: string[]): void {
    if (step === undefined) this.everything(path);
    else if (step.startsWith("*")) {
      const matches = this.entries(path).filter(({ name }) => name.endsWith(step.slice(1)));
      for (const { name } of matches) this.match(join(path, name), rest);
    } else if (this.isPresent(join(path, step))) this.match(join(path, step), rest);
  }

  private everything(path: string): void {
    if (this.isFolder(path)) this.walk(path, (folder) => this.everything(folder));
    else this.files.push(path);
  }

  private exportsIn(folder: string, depth: number): void {
    this.walk(folder, (inner) => depth > 1 && this.exportsIn(inner, depth - 1), /\.jsonl$/);
  }

  private walk(folder: string, enter: (folder: string) => void, wanted: RegExp = TRANSCRIPT): void {
    // Links can lead in a circle.
    if (this.visited.size === this.visited.add(realpathSync(folder)).size) return;
    for (const entry of this.entries(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() || (entry.isSymbolicLink() && this.isFolder(path))) {
        if (!NOT_ENTERED.test(entry.name)) enter(path);
      } else if (wanted.test(entry.name) && !SIDE_FILE.test(entry.name)) this.files.push(path);
    }
  }

  private entries(folder: string): Dirent[] {
    return this.attempt(folder, () => readdirSync(folder, { withFileTypes: true })) ?? [];
  }

  /** True for a dangling link too, so that it is reported. */
  isPresent(path: string): boolean {
    return this.attempt(dirname(path), () => lstatSync(path)) !== undefined;
  }

  private isFolder(path: string): boolean {
    return existsSync(path) && statSync(path).isDirectory();
  }

  private attempt<T>(folder: string, look: () => T): T | undefined {
    try {
      return look();
    } catch (error) {
      const absent = ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
      const reported = this.skipped.some(({ path }) => path === folder);
      if (!absent && !reported) this.skipped.push({ path: folder, reason: whyUnreadable(error) });
      return undefined;
    }
  }
}

/** Each host's folder, and the others of its kind in the home. A variable that moves it leaves the usual one out. */
function defaultFolders(search: Search): [Host, string][] {
  const present = search.hostFolders(homedir());
  const homes = hostHomes();
  return HOSTS.flatMap((host) => {
    const usual = join(homedir(), host.usual);
    const others = present.filter(([each, folder]) => each === host && folder !== usual).map(([, folder]) => folder);
    // On Windows, Hermes may have its folder in the home as well as in the local application data.
    const earlier = host.name === "hermes" && !process.env.HERMES_HOME ? [usual] : [];
    return [...new Set([homes[host.name], ...earlier, ...others])].map((folder): [Host, string] => [host, folder]);
  });
}

/** The files that may hold conversations: under `paths`, or else in every host's own stores. */
export function findStores(paths: string[]): Stores {
  const search = new Search();
  const folders = paths.length > 0 ? [] : defaultFolders(search);
  for (const [host, folder] of folders) search.host(host, folder);
  const given = paths.map((path) => expandPath(path));
  for (const path of given) {
    if (!search.isPresent(path)) {
      throw new UsageError(`There is no file or folder at ${path}.`, {
        hint: "Give --sessions a transcript, a database, or a folder that holds them.",
      });
    }
    search.any(path);
  }
  const searched = [...folders.map(([, folder]) => folder), ...given];
  return { files: [...new Set(search.files)].sort(), searched, skipped: search.skipped };
}
