import { basename, dirname } from "node:path";
import { type Fields, stringOf } from "../../core/json.ts";
import type { Format, Reading } from "../format.ts";
import { Pieces, readChunks } from "../io/bytes.ts";
import { Unusable } from "../io/faults.ts";
import { objectsOf } from "../json.ts";
import { failureFrom } from "../outcomes.ts";
import { after, afterLast, before } from "../text.ts";
import { Transcript } from "../transcript.ts";
import { readUserText } from "./hermes-text.ts";

const RUN_ID = /^cron_(.+)_(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)$/;
const OUTPUT_LIMIT_MB = 32;

export const jobOfRun = (id: string): string | undefined => RUN_ID.exec(id)?.[1];

/** The time in a run's id. It is the host's wall clock, so it compares only with other such times. */
export const clockOfRun = (id: string): number => Date.parse(id.replace(RUN_ID, "$2-$3-$4T$5:$6:$7Z"));

/** The id that a session started at this wall-clock time would have. */
function runId(job: string, time: string): string {
  const digits = time.replace(/\D/g, "");
  return `cron_${job}_${digits.slice(0, 8)}_${digits.slice(8, 14)}`;
}

export const isCronOutput = (start: Buffer): boolean => start.toString().trimStart().startsWith("# Cron Job:");

function readOutputText(path: string): string {
  const pieces = new Pieces(OUTPUT_LIMIT_MB * 1024 * 1024);
  readChunks(path, (chunk) => pieces.add(chunk));
  const bytes = pieces.take();
  if (!bytes) throw new Unusable(`larger than ${OUTPUT_LIMIT_MB} MB`);
  return bytes
    .toString()
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join("\n");
}

/** The prompt embeds skills and other jobs' output, which may have the same heading, so the last one counts. */
function splitAt(body: string, heading: string): { prompt: string; outcome: string } {
  const outcome = afterLast(`${body}\n`, heading);
  return {
    prompt: outcome === undefined ? body : body.slice(0, body.lastIndexOf(heading.trimEnd())),
    outcome: outcome ?? "",
  };
}

/** `cron/output/<job>/<time>.md`: one run of a scheduled job. */
export function readCronOutput(reading: Reading): void {
  const text = readOutputText(reading.path);
  const header = before(text, "\n## ");
  const field = (name: string): string => before(after(header, `**${name}:**`) ?? "", "\n").trim();
  // A job that is only a script, or whose script saw nothing to do, never reaches the agent.
  if (field("Mode").startsWith("no_agent") || header.includes("wakeAgent=false")) return;
  const job = field("Job ID") || basename(dirname(reading.path));
  const time = field("Run Time") || basename(reading.path).replace(/_(\d\d)-(\d\d)-(\d\d).*/, " $1:$2:$3");
  const runFailed = before(header, "\n").trimEnd().endsWith("(FAILED)");
  const { prompt, outcome } = splitAt(text, runFailed ? "\n## Error\n" : "\n## Response\n");
  const said = readUserText(after(prompt, "\n## Prompt\n") ?? "");

  const transcript = new Transcript([], reading.detail);
  transcript.now = time;
  transcript.ask("text" in said ? said.text : "", { human: false });
  transcript.now = undefined;
  transcript.useSkills("skills" in said ? said.skills : []);
  if (runFailed) transcript.fail(failureFrom(outcome.replaceAll("```", "").trim()));
  else if (field("Status") === "BLOCKED")
    transcript.fail({ kind: "run", message: `Blocked: ${field("Scanner result")}` });
  else transcript.reply(outcome.replace("(No response generated)", ""));
  reading.found({ host: "hermes", id: runId(job, time), form: "job-output", job, turns: transcript.finish() });
}

function readJob(reading: Reading, job: Fields): void {
  const id = stringOf(job.id);
  const transcript = new Transcript([], reading.detail);
  transcript.now = job.last_run_at;
  transcript.ask(stringOf(job.prompt), { human: false });
  transcript.now = undefined;
  transcript.useSkills([job.skills, job.skill].flat().map(stringOf));
  if (job.last_status === "error") transcript.fail(failureFrom(stringOf(job.last_error)));
  const turns = transcript.finish();
  reading.found({ host: "hermes", id: runId(id, stringOf(job.last_run_at)), form: "job", job: id, turns });
}

/** `cron/jobs.json`: each job's skills, and how its last run ended. */
export const hermesJobs: Format = {
  recognises: (record) => Array.isArray(record.jobs),
  open: (reading) => ({
    take(record) {
      for (const job of objectsOf(record.jobs)) if (!job.no_agent) readJob(reading, job);
    },
  }),
};
