import type { RejectedEdit } from "../../reports/run-record.ts";
import { applyEdits } from "../../skills/edits.ts";
import { withLf } from "../../skills/lines.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Failure } from "../feedback.ts";
import type { Search } from "../search.ts";
import { gathered, proposeEdits } from "./proposer.ts";
import { proposeRules } from "./rule-proposer.ts";
import { editsOf, type State } from "./state.ts";

/** Alternatives are cheap to test side by side, so a round asks twice; three times when few proposals work. */
const callsFor = ({ kept, rejected }: State): number => (kept.length > 0 && rejected.length > 3 * kept.length ? 3 : 2);

/** A small model tends to correct the example answers rather than the skill, and to make up ids. */
function isConfused({ file, find, fixes }: Edit, text: string, failing: string[]): boolean {
  return (
    (!file && !withLf(text).includes(find.trim())) || (fixes.length > 0 && !fixes.some((id) => failing.includes(id)))
  );
}

/** An edit that names no failing criterion is taken to claim them all. */
function aimed(edit: Edit, failing: string[]): Edit {
  const fixes = failing.filter((id) => edit.fixes.includes(id));
  return { ...edit, fixes: fixes.length > 0 ? fixes : failing };
}

/** Asks the optimizer model for each round's edits, in the form that it can manage. */
export class Proposals {
  private readonly search: Search;
  private readonly calls = { edits: 0, rules: 0 };
  /** The edits that it wrote when shown the skill. Once one of them is kept, it has shown that it can. */
  private readonly written: Edit[] = [];
  private wasConfused = false;

  constructor(search: Search) {
    this.search = search;
  }

  async next(state: State, refused: RejectedEdit[], failures: Failure[]): Promise<Edit[]> {
    const { search, calls } = this;
    const { text, files } = applyEdits(search.skill, editsOf(state.kept));
    const brief = { text, files, failures, rejected: [...search.rejectedBefore, ...refused, ...state.rejected] };
    const each = (call: () => Promise<Edit[]>): Promise<Edit[]> =>
      gathered(Array.from({ length: callsFor(state) }, call));
    const rules = (): Promise<Edit[]> => proposeRules(search, { ...brief, attempt: ++calls.rules });
    const isAble = state.kept.some(({ edit }) => this.written.includes(edit));
    if (search.smallProposer || (this.wasConfused && !isAble)) return each(rules);

    const failing = failures.map(({ criterion }) => criterion);
    const proposed = await each(() => proposeEdits(search, { ...brief, attempt: ++calls.edits }));
    const edits = proposed.map((edit) => aimed(edit, failing));
    this.written.push(...edits);
    const confused = proposed.filter((edit) => isConfused(edit, text, failing));
    if (isAble || confused.length === 0 || confused.length < proposed.length / 2) return edits;
    const message = "The optimizer model's edits do not fit the skill, so it is now asked for one rule at a time.";
    search.emit({ type: "notice", message });
    this.wasConfused = true;
    return [...edits, ...(await each(rules))];
  }
}
