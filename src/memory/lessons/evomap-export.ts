import { createHash } from "node:crypto";
import { digest } from "../../core/hash.ts";
import { type Fields, isFields } from "../../core/json.ts";
import type { JournalEvent, RunEvent } from "../journal-events.ts";
import { confidenceIn, type Lesson, lessonsIn, linesOf } from "./lesson.ts";

const SCHEMA_VERSION = "1.6.0";

export interface EvoMapRecords {
  genes: Fields[];
  capsules: Fields[];
  events: Fields[];
}

const sortedKeys = (_key: string, value: unknown): unknown =>
  isFields(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** EvoMap names a record by the hash of its content. */
function asset(type: string, fields: Fields): Fields {
  const record = { type, schema_version: SCHEMA_VERSION, ...fields };
  const hash = createHash("sha256").update(JSON.stringify(record, sortedKeys)).digest("hex");
  return { ...record, asset_id: `sha256:${hash}` };
}

const geneId = (lesson: Lesson): string => `gene_${lesson.id}`;
const capsuleId = (lesson: Lesson): string => `capsule_${lesson.id}`;
const eventId = (run: RunEvent): string => `evt_${digest(run.folder, run.at).slice(0, 12)}`;

/** EvoMap has no category for exploring. */
const categoryOf = ({ intent }: RunEvent): string =>
  intent === "repair" || intent === "innovate" ? intent : "optimize";

const fingerprintOf = ({ environment, evalModel }: RunEvent): Fields => ({
  platform: environment?.platform,
  node_version: environment?.node,
  model: evalModel,
});

function blastRadius(edits: Lesson["edit"][]): Fields {
  const lines = edits.flatMap(({ find, replace }) => [...linesOf(find), ...linesOf(replace)]);
  return { files: new Set(edits.map(({ file }) => file)).size, lines: lines.length };
}

const strategyOf = ({ text, edit }: Lesson): string[] => (text ? linesOf(text) : [`Remove: ${edit.find}`]);

function gene(lesson: Lesson, run: RunEvent): Fields {
  return asset("Gene", {
    id: geneId(lesson),
    category: categoryOf(run),
    signals_match: lesson.criteria,
    preconditions: run.description ? [run.description] : [],
    strategy: strategyOf(lesson),
    constraints: { max_files: 1, forbidden_paths: [] },
    validation: [],
  });
}

function capsule(lesson: Lesson, run: RunEvent): Fields {
  const { edit, criteria, confirmedBy } = lesson;
  const marked = (text: string, mark: string): string[] => linesOf(text).map((line) => mark + line);
  return asset("Capsule", {
    id: capsuleId(lesson),
    trigger: criteria,
    gene: geneId(lesson),
    summary: edit.reason,
    confidence: Number(confidenceIn(lesson).toFixed(2)),
    blast_radius: blastRadius([edit]),
    outcome: { status: "success", score: run.evolvedScore },
    success_streak: confirmedBy.length,
    success_reason: "It was part of a change that passed a paired test on held-out tasks.",
    env_fingerprint: fingerprintOf(run),
    source_type: "generated",
    reused_asset_id: null,
    a2a: { eligible_to_broadcast: false },
    content: lesson.text,
    diff: [...marked(edit.find, "-"), ...marked(edit.replace, "+")].join("\n"),
    strategy: strategyOf(lesson),
  });
}

/** The confirmed lessons and the runs. The journal holds nothing of a private run's edits, so neither does this. */
export function toEvoMap(journal: JournalEvent[]): EvoMapRecords {
  const lessons = lessonsIn(journal);
  const runs = journal.filter((event) => event.type === "run");
  const each = (write: (lesson: Lesson, run: RunEvent) => Fields): Fields[] =>
    lessons.flatMap((lesson) => lesson.confirmedBy.slice(-1).map((run) => write(lesson, run)));
  const events = runs.map((run, index) => {
    const [parent, used] = [runs[index - 1], lessons.filter(({ confirmedBy }) => confirmedBy.includes(run))];
    return asset("EvolutionEvent", {
      id: eventId(run),
      parent: parent ? eventId(parent) : null,
      intent: categoryOf(run),
      signals: run.signals ?? [],
      genes_used: used.map(geneId),
      blast_radius: blastRadius(run.kept),
      outcome: { status: run.verdict === "improved" ? "success" : "failed", score: run.evolvedScore ?? run.trainScore },
      capsule_id: used[0] ? capsuleId(used[0]) : null,
      source_type: "generated",
      reused_asset_id: null,
      env_fingerprint: fingerprintOf(run),
      meta: { at: run.at, skill: run.skill, verdict: run.verdict, why: run.why },
    });
  });
  return { genes: each(gene), capsules: each(capsule), events };
}
