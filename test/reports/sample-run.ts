import type { Task } from "../../src/core/task.ts";
import type { RunRecord } from "../../src/reports/run-record.ts";
import { compareArms } from "../../src/scoring/comparison.ts";
import type { Scored } from "../../src/scoring/evaluate.ts";
import { applyEdits } from "../../src/skills/edits.ts";
import type { Edit, Skill } from "../../src/skills/skill.ts";

export const skillAt = (path: string, text: string, editable = {}): Skill => ({
  kind: "skill",
  name: "notes",
  description: "",
  path,
  text,
  bodyStart: 0,
  frontmatter: {},
  host: "other",
  editable,
});

export function graded(task: Task, text: string, met: (criterion: number) => boolean): Scored {
  const grades = (task.criteria ?? []).map(({ id }, at) => ({ criterion: id, met: met(at), reason: `Judged ${id}.` }));
  const score = grades.filter((grade) => grade.met).length / grades.length;
  return { kind: "scored", task, answer: { text, steps: [], tokens: 10 }, grades, score };
}

/** A finished run that made these edits, with these answers on its holdout. */
export function sampleRun(skill: Skill, edits: Edit[], baseline: Scored[] = [], candidate: Scored[] = []): RunRecord {
  const { text, files } = applyEdits(skill, edits);
  const comparison = compareArms(baseline, candidate);
  const usage = { calls: 200, promptTokens: 90_000, completionTokens: 10_000, cost: 0.2 };
  const spent = (share: number) => ({ tokens: 100_000 * share, cost: 0.2 * share, calls: 200 * share });
  const tallies = { without: { met: 1, of: 8 }, with: { met: 7, of: 8 } };
  return {
    skill,
    evolvedText: text,
    evolvedFiles: files,
    verdict: comparison.verdict,
    intent: {
      ...{ name: "optimize", signals: [], why: "asked", approach: [], scope: "the body", validation: [], stop: [] },
      ...{ reproduction: null, ordinary: null },
    },
    startedAt: new Date(2026, 0, 2, 3, 4),
    seconds: 40,
    seed: 0,
    goal: undefined,
    optimizer: "edits",
    runner: "chat",
    models: { eval: "answerer", optimizer: "proposer", judge: "grader" },
    dataset: { source: "golden", path: "", sizes: { train: 8, val: 4, holdout: 8 }, private: false, judged: true },
    search: { rounds: 1, stopped: "it was done", cutByCap: false, trainScore: 0.5 },
    kept: edits.map((edit) => ({ edit, evidence: { criteria: edit.fixes, ...tallies } })),
    rejected: [],
    baselineFaults: [],
    faults: [],
    holdout: {
      ...comparison,
      ...{ repeats: 1, cutByCap: false, earlierCandidates: 0, skillsCompared: 1 },
      arms: { baseline, candidate, noSkill: [] },
    },
    searchRollouts: baseline.map((rollout) => ({
      attempt: { skillText: skill.text, task: rollout.task, sample: "train/0" },
      rollout,
    })),
    usage: { used: usage, paid: usage },
    trace: [
      { stage: "search", label: "at the start", score: 0.5, ...spent(0.1) },
      { stage: "search", label: "with the edits", score: 0.9, ...spent(0.4) },
      { stage: "holdout", label: "on the holdout", score: comparison.candidateScore ?? 0, ...spent(1) },
    ],
    notices: [],
  };
}
