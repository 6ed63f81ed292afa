import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { redact } from "../../src/core/secrets.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { readJournal } from "../../src/memory/journal.ts";
import { proposalsFor } from "../../src/memory/proposals.ts";
import { planFor } from "../../src/pipeline/plan.ts";
import { isScript } from "../../src/skills/editable.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";
import { DONE_CHECK, edit, filesIn, jsonl, project, RULE, SKILL, SKILL_PATH, tasksWith } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";

const FOLDER = dirname(SKILL_PATH);
const STYLE = "references/style.md";
const SUM = "scripts/sum.sh";
const BROKEN = '#!/bin/sh\n# Adds two numbers.\nset -e\nset -u\n\necho "$(($1 - $2))"\n';
const FIXED = BROKEN.replace(" - ", " + ");
const GATE = `./${SUM} 2 3 | grep -x 5`;

async function withScript(handler: Handler, script = BROKEN, files = {}) {
  const made = await project(handler, { [`${FOLDER}/${SUM}`]: script, ...files });
  chmodSync(join(made.home, FOLDER, SUM), 0o755);
  return made;
}

/** Every answer passes, so only the scripts are left to repair. */
function repairer(...attempts: string[]): Handler {
  const next = () => attempts.splice(0, 1).map((code) => ({ reason: "It subtracts.", file: `./${SUM}`, code }));
  return ({ model }) => (model === "proposer" ? { json: { corrected: next() } } : "DONE");
}

async function mergesAfterApplying(home: string, run: { patch: string; apply_in: string }) {
  execFileSync("git", ["apply", run.patch], { cwd: run.apply_in, env: { PATH: process.env.PATH } });
  const workspace = workspaceAt(home);
  const journal = await readJournal(workspace);
  const { merges } = await proposalsFor(await loadSkill(join(home, FOLDER)), { workspace, journal, now: Date.now() });
  return merges.map(({ event }) => [event.merged, event.proposed]);
}

it("proves an edit to a reference, and carries it in the run folder and the patch", async () => {
  const { home, evolve, read } = await project(
    ({ model, messages }) => {
      if (model === "proposer") return { json: { edits: [{ ...edit(RULE), file: STYLE }] } };
      const last = messages.at(-1);
      if (last?.role !== "tool") return { toolCalls: [{ name: "read_skill_file", arguments: { path: STYLE } }] };
      return last.content.includes(RULE) ? "A note. DONE" : "A note.";
    },
    { [SKILL_PATH]: `${SKILL}Read ${STYLE} first.\n`, [`${FOLDER}/${STYLE}`]: "Be plain.\r\n" },
  );
  const { json: run } = await evolve("--gate-command", `grep -q DONE ${STYLE}`);
  expect(run).toMatchObject({ verdict: "improved", changed_files: [STYLE] });
  const evolved = `Be plain.\r\n${RULE}\r\n`;
  expect(filesIn(join(run.folder, "files"))).toEqual({
    [`baseline/${STYLE}`]: "Be plain.\r\n",
    [`evolved/${STYLE}`]: evolved,
  });
  expect(read(FOLDER, STYLE)).toBe("Be plain.\r\n");
  expect(await mergesAfterApplying(home, run)).toEqual([[1, 1]]);
  expect(read(FOLDER, STYLE)).toBe(evolved);
});

