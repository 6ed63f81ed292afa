import { join } from "node:path";
import { expect, test } from "vitest";
import { readTextFile } from "../../src/core/text-file.ts";
import { tempFolder } from "../support/folders.ts";

const TEXT = "問題,答案 \uFFFD 😀\r\n";
const read = (content, maxBytes = 1000) => readTextFile(join(tempFolder({ file: content }), "file"), { maxBytes });

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a BOM", Buffer.from(`\uFEFF${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
])("reads %s", async (_, bytes) => {
  expect(await read(bytes)).toBe(TEXT);
});

test.each([
  ["GBK", Buffer.from("cecacce22cb4f0b0b8", "hex")],
  ["UTF-16 with no BOM", Buffer.from("a,b", "utf16le")],
])("refuses %s and says how to save it", async (_, bytes) => {
  await expect(read(bytes)).rejects.toMatchObject({ name: "UsageError", hint: expect.stringContaining("UTF-8") });
});

test("reads up to the limit and no further", async () => {
  expect(await read("12345", 5)).toBe("12345");
  await expect(read("123456", 5)).rejects.toThrow("limit of 5 bytes");
});

test("names a missing file and a folder", async () => {
  const folder = tempFolder();
  await expect(readTextFile(join(folder, "none"), { maxBytes: 9 })).rejects.toThrow("no such file");
  await expect(readTextFile(folder, { maxBytes: 9 })).rejects.toThrow("is a folder");
});
