import { execSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "./support/folders.ts";

const project = join(import.meta.dirname, "..");
const read = (path: string) => readFileSync(join(project, path), "utf8");
const manifest = JSON.parse(read("package.json"));

/** With a new home and without CI, under which Ax's script does nothing. */
function run(command: string, cwd: string) {
  const env = { PATH: process.env.PATH, HOME: tempFolder(), npm_config_offline: "true", npm_config_audit: "false" };
  return execSync(command, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** Installs Ax's real install script and skills, without its code, in a project that holds the given files. */
function writesSkills(files: Record<string, string>) {
  const { name, version, scripts } = JSON.parse(read("node_modules/@ax-llm/ax/package.json"));
  const source = tempFolder({ "package/package.json": JSON.stringify({ name, version, scripts }) });
  for (const part of ["scripts", "skills"]) {
    cpSync(join(project, "node_modules", name, part), join(source, "package", part), { recursive: true });
  }
  run("tar czf ax.tgz package", source);
  const clone = tempFolder({ "package.json": "{}", ...files });
  run(`npm install ${join(source, "ax.tgz")}`, clone);
  return existsSync(join(clone, ".claude"));
}

test("in a clone, .npmrc stops Ax's install script", () => {
  expect(writesSkills({})).toBe(true);
  expect(writesSkills({ ".npmrc": read(".npmrc") })).toBe(false);
});

test("a user's install brings SQLite and nothing else that has a script", () => {
  const packages: [string, { dev?: boolean; hasInstallScript?: boolean }][] = Object.entries(
    JSON.parse(read("package-lock.json")).packages,
  );
  const scripted = packages.filter(([path, entry]) => path && entry.hasInstallScript && !entry.dev);
  expect(scripted.map(([path]) => path)).toEqual(["node_modules/@photostructure/sqlite"]);
  expect({ ...manifest.dependencies, ...manifest.peerDependencies, ...manifest.optionalDependencies }).toEqual({
    "@photostructure/sqlite": expect.any(String),
  });
});

test("preparing a git or folder install turns scripts off itself", () => {
  const bin = tempFolder();
  writeFileSync(join(bin, "npm"), '#!/bin/sh\necho "$@" > asked; exit 1', { mode: 0o755 });
  const clone = tempFolder();
  expect(() => run(`PATH=${bin}:$PATH node ${join(project, "scripts/prepare.mjs")}`, clone)).toThrow();
  expect(readFileSync(join(clone, "asked"), "utf8")).toMatch(/^ci --ignore-scripts /);
});

test("the built command and library work with only SQLite beside them", () => {
  const installed = tempFolder({ "package.json": read("package.json"), "node_modules/.keep": "" });
  cpSync(join(project, "dist"), join(installed, "dist"), { recursive: true });
  symlinkSync(join(project, "node_modules/@photostructure"), join(installed, "node_modules/@photostructure"));
  expect(run("dist/cli.js --help", installed)).toContain("--eval-source");
  expect(run(`node -e "import('evolve-skill').then((api) => console.log(typeof api.evolve))"`, installed)).toBe(
    "function\n",
  );
  expect(statSync(join(installed, manifest.exports["."].types)).size).toBeGreaterThan(0);
});

test("the library's types need no other package", () => {
  const consumer = tempFolder({
    "node_modules/evolve-skill/package.json": read("package.json"),
    "main.mts": 'import { evolve } from "evolve-skill"; export const verdict: string = (await evolve({})).verdict;',
  });
  cpSync(join(project, "dist/types"), join(consumer, "node_modules/evolve-skill/dist/types"), { recursive: true });
  const tsc = join(project, "node_modules/typescript/bin/tsc");
  expect(run(`node "${tsc}" --noEmit --strict --module nodenext main.mts`, consumer)).toBe("");
});

test("the bundle ships the licences of what it holds", () => {
  expect(read("dist/THIRD-PARTY-LICENSES.txt")).toMatch(/^@ax-llm\/ax [^=]*Apache License/m);
});

test("the lock file names no registry", () => {
  expect(read("package-lock.json")).not.toContain('"resolved"');
});
