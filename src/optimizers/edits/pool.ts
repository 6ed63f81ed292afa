import type { RejectedEdit } from "../../reports/run-record.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Search } from "../search.ts";

const sameChange = (a: Edit, b: Edit): boolean =>
  a.file === b.file && a.find.trim() === b.find.trim() && a.replace.trim() === b.replace.trim();

/** An edit to what a kept edit wrote becomes a new version of that edit, so that every edit applies to the skill as it is. */
function standingAlone(search: Search, edit: Edit, kept: Edit[]): { edit: Edit; revises?: Edit } {
  const find = edit.find.trim();
  const revises = kept.find(({ file, replace }) => find && file === edit.file && replace.includes(find));
  if (!revises || applyEdits(search.skill, [edit]).failed.length === 0) return { edit };
  const replace = revises.replace.replace(find, () => edit.replace.trim());
  const fixes = [...new Set([...revises.fixes, ...edit.fixes])];
  return { edit: { ...revises, replace, fixes, reason: `${revises.reason} ${edit.reason}` }, revises };
}

/** The edits that are worth paying to test, and those that were turned away for free. */
export class Pool {
  readonly edits: Edit[] = [];
  readonly refused: RejectedEdit[] = [];
  private readonly clashes = new Map<Edit, Edit[]>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
  }

  /** Whether the two change the same text, so that no version can have both. */
  clash(a: Edit, b: Edit): boolean {
    return Boolean(this.clashes.get(a)?.includes(b) || this.clashes.get(b)?.includes(a));
  }

  /** Why these edits cannot be used together; undefined when they can. */
  objectionTo(edits: Edit[]): string | undefined {
    const { text, files, failed } = applyEdits(this.search.skill, edits);
    return failed[0]?.why ?? this.search.faultsOf(text, files)[0]?.message;
  }

  /** Takes in the proposals that are new, apply, and break no constraint beside the kept edits. */
  admit(proposals: Edit[], kept: Edit[]): void {
    const { skill, rejectedBefore } = this.search;
    for (const proposal of proposals) {
      const { edit, revises } = standingAlone(this.search, proposal, kept);
      const known = [...this.edits, ...[...rejectedBefore, ...this.refused].map((rejection) => rejection.edit)];
      if (known.some((other) => sameChange(other, edit))) continue;
      const fails = (edits: Edit[]): boolean => applyEdits(skill, edits).failed.length > 0;
      const clashes = fails([edit]) ? [] : this.edits.filter((other) => other === revises || fails([other, edit]));
      const why = fails([edit])
        ? this.objectionTo([edit])
        : this.objectionTo([...kept.filter((other) => !clashes.includes(other)), edit]);
      if (why) this.refused.push({ edit, why });
      else {
        this.edits.push(edit);
        this.clashes.set(edit, clashes);
      }
    }
  }
}
