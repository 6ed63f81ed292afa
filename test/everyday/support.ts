import { readFileSync } from "node:fs";
import { workspaceAt } from "../../src/core/workspace.ts";
import { appendEveryday, type Outcome } from "../../src/memory/everyday/events.ts";
import { journalPath } from "../../src/memory/journal-file.ts";
import { type AdviseOptions, advise } from "../../src/pipeline/everyday/advise.ts";
import { type Recorded, type RecordOptions, record } from "../../src/pipeline/everyday/record.ts";
import { startCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { DAY } from "../support/usage.ts";

export const outcome = (given: Partial<Outcome> = {}): Outcome => ({
  type: "outcome",
  at: Date.now(),
  subject: "digest",
  result: "failure",
  ...given,
});

/** A workspace, with short ways to record for one name and to read its advice. */
export function memory(root = tempFolder()) {
  const workspace = workspaceAt(root);
  const journal = journalPath(workspace);
  return {
    root,
    workspace,
    journal,
    text: () => readFileSync(journal, "utf8"),
    record: (result: Recorded["result"], options: RecordOptions = {}) =>
      record("digest", result, { workspace: root, ...options }),
    advise: (options: AdviseOptions = {}) => advise("digest", { workspace: root, ...options }),
    earlier(days: number, times: number, given: Partial<Outcome>) {
      appendEveryday(workspace, Array(times).fill(outcome({ at: Date.now() - days * DAY, ...given })));
    },
  };
}

export function runHook(home: string, payload: unknown, ...flags: string[]) {
  const { child, finished } = startCommand(home, ["hook", ...flags]);
  child.stdin.on("error", () => {}).end(typeof payload === "string" ? payload : JSON.stringify(payload));
  return finished;
}