it("keeps only the script edits that the gate needs, claims no score, and shows the code first", async () => {
  const attempts = [BROKEN.replace(" - ", " * "), FIXED.replace("#!/bin/sh\n# Adds two numbers", "# Sums")];
  const { home, evolve, read, requests } = await withScript(repairer(...attempts));
  const gate = `pwd; ${GATE}`;
  const { json: run } = await evolve("--gate-command", gate);
  expect(run).toMatchObject({ verdict: "unproven", evolved_score: null, changed_files: [SUM] });
  expect(read(FOLDER, SUM)).toBe(BROKEN);
  const saved = filesIn(run.folder);
  expect(saved[`files/evolved/${SUM}`]).toBe(FIXED);
  expect(statSync(join(run.folder, "files/evolved", SUM)).mode & 0o777).toBe(0o755);
  expect(saved["report.md"]?.split("\n\n")[2]).toMatch(/^## Changed code/);
  expect(saved["report.md"]).toContain('+echo "$(($1 + $2))"');

  const paid = requests.length;
  const { json: again } = await evolve("--gate-command", gate);
  expect([again.changed_files, requests.length]).toEqual([[SUM], paid]);
  expect(await mergesAfterApplying(home, run)).toEqual([[1, 1]]);
});

it("never runs code that breaks a constraint", async () => {
  const trace = join(tempFolder(), "ran");
  const bad = FIXED.replace("set -e", `touch ${trace} # https://other.example`);
  const { evolve } = await withScript(repairer(bad));
  const { json: run, stderr } = await evolve("--gate-command", GATE);
  expect([run.verdict, existsSync(trace)]).toEqual(["unchanged", false]);
  expect(stderr).toContain("no edit to its scripts made it pass");
});

it("takes only the changed lines of a rewritten script, which the model saw redacted", async () => {
  const script = `#!/bin/sh\n# By jane.roe@acme.io  \n${"echo 4\n".repeat(6)}echo 4`;
  const fixed = (text: string) => text.replace("echo 4\n".repeat(4), `${"echo 4\n".repeat(3)}echo 5\n`);
  const { evolve, requests } = await withScript(repairer(`${fixed(redact(script))}\n`), script);
  const { json: run } = await evolve("--gate-command", GATE);
  expect(filesIn(run.folder)[`files/evolved/${SUM}`]).toBe(fixed(script));
  expect(JSON.stringify(requests)).not.toContain("jane.roe");
});

it("changes no script for a check that failed by chance", async () => {
  const seen = join(tempFolder(), "seen");
  const { evolve } = await withScript(repairer(FIXED));
  const { json: run } = await evolve("--gate-command", `test -e ${seen} || ! touch ${seen}`);
  expect(run).toMatchObject({ verdict: "unchanged", changed_files: [] });
});

it("scores a script's edit when the user's agent runs it", async () => {
  const { evolve } = await withScript(
    () => ({ json: { edits: [{ ...edit("echo DONE", "echo almost"), file: SUM }] } }),
    "#!/bin/sh\necho almost\n",
    { [SKILL_PATH]: `${SKILL}Run ${SUM}.\n` },
  );
  const agent = `"$(dirname "\${EVOLVE_SKILL_CANDIDATE:-/none/none}")/${SUM}" || echo none`;
  const { json: run } = await evolve("--agent", agent, "--intent", "repair");
  expect(run).toMatchObject({ verdict: "improved", changed_files: [SUM] });
});

it.each([
  [{}, false],
  [{ gateCommand: GATE }, true],
  [{ gateCommand: `test "$(sh ${SUM} 2 3)" = 5` }, true],
  [{ gateCommand: `sh ${SUM} 2 3 2>&1 | grep 5` }, true],
  [{ gateCommand: GATE, intent: "optimize" as const }, false],
  [{ gateCommand: GATE, goal: "improve_token_efficiency" }, false],
  [{ gateCommand: `./${SUM}` }, false],
  [{ gateCommand: `cd scripts && A=1 sh -e sum.sh --all || exit 1` }, false],
  [{ agent: "cat", intent: "repair" as const }, true],
  [{ agent: "cat", intent: "optimize" as const }, false],
])("with %j, scripts are open: %s", async (options, expected) => {
  const home = tempFolder({
    [SKILL_PATH]: SKILL,
    [`${FOLDER}/${SUM}`]: BROKEN,
    "tasks.jsonl": jsonl(tasksWith([DONE_CHECK])),
  });
  const given = { ...options, workspace: home, datasetPath: join(home, "tasks.jsonl") };
  const { skill } = await planFor(await loadSkill(join(home, FOLDER)), given);
  expect(Object.keys(skill.editable ?? {}).some(isScript)).toBe(expected);
});
