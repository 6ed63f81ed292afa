import { readdirSync } from "node:fs";

/** What the cache folder holds, besides its empty lock files. */
export const keptIn = (cache: string) => readdirSync(cache).filter((name) => name !== "locks");
