import { copyFileSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Fields, stringOf } from "../../core/json.ts";
import { firstBytes } from "./bytes.ts";

export interface Database {
  /** The rows of a query, one at a time. */
  rows(sql: string, ...values: (string | number)[]): Iterable<Fields>;
  /** Empty when there is no such table. */
  columns(table: string): Set<string>;
  close(): void;
}

const BUSY_WAIT_MS = 3000;
const WAL_VERSION = { offset: 18, value: 2 };

export const isDatabase = (path: string): boolean => firstBytes(path, 16).toString("latin1") === "SQLite format 3\0";

/** Even a read-only connection creates or updates the -wal and -shm files, unless it is opened in one of these ways. */
function untouchedLocation(path: string): { url: string; scratch?: string } {
  const { href } = pathToFileURL(path);
  if (firstBytes(path, 32)[WAL_VERSION.offset] !== WAL_VERSION.value) return { url: `${href}?mode=ro` };
  if (!existsSync(`${path}-wal`)) return { url: `${href}?immutable=1` };
  if (existsSync(`${path}-shm`)) return { url: `${href}?mode=ro&readonly_shm=1` };
  // A backup with a log but no index of it: SQLite has to build that index somewhere.
  const scratch = mkdtempSync(join(tmpdir(), "evolve-skill-database-"));
  for (const suffix of ["", "-wal"]) copyFileSync(path + suffix, join(scratch, `copy${suffix}`));
  return { url: pathToFileURL(join(scratch, "copy")).href, scratch };
}

/** Opens a database that its host may be writing, and changes nothing in its folder. */
export async function openDatabase(path: string): Promise<Database> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  const { url, scratch } = untouchedLocation(realpathSync(path));
  const database = new DatabaseSync(new URL(url), { readOnly: true, timeout: BUSY_WAIT_MS });
  const statements = new Map<string, ReturnType<typeof database.prepare>>();
  const rows: Database["rows"] = (sql, ...values) => {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement.iterate(...values);
  };
  return {
    rows,
    columns: (table) => new Set([...rows("SELECT name FROM pragma_table_info(?)", table)].map(({ name }) => `${name}`)),
    close() {
      database.close();
      if (scratch) rmSync(scratch, { recursive: true, force: true });
    },
  };
}

/** Selects text in full. Text is the quicker to fetch, but it would stop at a NUL, so such a value comes as bytes. */
export const wholeText = (column: string): string =>
  `CASE WHEN instr(${column}, char(0)) THEN CAST(${column} AS BLOB) ELSE ${column} END`;

/** Invalid bytes become U+FFFD. */
export const cellText = (value: unknown): string =>
  value instanceof Uint8Array ? Buffer.from(value.buffer, value.byteOffset, value.length).toString() : stringOf(value);
