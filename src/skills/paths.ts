import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { withHome } from "../core/home.ts";

const MAX_SETTINGS_BYTES = 5_000_000;

export function isSkillFileName(name: string): boolean {
  return name.toLowerCase() === "skill.md";
}

/** An absolute path from one that a user typed, perhaps with `~`. */
export function expandPath(path: string, base = "."): string {
  return resolve(base, withHome(path));
}

/** The path without the user's home folder in it, as `expandPath` reads it back. */
export function withTilde(path: string): string {
  return isInside(homedir(), path) ? `~/${withSlashes(relative(homedir(), path))}` : path;
}

export function withSlashes(path: string): string {
  return path.split(sep).join("/");
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The folder itself, then each parent. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function gitRoot(folder: string): string | undefined {
  return ancestors(folder).find((parent) => existsSync(join(parent, ".git")));
}

/** The paths in a folder, sorted; none where it is missing or closed to us. */
export function pathsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** A host's own settings. They are not ours to complain about, so a missing or broken file gives nothing. */
export function readHostFile<T>(path: string, parse: (text: string) => T): T | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_SETTINGS_BYTES ? parse(readFileSync(path, "utf8")) : undefined;
  } catch {
    return undefined;
  }
}

/** The values at a path of keys in parsed settings. Lists are flattened, and `*` takes every entry. */
export function settingsAt(settings: unknown, ...keys: string[]): string[] {
  if (Array.isArray(settings)) return settings.flatMap((item) => settingsAt(item, ...keys));
  const [key, ...rest] = keys;
  if (key === undefined) return typeof settings === "string" && settings.trim() ? [settings.trim()] : [];
  if (typeof settings !== "object" || settings === null) return [];
  return settingsAt(key === "*" ? Object.values(settings) : (settings as Record<string, unknown>)[key], ...rest);
}
