import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { tempFolder } from "./folders.ts";

const SAMPLES = fileURLToPath(new URL("../fixtures/home", import.meta.url));
const DATABASES = {
  ".hermes/state.sql": ".hermes/state.db",
  ".openclaw/agents/main/agent/openclaw-agent.sql": ".openclaw/agents/main/agent/openclaw-agent.sqlite",
};

/** Builds a database at `path` from a file of SQL. */
export function buildDatabase(path: string, sqlFile: string) {
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA synchronous = OFF; ${readFileSync(sqlFile, "utf8")}`);
  database.close();
}

/** A home folder with every host's sample stores and two skills, removed when the test ends. */
export function sampleHome() {
  const home = tempFolder();
  cpSync(SAMPLES, home, { recursive: true });
  for (const [sql, database] of Object.entries(DATABASES)) {
    buildDatabase(join(home, database), join(home, sql));
    rmSync(join(home, sql));
  }
  return home;
}
