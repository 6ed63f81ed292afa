// npm runs this when it installs the package from a git URL or a folder, neither of which holds dist/.
import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

// A global install skips devDependencies, and ignores .npmrc, so scripts are turned off here as well.
if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --ignore-scripts --include=dev --global=false --location=project --prefix=. --no-audit --no-fund", {
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
rmSync("dist", { recursive: true, force: true });
await import("./build.mjs");
