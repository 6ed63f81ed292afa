import type { Scored } from "./evaluate.ts";

export interface Tally {
  met: number;
  of: number;
}

export function tally(rollouts: Scored[], criteria: string[]): Tally {
  const grades = rollouts.flatMap((rollout) => rollout.grades).filter((grade) => criteria.includes(grade.criterion));
  return { met: grades.filter((grade) => grade.met).length, of: grades.length };
}

export const rate = ({ met, of }: Tally): number => (of > 0 ? met / of : 0);
