import type { Evidence, RejectedEdit } from "../../reports/run-record.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Candidate, Search } from "../search.ts";

export interface Standing {
  evidence: Evidence;
  /** Its gain is only likely, or it costs another criterion, so the validation tasks get a say. */
  doubtful: boolean;
}

const sameChange = (a: Edit, b: Edit): boolean =>
  a.find.trim() === b.find.trim() && a.replace.trim() === b.replace.trim();

/** The edits that have earned their place so far, and those that have not. */
export class WorkingSet {
  readonly rejected: RejectedEdit[] = [];
  private readonly standings = new Map<Edit, Standing>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
  }

  get edits(): Edit[] {
    return [...this.standings.keys()];
  }

  keep(edit: Edit, standing: Standing): void {
    const index = this.rejected.findIndex((rejection) => rejection.edit === edit);
    if (index >= 0) this.rejected.splice(index, 1);
    this.standings.set(edit, standing);
  }

  doubt(edit: Edit): void {
    const standing = this.standings.get(edit);
    if (standing) standing.doubtful = true;
  }

  reject(edit: Edit, why: string): void {
    this.standings.delete(edit);
    this.rejected.push({ edit, why });
  }

  /** Why these edits cannot be used together, found without paying; undefined when they can. */
  private objectionTo(edits: Edit[]): string | undefined {
    const { text, failed } = applyEdits(this.search.skill, edits);
    return failed[0]?.why ?? this.search.faultsOf(text)[0]?.message;
  }

  /** The proposals that are new, apply, and break no constraint, alone with the kept edits or all together. */
  screen(proposals: Edit[]): Edit[] {
    const passed: Edit[] = [];
    for (const edit of proposals) {
      const known = [...this.edits, ...passed, ...this.rejected.map((rejection) => rejection.edit)];
      if (known.some((other) => sameChange(other, edit))) continue;
      // An edit may not count on the room that another new one frees, since that one may be rejected.
      const growing = passed.filter(({ find, replace }) => replace.length > find.length);
      const objection =
        this.objectionTo([...this.edits, ...passed, edit]) ||
        (growing.length < passed.length && this.objectionTo([...this.edits, ...growing, edit]));
      if (objection) this.reject(edit, objection);
      else passed.push(edit);
    }
    return passed;
  }

  /** The Pareto front of gain against size: the sure edits alone, and all that were kept. */
  finalists(): Candidate[] {
    const all = [...this.standings];
    const sure = all.filter(([, { doubtful }]) => !doubtful);
    return (sure.length < all.length ? [sure, all] : [all]).flatMap((standings) => {
      const { text, failed } = applyEdits(
        this.search.skill,
        standings.map(([edit]) => edit),
      );
      // An edit to text that a rejected edit had added no longer applies.
      const applied = standings.filter(([edit]) => !failed.some((failure) => failure.edit === edit));
      const kept = applied.map(([edit, { evidence }]) => ({ edit, evidence }));
      return text === this.search.skill.text || this.search.faultsOf(text).length > 0 ? [] : [{ text, kept }];
    });
  }
}
