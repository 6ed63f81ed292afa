import { groupsOf } from "../../core/groups.ts";
import { likenessAmong } from "../../core/likeness.ts";
import { criteriaOf, type Task } from "../../core/task.ts";
import type { Edit } from "../../skills/skill.ts";

/** The likeness of claims plus that of reasons, each at most 1, at which an edit is another try at a known cause. */
const ALIKE = 1.1;

interface Cause {
  id: string;
  reason: string;
  criteria: Set<string>;
}

/**
 * What each grade depends on. A criterion that tasks share is one cause. A task's own criterion may ask for several
 * things and says nothing about other tasks, so its causes are read from the edits that claim it.
 */
export class Causes {
  private readonly own: Set<string>;
  private readonly found: Cause[] = [];
  private readonly aims = new Map<Edit, Cause>();

  constructor(tasks: Task[]) {
    const sharing = groupsOf(tasks.flatMap(criteriaOf), ({ id }) => id);
    this.own = new Set([...sharing].flatMap(([id, uses]) => (uses.length === 1 ? id : [])));
  }

  /** Whether only one task has this criterion. */
  isOwn(criterion: string): boolean {
    return this.own.has(criterion);
  }

  /** The criterion is met when none of these goes wrong. */
  behind(criterion: string): string[] {
    const causes = this.found.filter(({ criteria }) => criteria.has(criterion));
    return causes.length > 0 ? causes.map(({ id }) => id) : [criterion];
  }

  claimedBy(edit: Edit): string[] {
    const aim = this.aims.get(edit);
    if (aim) return [...edit.fixes.filter((id) => !this.isOwn(id)), aim.id];
    return [...new Set(edit.fixes.flatMap((id) => this.behind(id)))];
  }

  /** The edits of one reply each have another cause. One that claims the same tasks for the same reason as an earlier edit shares its. */
  read(reply: Edit[]): void {
    const ownClaims = ({ fixes }: Edit): string[] => fixes.filter((id) => this.isOwn(id));
    // An edit with no reason, or one that claims most tasks, says nothing about which of them belong together.
    const namesCause = (edit: Edit): boolean => {
      const claims = ownClaims(edit).length;
      return edit.reason !== "" && claims > 0 && claims <= this.own.size / 2;
    };
    const left = new Set(reply.filter(namesCause));
    const ofReasons = likenessAmong([...left, ...this.found].map(({ reason }) => reason));
    const matches = [...left].flatMap((edit) =>
      this.found.map((cause) => {
        const claims = ownClaims(edit);
        const ofClaims =
          claims.filter((id) => cause.criteria.has(id)).length / Math.sqrt(claims.length * cause.criteria.size);
        return { edit, cause, likeness: ofClaims + ofReasons(edit.reason, cause.reason) };
      }),
    );
    const untaken = new Set(this.found);
    const aim = (edit: Edit, cause: Cause): void => {
      for (const id of ownClaims(edit)) cause.criteria.add(id);
      this.aims.set(edit, cause);
      left.delete(edit);
      untaken.delete(cause);
    };
    for (const { edit, cause, likeness } of matches.sort((a, b) => b.likeness - a.likeness))
      if (likeness >= ALIKE && left.has(edit) && untaken.has(cause)) aim(edit, cause);
    for (const edit of left) {
      const cause = { id: `cause#${this.found.length}`, reason: edit.reason, criteria: new Set<string>() };
      this.found.push(cause);
      aim(edit, cause);
    }
  }
}
