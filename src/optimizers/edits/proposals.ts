import { applyEdits } from "../../skills/edits.ts";
import { withLf } from "../../skills/lines.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Failure } from "../feedback.ts";
import type { Search } from "../search.ts";
import { Briefs, callsFor, TRIES, triesFor } from "./briefs.ts";
import type { Pool } from "./pool.ts";
import { type Brief, filesToShow, gathered, proposeEdits } from "./proposer.ts";
import { proposeRules } from "./rule-proposer.ts";
import { editsOf, type State } from "./state.ts";

interface Proposal {
  edit: Edit;
  isConfused: boolean;
}

const repeated = <T>(times: number, call: () => Promise<T[]>): Promise<T[][]> =>
  gathered(Array.from({ length: times }, async () => [await call()]));

/** A small model tends to correct the example answers rather than the skill, and to make up ids. */
function isConfused({ file, find, fixes }: Edit, text: string, failing: string[]): boolean {
  return (
    (!file && !withLf(text).includes(find.trim())) || (fixes.length > 0 && !fixes.some((id) => failing.includes(id)))
  );
}

function areConfused(replies: Proposal[][]): boolean {
  const confused = replies.flat().filter((proposal) => proposal.isConfused).length;
  return confused > 0 && confused >= replies.flat().length / 2;
}

/** An edit that names no failing criterion is taken to claim them all. */
function aimed(edit: Edit, failing: string[]): Edit {
  const fixes = failing.filter((id) => edit.fixes.includes(id));
  return { ...edit, fixes: fixes.length > 0 ? fixes : failing };
}

/** Asks the optimizer model for each round's edits, in the form that it can manage. */
export class Proposals {
  private readonly search: Search;
  private readonly pool: Pool;
  private readonly briefs = new Briefs();
  private readonly tries = { edits: 0, rules: 0 };
  /** The edits that it wrote when shown the skill. Once one of them is kept, it has shown that it can. */
  private readonly written: Edit[] = [];
  private wasConfused = false;

  constructor(search: Search, pool: Pool) {
    this.search = search;
    this.pool = pool;
  }

  private tryEdits(brief: Omit<Brief, "attempt">, repeatedText: string): Promise<Proposal[]> {
    const { text, failures } = brief;
    const attempt = ++this.tries.edits;
    // Only a call that sees every failure can tell which share a cause, or mend them all in the one passage that needs it.
    const belongTogether = this.pool.hasClashes || failures.some(({ criterion }) => this.pool.causes.isOwn(criterion));
    const calls = belongTogether || this.search.ownServer ? 1 : callsFor(failures.length, repeatedText);
    const shares = this.briefs.sharesOf(failures, calls, repeatedText);
    return gathered(
      shares.map(async (share) => {
        const failing = share.failures.map(({ criterion }) => criterion);
        const edits = await proposeEdits(this.search, { ...brief, ...share, attempt });
        return edits.map((edit) => ({ edit: aimed(edit, failing), isConfused: isConfused(edit, text, failing) }));
      }),
    );
  }

  private async rules(brief: Omit<Brief, "attempt">): Promise<Edit[][]> {
    const replies = await repeated(TRIES.least, () =>
      proposeRules(this.search, { ...brief, attempt: ++this.tries.rules }),
    );
    for (const rule of replies.flat()) this.pool.wordings.add(rule);
    return replies;
  }

  /** The edits of each try. After proposals that brought no gain, it makes as many tries as it ever does. */
  async next(state: State, failures: Failure[], wasFruitless: boolean): Promise<Edit[][]> {
    const { search, tries } = this;
    const { text, files } = applyEdits(search.skill, editsOf(state.kept));
    const rejected = [...search.rejectedBefore, ...this.pool.refused, ...state.rejected];
    const brief = { text, files, failures, rejected };
    const isAble = state.kept.some(({ edit }) => this.written.includes(edit));
    if (search.smallProposer || (this.wasConfused && !isAble)) return this.rules(brief);

    const count = wasFruitless ? TRIES.most : triesFor(failures.length);
    const repeatedText = [text, ...Object.values(filesToShow(search, brief))].join("");
    const tryOnce = (): Promise<Proposal[]> => this.tryEdits(brief, repeatedText);
    // One reply shows whether an unknown model is worth more calls of this kind.
    const first = search.ownServer && tries.edits === 0 ? [await tryOnce()] : [];
    const more = areConfused(first) ? [] : await repeated(count - first.length, tryOnce);
    const replies = [...first, ...more];
    const edits = replies.map(editsOf);
    this.written.push(...edits.flat());
    if (isAble || !areConfused(replies)) return edits;
    const message = "The optimizer model's edits do not fit the skill, so it is now asked for one rule at a time.";
    search.emit({ type: "notice", message });
    this.wasConfused = true;
    return [...edits, ...(await this.rules(brief))];
  }
}
