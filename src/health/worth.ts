import { NEEDS_A_PERSON } from "../reports/audit-record.ts";
import type { Finding } from "./finding.ts";
import { isEffective, type Use } from "./use.ts";

/** The findings that an edit to the skill could cure. */
export const curable = (findings: Finding[]): Finding[] =>
  findings.filter(({ trigger, isolated }) => !isolated && !NEEDS_A_PERSON.has(trigger));

/** A use that went wrong costs a whole result. One that was slow, or got there by a detour, costs part of one. */
export const harmOf = (use: Use): number => (isEffective(use) ? 0.25 : 1);

/** What a fix is worth, in spoiled uses. Each earlier try that found nothing halves the hope of one. */
export function worthOfFix(findings: Finding[], fruitlessTries: number): number {
  const harmed = [...new Set(findings.flatMap(({ uses }) => uses))];
  const wishes = findings.flatMap(({ requests = [] }) => requests).length;
  return harmed.reduce((sum, use) => sum + harmOf(use), (findings.length + wishes) / 2) / 2 ** fruitlessTries;
}
