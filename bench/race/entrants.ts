import { axGepa } from "./ax-gepa.ts";
import { bestOf, rewrite } from "./controls.ts";
import type { Entrant } from "./course.ts";
import { pythonPeer } from "./python.ts";

/** Of the `parallel` proposals of a step, the best `validated` go on to the validation tasks. */
export const gepa = ({ minibatch = 3, parallel = 1, validated = 1, selection = "pareto" } = {}): Entrant =>
  pythonPeer("gepa_search.py", { minibatch, parallel, validated, selection });

export const skillOpt = ({
  editBudget = 4,
  trainTasks = 40,
  metric = "mixed",
  gate = "on",
  nights = 100,
} = {}): Entrant => pythonPeer("skillopt_search.py", { edits: editBudget, tasks: trainTasks, metric, gate, nights });

/** Each at the settings that did best in tune.ts. Where none won on tokens, time and final gain alike, two are entered. */
export const RIVALS: Record<string, Entrant> = {
  gepa: gepa({ minibatch: 5, selection: "current_best" }),
  "gepa-parallel": gepa({ minibatch: 8, parallel: 2, selection: "current_best" }),
  skillopt: skillOpt({ editBudget: 6, trainTasks: 12, metric: "soft" }),
  "skillopt-ungated": skillOpt({ editBudget: 12, trainTasks: 4, gate: "off", nights: 12 }),
  "ax-gepa": axGepa({ minibatch: 8 }),
  rewrite: rewrite(),
  "rewrite-repeated": rewrite({ trainTasks: 4, rounds: 12 }),
  "best-of-n": bestOf(16, { trainTasks: 12 }),
};
