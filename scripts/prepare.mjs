// npm runs this when it installs the package from a git URL or a folder, neither of which holds dist/.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, unlinkSync } from "node:fs";
import { join } from "node:path";

/**
 * Under `npm install -g <git URL>`, npm prepares its temporary clone with a second global install, which links the
 * package's place to that clone. It would then unpack through the link and delete the clone, leaving no command.
 * That second install also drops separately unpacked dependencies, hence `bundleDependencies` in package.json.
 */
function undoLinkToTemporaryClone({ _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix }) {
  if (!preparingClone || !prefix) return;
  const place = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "evolve-skill");
  if (!existsSync(place) || !lstatSync(place).isSymbolicLink() || realpathSync(place) !== realpathSync(".")) return;
  unlinkSync(place);
  mkdirSync(place);
}

// A global install skips devDependencies, and ignores .npmrc, so scripts are turned off here as well.
if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --ignore-scripts --include=dev --global=false --location=project --prefix=. --no-audit --no-fund", {
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
rmSync("dist", { recursive: true, force: true });
await import("./build.mjs");
undoLinkToTemporaryClone(process.env);
