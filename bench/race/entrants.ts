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

export const RIVALS: Record<string, Entrant> = {
  gepa: gepa({ minibatch: 6, selection: "current_best" }),
  "gepa-parallel": gepa({ minibatch: 4, parallel: 4, selection: "current_best" }),
  skillopt: skillOpt(),
  "ax-gepa": axGepa(),
  rewrite: rewrite(),
  "best-of-n": bestOf(8),
};
