/**
 * Installs the package in every way that a user might, each in a new home and with CI unset. Each must then evolve a
 * skill against a scripted server, having written nothing outside the package and fetched no model runtime.
 * Needs a registry, and uses the Node on the PATH. `npx tsx bench/installs.ts [words in a way's name]`
 */
import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { startProvider } from "../test/support/provider.ts";
import { worldHandler } from "./sim/roles.ts";
import { World } from "./sim/world.ts";

const project = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "evolve-skill-installs-"));
const repo = join(scratch, "repo");
const tarball = join(scratch, "package.tgz");
const url = `git+file://${repo}`;
const clone = `git clone -q ${repo} clone && cd clone`;
const built = "node dist/cli.js $JOB";
const local = "node_modules/.bin/evolve-skill $JOB";

const npmWays = {
  "clone, npm ci": `${clone} && npm ci && npm run build && ${built}`,
  "clone, npm install": `${clone} && npm install && npm run build && ${built}`,
  "clone, global": `${clone} && npm install -g . && evolve-skill $JOB`,
  "tarball, local": `echo {} > package.json && npm install ${tarball} && ${local}`,
  "tarball, global": `npm install -g ${tarball} && evolve-skill $JOB`,
  "tarball, npx": `npx --yes file:${tarball} $JOB`,
  "git URL, local": `echo {} > package.json && npm install ${url} && ${local}`,
  "git URL, global": `npm install -g ${url} && evolve-skill $JOB`,
  "git URL, npx": `npx --yes ${url} $JOB`,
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

const world = new World({ fixRate: 1 });
const provider = await startProvider(worldHandler(world));
const [skill, workspace] = [join(scratch, "SKILL.md"), join(scratch, "workspace")];
writeFileSync(skill, world.skill());
const job = `--skill ${skill} --workspace ${workspace} --base-url ${provider.url} --model scripted --json`;

/** What the package manager itself makes of an install. Anything else in the home folder is ours, and a fault. */
const INSTALLED =
  /^(?:clone|node_modules|prefix|package(?:-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|\.yarnrc|\.(?:npm|yarn|pnpm-state)|\.(?:cache|local|config)(?:$|\/(?:yarn|pnpm|node|(?:share|state)(?:$|\/pnpm))))/;

function run(line: string, home: string, tool?: string) {
  mkdirSync(home, { recursive: true });
  const programs = [
    join(home, "prefix", "bin"),
    ...(tool ? [join(scratch, tool, "node_modules", ".bin")] : []),
    process.env.PATH,
  ];
  return execa("sh", ["-c", line], {
    cwd: home,
    reject: false,
    extendEnv: false,
    env: {
      ...Object.fromEntries(inherited),
      HOME: home,
      JOB: job,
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

async function setUp(line: string, folder: string) {
  const { exitCode, stderr } = await run(line, folder);
  if (exitCode !== 0) throw new Error(`${line}: ${stderr}`);
}

try {
  console.log(`Node ${process.version} on ${process.platform}`);
  for (const file of execSync("git ls-files -z", { cwd: project, encoding: "utf8" }).split("\0")) {
    if (file && existsSync(join(project, file))) cpSync(join(project, file), join(repo, file));
  }
  const commit =
    "git init -q && git add -A -f && git -c user.name=bench -c user.email=bench@example.com commit -qm all";
  await setUp(`cd ${repo} && ${commit}`, join(scratch, "setup"));
  if (ways.some(({ name }) => name.startsWith("tarball"))) {
    await setUp(`${clone} && npm run prepare && npm pack && mv *.tgz ${tarball}`, join(scratch, "setup"));
  }

  for (const { tool, name, line } of ways) {
    const home = join(scratch, "home");
    if (!existsSync(join(scratch, tool)))
      await setUp(`npm install --ignore-scripts --prefix . ${tool}`, join(scratch, tool));
    const { exitCode, stdout, stderr } = await run(line, home, tool);
    const works = exitCode === 0 && stdout.includes('"verdict": "improved"');
    const paths = readdirSync(home, { recursive: true }).map(String);
    const scriptRan = paths.some((path) => /\.claude.skills.ax|^tripped$/.test(path));
    const stray = paths.filter(
      (path) => path !== "tripped" && (!INSTALLED.test(path) || path.includes("node-llama-cpp")),
    );
    // pnpm and Yarn obey the clone's own ban on scripts, so from a git URL they are safe but never build.
    const mustWork = tool.startsWith("npm") || !name.startsWith("git URL");
    const asExpected = (works || !mustWork) && stray.length === 0 && scriptRan === name.startsWith("control");
    console.log(
      `${asExpected ? "ok  " : "FAIL"} ${tool} ${name}: command works ${works}, Ax's script ran ${scriptRan}, stray files ${stray.length}`,
    );
    if (!asExpected) {
      console.log(stray.slice(0, 5), stderr.slice(-1500));
      process.exitCode = 1;
    }
    for (const folder of [home, workspace]) rmSync(folder, { recursive: true, force: true });
  }
} finally {
  await provider.close();
  rmSync(scratch, { recursive: true, force: true });
}
