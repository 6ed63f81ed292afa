import { appendFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { appendEveryday } from "../../src/memory/everyday/events.ts";
import { readEveryday } from "../../src/memory/everyday/read.ts";
import { dropIndex, tallyOf } from "../../src/memory/everyday/tally-index.ts";
import { PRESETS } from "../../src/memory/genome/genes.ts";
import { appendEvent, readJournal } from "../../src/memory/journal.ts";
import { stampAt } from "../../src/memory/journal-format.ts";
import { runCommand } from "../support/command.ts";
import { memory, outcome } from "./support.ts";

const DISMISSAL = { ...stampAt(0), type: "dismissal", skill: "digest", folder: "output/x" } as const;
/** Enough bytes for an index to be saved. */
const filler = (subject = "other") => Array(100).fill(outcome({ subject, note: "x".repeat(400) }));

const outcomes = fc.record({
  subject: fc.constantFrom("digest", "日报", 'a"b'),
  result: fc.constantFrom("success" as const, "failure" as const),
  approach: fc.constantFrom("entries", "__proto__", "digest", "抓取", undefined),
  note: fc.string({ unit: "grapheme" }),
  cause: fc.constantFrom("too slow" as const, undefined),
  genome: fc.constantFrom(PRESETS.fast, undefined),
});

it("gives the same tally from an index as from the whole journal, however that grew or was cut", async () => {
  const step = fc.record({
    added: fc.array(outcomes),
    padded: fc.boolean(),
    cut: fc.constantFrom(0, 0, 1, 30, 50_000),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 6 }), async (steps) => {
      const { workspace, journal, text } = memory();
      const tallies = () => Promise.all(["digest", "日报", 'a"b'].map((subject) => tallyOf(workspace, subject)));
      for (const { added, padded, cut } of steps) {
        appendEveryday(workspace, [outcome(), ...(padded ? filler() : []), ...added.map(outcome)]);
        await tallies();
        truncateSync(journal, Math.max(0, Buffer.byteLength(text()) - cut));
        await tallies();
      }
      const indexed = await tallies();
      await dropIndex(workspace);
      expect(indexed).toEqual(await tallies());
    }),
    { seed: 6, numRuns: 20 },
  );
});

it("reads only what is new once it has an index, and rebuilds one that is damaged", async () => {
  const { workspace, journal, text, advise, earlier } = memory();
  earlier(1, 2, { approach: "aaaa" });
  appendEveryday(workspace, filler());
  await advise();
  // The same length and the same end, so only a reader that starts again can see it.
  writeFileSync(journal, text().replaceAll("aaaa", "bbbb"));
  earlier(0, 2, { approach: "new" });
  expect((await advise()).avoid).toEqual(["new", "aaaa"]);
  const folder = join(workspace.cache, "everyday");
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), '{"offset":9,"tally":"{}"}');
  expect((await advise()).avoid).toEqual(["new", "bbbb"]);
  rmSync(journal);
  expect((await advise()).avoid).toEqual([]);
});

it("loses only the torn line, wherever it was torn, also when the next write is glued to it", async () => {
  const line = Buffer.from(JSON.stringify({ ...stampAt(0), type: "outcome", subject: "日报", result: "failure" }));
  for (let length = 1; length < line.length; length += 3) {
    const { workspace, journal, earlier } = memory();
    earlier(1, 1, {});
    appendFileSync(journal, line.subarray(0, length));
    earlier(1, 1, {});
    appendFileSync(journal, Buffer.concat([line.subarray(0, length), Buffer.from(`${JSON.stringify(DISMISSAL)}\n`)]));
    await appendEvent(workspace, DISMISSAL);
    expect(readEveryday(workspace).outcomes).toHaveLength(2);
    expect(await readJournal(workspace)).toEqual([DISMISSAL, DISMISSAL]);
  }
});

it("reads a journal that an editor saved with a byte order mark, CRLF and no last line end", async () => {
  const { workspace, journal, text, earlier, advise } = memory();
  earlier(1, 1, { approach: "scrape" });
  await appendEvent(workspace, DISMISSAL);
  earlier(1, 1, { approach: "scrape" });
  writeFileSync(journal, `\ufeff${text().trim().replaceAll("\n", "\r\n")}`);
  expect((await advise()).avoid).toEqual(["scrape"]);
  expect(await readJournal(workspace)).toEqual([DISMISSAL]);
});

it("finds every other event among any number of everyday ones", async () => {
  const { workspace } = memory();
  const others = [0, 1, 499, 500, 501, 3000].map((count) => ({ ...DISMISSAL, skill: `日报 ${count}`, count }));
  for (const { count, ...event } of others) {
    appendEveryday(workspace, Array(count).fill(outcome({ note: count === 1 ? '{"format":1}' : "抓取失败" })));
    await appendEvent(workspace, event);
  }
  expect((await readJournal(workspace)).map((event) => "skill" in event && event.skill)).toEqual(
    others.map(({ skill }) => skill),
  );
});

it("refuses a journal from a newer version", async () => {
  const { journal, earlier, advise } = memory();
  earlier(1, 1, {});
  appendFileSync(journal, '{"format":2,"subject":"digest"}\n');
  await expect(advise()).rejects.toThrow("newer evolve-skill");
});

it("loses nothing when many processes write at once, behind a torn line", async () => {
  const { root, workspace, journal } = memory();
  appendEveryday(workspace, filler("digest"));
  appendFileSync(journal, '{"format":1,"at":"20');
  const writers = Array.from({ length: 24 }, (_, index) =>
    runCommand(root, [
      "record",
      "digest",
      index % 3 ? "failure" : "correction",
      "--approach",
      `way ${index}`,
      "--note",
      "长".repeat(400),
    ]),
  );
  expect((await Promise.all(writers)).map(({ code }) => code)).toEqual(Array(24).fill(0));
  const { approaches, signals } = await tallyOf(workspace, "digest");
  expect([approaches.size, signals.size]).toEqual([16, 8]);
  expect(new Set(readEveryday(workspace).signals.map(({ text }) => text)).size).toBe(8);
});
