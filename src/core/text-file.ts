import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { messageOf, UsageError } from "./errors.ts";

const READ_FAILURES: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Reads a file that a user saved: UTF-8, or UTF-16 with its byte order mark. Other encodings are never guessed. */
export async function readTextFile(path: string, { maxBytes }: { maxBytes: number }): Promise<string> {
  const bytes = await readStart(path, maxBytes + 1);
  if (bytes.length > maxBytes) {
    throw new UsageError(`${path} is larger than the limit of ${maxBytes.toLocaleString("en")} bytes`, {
      hint: "Check that this is the right file, or pass a smaller part of it.",
    });
  }
  const text = decode(bytes);
  if (text !== undefined && !text.includes("\0")) return text;
  const cause =
    text === undefined
      ? "it is binary, or in an encoding such as GBK, Big5 or Windows-1252"
      : "it holds NUL characters";
  throw new UsageError(`${path} is not UTF-8 text: ${cause}`, {
    hint: 'Save it again as UTF-8. In a spreadsheet, choose "CSV UTF-8".',
  });
}

/** Data copied from a chat comes inside a code fence. Its lines are left blank, which keeps the line numbers. */
export function unfenced(text: string): string {
  const bare = text.replace(/^(\s*)```\w*/, "$1");
  return bare === text ? text : bare.trimEnd().replace(/```$/, "");
}

/** A stream, since a pipe or a device has no size to check beforehand. */
async function readStart(path: string, length: number): Promise<Buffer> {
  try {
    return await buffer(createReadStream(path, { end: length - 1 }));
  } catch (error) {
    const cause = READ_FAILURES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UsageError(`Cannot read ${path}: ${cause}`, { hint: "Check the path.", cause: error });
  }
}

function decode(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
