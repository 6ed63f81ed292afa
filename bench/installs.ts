/**
 * Installs the package in every way that a user might, each in a new home and with CI unset, and checks that the command
 * works and that Ax's install script never ran. Needs a registry. `npx tsx bench/installs.ts [words in a way's name]`
 */
import { execSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const project = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "evolve-skill-installs-"));
const repo = join(scratch, "repo");
const tarball = join(scratch, "package.tgz");
const url = `git+file://${repo}`;
const clone = `git clone -q ${repo} clone && cd clone`;
const built = "node dist/cli.js --help";
const local = "node_modules/.bin/evolve-skill --help";

const npmWays = {
  "clone, npm ci": `${clone} && npm ci && npm run build && ${built}`,
  "clone, npm install": `${clone} && npm install && npm run build && ${built}`,
  "clone, global": `${clone} && npm install -g . && evolve-skill --help`,
  "tarball, local": `echo {} > package.json && npm install ${tarball} && ${local}`,
  "tarball, global": `npm install -g ${tarball} && evolve-skill --help`,
  "tarball, npx": `npx --yes file:${tarball} --help`,
  "git URL, local": `echo {} > package.json && npm install ${url} && ${local}`,
  "git URL, global": `npm install -g ${url} && evolve-skill --help`,
  "git URL, npx": `npx --yes ${url} --help`,
};
const ways = [
  ...["npm@10", "npm@11"].flatMap((tool) => Object.entries(npmWays).map(([name, line]) => ({ tool, name, line }))),
  ...["pnpm@9", "pnpm@10", "yarn@1"].flatMap((tool) => {
    const program = tool.split("@")[0];
    return [
      { tool, name: "clone", line: `${clone} && ${program} install && ${program} run build && ${built}` },
      { tool, name: "tarball, local", line: `echo {} > package.json && ${program} add ${tarball} && ${local}` },
      { tool, name: "git URL, local", line: `echo {} > package.json && ${program} add ${url} && ${local}` },
    ];
  }),
  // Shows that this benchmark can see the script run.
  { tool: "npm@10", name: "control, unprotected", line: `${clone} && rm .npmrc && npm ci && ${built}` },
].filter(({ tool, name }) => `${tool} ${name}`.includes(process.argv.slice(2).join(" ")));

const inherited = Object.entries(process.env).filter(([name]) => /^(PATH|NODE_EXTRA_CA_CERTS|\w+_PROXY)$/i.test(name));
const registry = execSync("npm config get registry", { encoding: "utf8" }).trim();

/** Every Node process loads this, so the script is noticed even when it writes into a folder that npm then deletes. */
const tripwire = join(scratch, "tripwire.cjs");
writeFileSync(
  tripwire,
  `if (/ax.scripts.postinstall/.test(process.argv[1])) require("fs").writeFileSync(process.env.TRIPPED, "");`,
);

function run(line: string, home: string, tool?: string) {
  mkdirSync(home, { recursive: true });
  const programs = [join(home, "prefix", "bin"), ...(tool ? [toolFolder(tool)] : []), process.env.PATH];
  return spawnSync("sh", ["-c", line], {
    cwd: home,
    encoding: "utf8",
    env: {
      ...Object.fromEntries(inherited),
      HOME: home,
      PATH: programs.join(":"),
      NODE_OPTIONS: `--require ${tripwire}`,
      TRIPPED: join(home, "tripped"),
      npm_config_registry: registry,
      npm_config_prefix: join(home, "prefix"),
      npm_config_cache: join(scratch, "cache"),
      npm_config_audit: "false",
    },
  });
}

function setUp(line: string, folder: string) {
  const { status, stderr } = run(line, folder);
  if (status !== 0) throw new Error(`${line}: ${stderr}`);
}

function toolFolder(tool: string) {
  const folder = join(scratch, tool);
  if (!existsSync(folder)) setUp(`npm install --ignore-scripts --prefix . ${tool}`, folder);
  return join(folder, "node_modules", ".bin");
}

try {
  for (const file of execSync("git ls-files -z", { cwd: project, encoding: "utf8" }).split("\0")) {
    if (file && existsSync(join(project, file))) cpSync(join(project, file), join(repo, file));
  }
  const commit =
    "git init -q && git add -A -f && git -c user.name=bench -c user.email=bench@example.com commit -qm all";
  setUp(`cd ${repo} && ${commit}`, join(scratch, "setup"));
  if (ways.some(({ name }) => name.startsWith("tarball"))) {
    setUp(`${clone} && npm run prepare && npm pack && mv *.tgz ${tarball}`, join(scratch, "setup"));
  }

  for (const { tool, name, line } of ways) {
    const home = join(scratch, "home");
    const { status, stdout, stderr } = run(line, home, tool);
    const works = status === 0 && stdout.includes("--eval-source");
    const wrote = readdirSync(home, { recursive: true }).some((path) => /\.claude.skills.ax/.test(String(path)));
    const scriptRan = wrote || existsSync(join(home, "tripped"));
    // pnpm and Yarn obey the clone's own ban on scripts, so from a git URL they are safe but never build.
    const mustWork = tool.startsWith("npm") || !name.startsWith("git URL");
    const asExpected = (works || !mustWork) && scriptRan === name.startsWith("control");
    console.log(
      `${asExpected ? "ok  " : "FAIL"} ${tool} ${name}: command works ${works}, Ax's script ran ${scriptRan}`,
    );
    if (!asExpected) {
      console.log(stderr.slice(-1500));
      process.exitCode = 1;
    }
    rmSync(home, { recursive: true, force: true });
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
