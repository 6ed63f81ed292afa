import type { RejectedEdit } from "../../reports/run-record.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Search } from "../search.ts";
import { Causes } from "./causes.ts";

const sameChange = (a: Edit, b: Edit): boolean =>
  a.file === b.file && a.find.trim() === b.find.trim() && a.replace.trim() === b.replace.trim();

/** The edits that are worth paying to test, which of them go together, and those that were turned away for free. */
export class Pool {
  readonly edits: Edit[] = [];
  readonly refused: RejectedEdit[] = [];
  readonly causes: Causes;
  /** Edits that say no more than what they claim to fix, so that two with the same claims are one rule in other words. */
  readonly wordings = new Set<Edit>();
  /** Edits that lost to another on the same text, which later edits then built on. */
  readonly overtaken = new Set<Edit>();
  private readonly links = new Map<Edit, { needs: Edit[]; clashes: Edit[] }>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
    this.causes = new Causes(search.train);
  }

  /** The edits that wrote the text which this one changes. */
  needs(edit: Edit): Edit[] {
    return this.links.get(edit)?.needs ?? [];
  }

  /** Whether the two change the same text or say the same thing, so that no version has both. */
  clash(a: Edit, b: Edit): boolean {
    return Boolean(this.links.get(a)?.clashes.includes(b) || this.links.get(b)?.clashes.includes(a));
  }

  get hasClashes(): boolean {
    return [...this.links.values()].some(({ clashes }) => clashes.length > 0);
  }

  /** A version with one more edit and what it needs, and without what stands in its way. */
  including(edits: Edit[], edit: Edit): Edit[] {
    const added = [...this.needs(edit), edit];
    return this.edits.filter((it) => added.includes(it) || (edits.includes(it) && !this.clash(it, edit)));
  }

  excluding(edits: Edit[], edit: Edit): Edit[] {
    return edits.filter((it) => it !== edit && !this.needs(it).includes(edit));
  }

  /** Why these edits cannot be used together; undefined when they can. */
  objectionTo(edits: Edit[]): string | undefined {
    const { text, files, failed } = applyEdits(this.search.skill, edits);
    return failed[0]?.why ?? this.search.faultsOf(text, files)[0]?.message;
  }

  /** Whether a new edit applies after these others. */
  private applies(edit: Edit, others: Edit[]): boolean {
    const before = this.edits.filter((it) => others.includes(it));
    return applyEdits(this.search.skill, [...before, edit]).failed.length === 0;
  }

  private saySame(a: Edit, b: Edit): boolean {
    return this.wordings.has(a) && this.wordings.has(b) && a.fixes.join() === b.fixes.join();
  }

  private linksOf(edit: Edit, kept: Edit[]): { needs: Edit[]; clashes: Edit[] } {
    const needs = this.applies(edit, [])
      ? []
      : kept.filter((other) => !this.applies(edit, this.excluding(kept, other)));
    const clashes = this.edits.filter(
      (other) => this.saySame(edit, other) || !this.applies(edit, [...needs, ...this.needs(other), other]),
    );
    return { needs, clashes };
  }

  /** Takes in a proposal if it is new, applies, and breaks no constraint beside the kept edits. */
  private takes(edit: Edit, kept: Edit[]): boolean {
    const known = [...this.edits, ...[...this.search.rejectedBefore, ...this.refused].map((it) => it.edit)];
    if (known.some((other) => sameChange(other, edit))) return false;
    const links = this.applies(edit, []) || this.applies(edit, kept) ? this.linksOf(edit, kept) : undefined;
    const why = this.objectionTo([...kept.filter((other) => !links?.clashes.includes(other)), edit]);
    if (why) this.refused.push({ edit, why });
    if (why || !links) return false;
    this.edits.push(edit);
    this.links.set(edit, links);
    return true;
  }

  /** Gives the edits that it took in. */
  admit(replies: Edit[][], kept: Edit[]): Edit[] {
    const earlier = [...this.edits];
    const taken = replies.map((reply) => reply.filter((edit) => this.takes(edit, kept)));
    for (const reply of taken) this.causes.read(reply);
    const builtOn = taken.flat().flatMap((edit) => this.needs(edit));
    for (const edit of earlier) if (builtOn.some((base) => this.clash(base, edit))) this.overtaken.add(edit);
    return taken.flat();
  }
}
