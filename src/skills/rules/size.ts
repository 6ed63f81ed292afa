import { MAX_EDITABLE } from "../editable.ts";
import type { Fault, Skill } from "../skill.ts";
import type { Change } from "./change.ts";

const GROWTH_SHARE = 0.2;
const GROWTH_FLOOR = 1500;
const SIZE_FLOOR = 15_000;
const LEAST_ROOM = 100;

const grown = (size: number): number => size + Math.max(Math.floor(size * GROWTH_SHARE), GROWTH_FLOOR);

/** The most characters that the whole file may have. */
export function sizeLimit({ text }: Skill): number {
  return Math.min(grown(text.length), Math.max(SIZE_FLOOR, text.length));
}

/** Whether a sentence or two can still be added to a version of the skill. */
export const hasRoomToAdd = (skill: Skill, text: string = skill.text): boolean =>
  sizeLimit(skill) - text.length >= LEAST_ROOM;

/** The main file is loaded on every use, so it has the lower ceiling. Text that moved in is no growth. */
export function sizeFaults({ file, before, after, movedIn }: Change): Fault[] {
  const ceiling = Math.max(file === undefined ? SIZE_FLOOR : MAX_EDITABLE.each, before.text.length);
  const limit = Math.min(grown(before.text.length) + movedIn, ceiling);
  const size = after.text.length;
  if (size <= limit) return [];
  const message = `The file has ${size} characters, and may have ${limit}: cut ${size - limit}.`;
  return [{ rule: size > ceiling ? "size" : "growth", message }];
}

/** Together, the changed files may grow no more than one file of their size. */
export function growthFaults(sizes: Record<"before" | "after", number>[]): Fault[] {
  const total = (side: "before" | "after"): number => sizes.reduce((sum, size) => sum + size[side], 0);
  const [size, limit] = [total("after"), grown(total("before"))];
  if (size <= limit) return [];
  const message = `The changed files have ${size} characters together, and may have ${limit}: cut ${size - limit}.`;
  return [{ rule: "growth", message }];
}
