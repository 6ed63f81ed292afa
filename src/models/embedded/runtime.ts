import { join } from "node:path";
import { messageOf, ProviderError } from "../../core/errors.ts";
import { runProcess } from "../../core/process.ts";
import { saveJson } from "../../core/storage.ts";
import { buildOnce, cachePath, type Watch } from "./cache.ts";

const VERSION = "3.22.3";
const INSTALL_SECONDS = 1800;

/** The prebuilt llama.cpp for each system. The CUDA and Vulkan builds, hundreds of megabytes, are left out. */
const BINARIES: Record<string, string> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "darwin-x64": "mac-x64",
  "darwin-arm64": "mac-arm64-metal",
  "win32-x64": "win-x64",
  "win32-arm64": "win-arm64",
};

/** The npm settings that say how to reach the registry. A parent `npm run` or `npx` sets others that redirect an install. */
const REGISTRY_SETTING = /^npm_config_(registry|userconfig|cache|cafile|strict.ssl|\w*proxy|\/\/.*)$/i;

export const USE_A_SERVER = "You can also run a model with Ollama or llama-server, and pass --base-url.";

/** The path of node-llama-cpp's entry module, which the first use installs into the cache folder. */
export async function fetchRuntime(watch: Watch): Promise<string> {
  const system = `${process.platform}-${process.arch}`;
  const binary = BINARIES[system];
  if (!binary) throw new ProviderError(`The local model does not run on ${system}.`, { hint: USE_A_SERVER });
  const folder = cachePath(`node-llama-cpp-${VERSION}-${binary}`);
  try {
    await buildOnce(folder, watch, (draft) => install(draft, binary, watch));
  } catch (cause) {
    watch.signal?.throwIfAborted();
    throw new ProviderError(`Could not install the local model's runtime: ${messageOf(cause)}`, {
      hint: `Check that npm is on the PATH and reaches its registry, then run again. ${USE_A_SERVER}`,
      cause,
    });
  }
  return join(folder, "node_modules", "node-llama-cpp", "dist", "index.js");
}

async function install(folder: string, binary: string, { emit, signal }: Watch): Promise<void> {
  emit({ type: "stage", stage: "prepare", detail: `installing node-llama-cpp ${VERSION}` });
  const dependencies = { "node-llama-cpp": VERSION, [`@node-llama-cpp/${binary}`]: VERSION };
  await saveJson(join(folder, "package.json"), { private: true, dependencies });
  const env = Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name) || REGISTRY_SETTING.test(name));
  const flags = ["--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  const { failure, stderr } = await runProcess(["npm", "install", "--prefix", folder, ...flags], {
    cwd: folder,
    env: Object.fromEntries(env),
    timeoutSeconds: INSTALL_SECONDS,
    signal,
  });
  if (failure) throw new Error(`npm ${failure.message}\n${stderr}`.trim());
}
