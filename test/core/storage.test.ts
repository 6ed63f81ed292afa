import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { filesIn } from "../support/project.ts";

it("leaves a file as it was when only part of its new text fits", () => {
  const folder = tempFolder({ "kept.txt": "old" });
  const save = `import("${resolve("src/core/storage.ts")}").then((m) => m.saveFile("${folder}/kept.txt", "x".repeat(9e6)))`;
  // A limit on file size gives the same short write as a full disk.
  const { stderr } = spawnSync("sh", [
    "-c",
    'ulimit -f 4096; exec "$@"',
    "sh",
    process.execPath,
    "--import",
    "tsx",
    "-e",
    save,
  ]);
  expect(String(stderr)).toContain("EFBIG");
  expect(filesIn(folder)).toEqual({ "kept.txt": "old" });
});
