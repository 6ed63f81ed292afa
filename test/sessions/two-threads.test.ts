import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { writeTranscripts } from "../../bench/transcripts.ts";
import { bundleScan } from "../support/bundle-scan.ts";
import { tempFolder } from "../support/folders.ts";

const MAIN = `
  import { writeFileSync } from "node:fs";
  import { scanSessions } from ${JSON.stringify(resolve("src/sessions/scan.ts"))};
  process.on("worker", (worker) => worker.on("exit", (code) => console.log("helper ended with", code)));
  writeFileSync("scan.json", JSON.stringify(await scanSessions({ paths: [".claude"] })));`;

it.runIf(availableParallelism() > 1)(
  "gives the same scan with a second thread as when that cannot start",
  () => {
    const cwd = tempFolder({ "package.json": '{"type": "module"}' });
    writeFileSync(join(cwd, "main.ts"), MAIN);
    bundleScan(cwd);
    const written = writeTranscripts(cwd, { megabytes: 70, skills: ["a"], days: 9 });
    const scan = () => {
      const said = execFileSync(process.execPath, ["main.js"], { cwd, encoding: "utf8" });
      return { said, found: readFileSync(join(cwd, "scan.json"), "utf8") };
    };

    const shared = scan();
    rmSync(join(cwd, "summary-worker.js"));
    const alone = scan();
    expect(shared.said).toBe("helper ended with 0\n");
    expect(JSON.parse(shared.found).conversations).toHaveLength(written.conversations);
    expect(alone.found === shared.found).toBe(true);
  },
  60_000,
);
