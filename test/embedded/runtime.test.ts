import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { fetchRuntime } from "../../src/models/embedded/runtime.ts";
import { tempFolder } from "../support/folders.ts";
import { keptIn } from "./cache.ts";

const quiet = { emit: () => {} };

afterEach(() => vi.unstubAllEnvs());

/** An empty cache, and a PATH whose npm runs this JavaScript. */
function withNpm(script?: string) {
  const home = tempFolder();
  if (script) writeFileSync(join(home, "npm"), `#!${process.execPath}\n${script}`, { mode: 0o755 });
  vi.stubEnv("PATH", home);
  vi.stubEnv("XDG_CACHE_HOME", home);
  return join(home, "evolve-skill");
}

describe.skipIf(process.platform === "win32")("the runtime", () => {
  test("is installed once, pinned, without scripts, GPU builds or a parent npm's settings", async () => {
    withNpm(`require("fs").writeFileSync("call.json", JSON.stringify({ args: process.argv, env: process.env }));`);
    vi.stubEnv("npm_config_global", "true");
    vi.stubEnv("NPM_CONFIG_INCLUDE", "optional");
    vi.stubEnv("npm_config_registry", "http://127.0.0.1:1/mirror");
    const entry = await fetchRuntime(quiet);
    const read = (name: string) => JSON.parse(readFileSync(resolve(entry, "../../../..", name), "utf8"));
    const { args, env } = read("call.json");
    expect(args).toEqual(expect.arrayContaining(["install", "--ignore-scripts", "--omit=optional"]));
    expect(env.npm_config_registry).toBe("http://127.0.0.1:1/mirror");
    expect([env.npm_config_global, env.NPM_CONFIG_INCLUDE]).toEqual([undefined, undefined]);
    const exact = expect.stringMatching(/^\d+\.\d+\.\d+$/);
    expect(Object.values(read("package.json").dependencies)).toEqual([exact, exact]);

    vi.stubEnv("PATH", "");
    expect(await fetchRuntime(quiet)).toBe(entry);
  });

  test.each([
    [`console.error("npm error network timeout"); process.exit(1);`, /network timeout/],
    [undefined, /npm was not found/],
  ])("says why an install failed, and keeps none of it", async (script, cause) => {
    const cache = withNpm(script);
    await expect(fetchRuntime(quiet)).rejects.toThrow(cause);
    expect(keptIn(cache)).toEqual([]);
  });
});
