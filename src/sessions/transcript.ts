import { type Fields, isFields, stringOf } from "../core/json.ts";
import type { ToolUse, Turn } from "./conversation.ts";
import { BLANK_REPLY } from "./conversation.ts";
import { timeOf, unpacked } from "./json.ts";
import { isRefusal, type Outcome } from "./outcomes.ts";
import { bareSkillName, commandOf, type SkillSignal, type SkillUse } from "./skill-signals.ts";

/** A summary needs neither arguments nor results, so they are let go as soon as they are read. */
export type Detail = "summary" | "full";

/** A turn as a host recorded it: not yet numbered, redacted or compared with others. */
export interface RawTurn extends Omit<Turn, "number" | "correction" | "copy"> {
  human: boolean;
  /** The host's id for the turn, which a fork keeps. */
  key?: string | undefined;
}

type Origin = Pick<RawTurn, "human" | "key">;

interface Call {
  tool: ToolUse;
  at: unknown;
  use: SkillUse | undefined;
}

interface OpenTurn extends Omit<RawTurn, "tools" | "seconds"> {
  lastActive: unknown;
  calls: Call[];
  /** The model ended its turn with no words, which is not the same as a record that breaks off. */
  blank?: boolean;
  /** Work set off by a notice is worth keeping only when it uses a skill; housekeeping never is. */
  keep: "always" | "with-skill" | "never";
}

function urlOf(input: Fields): string | undefined {
  const named = stringOf(input.url) || stringOf(Array.isArray(input.urls) ? input.urls[0] : input.urls);
  if (named) return named;
  const command = commandOf(input);
  return /\b(?:curl|wget)\b/.test(command) ? /https?:\/\/[^\s"'`<>|;)]+/.exec(command)?.[0] : undefined;
}

function secondsBetween(start: number | undefined, end: number | undefined): number | undefined {
  return start !== undefined && end !== undefined && end >= start ? (end - start) / 1000 : undefined;
}

function closed(turn: OpenTurn): RawTurn[] {
  const { human, key, keep, request, at, failure } = turn;
  const answer = turn.answer || (turn.blank ? BLANK_REPLY : "");
  const skills = new Set(turn.skills.map(bareSkillName));
  const tools: ToolUse[] = [];
  for (const { tool, use } of turn.calls) {
    const loaded = use?.onlyLoads === true && tool.error === undefined;
    if (use && (loaded || !use.onlyLoads)) for (const name of use.skills) skills.add(bareSkillName(name));
    if (!loaded) tools.push(tool);
  }
  skills.delete("");
  if (keep === "never" || (keep === "with-skill" && skills.size === 0)) return [];
  const seconds = secondsBetween(at, timeOf(turn.lastActive));
  return [{ human, key, request, skills: [...skills], tools, answer, at, seconds, failure }];
}

/** Gathers a host's events into turns. Each reader says what happened; what follows from it is decided here. */
export class Transcript {
  /** When the event being read happened, as the host wrote it. Few of these ever need to be parsed. */
  now: unknown;
  private readonly turns: OpenTurn[] = [];
  private readonly waiting = new Map<string, Call>();
  private readonly turnsAtEntry = new Map<string, number>();
  private readonly signals: SkillSignal[];
  private readonly detail: Detail;

  constructor(signals: SkillSignal[], detail: Detail) {
    this.signals = signals;
    this.detail = detail;
  }

  /** Starts a turn. It is not `human` when a schedule or a parent agent asked. */
  ask(request: string, origin: Origin): void {
    this.open("always", request.trim(), origin);
  }

  /** Injected text woke the agent. If it had already answered, what it says next is not that answer. */
  wake(): void {
    const turn = this.turns.at(-1);
    if (!turn || turn.answer || turn.failure) this.open("with-skill");
  }

  /** The host gave the agent a chore of its own, such as reviewing its skills. */
  housekeeping(): void {
    this.open("never");
  }

  useSkills(names: string[]): void {
    if (names.length > 0) this.current().skills.push(...names);
  }

  reply(text: string, continued = false): void {
    const answer = text.trim();
    if (!answer) return;
    const turn = this.active();
    turn.answer = continued && turn.answer ? `${turn.answer}\n${answer}` : answer;
    // A retry got through.
    if (turn.failure?.kind === "provider") turn.failure = undefined;
  }

  blankReply(): void {
    this.active().blank = true;
  }

  call(id: string, name: string, given: unknown): void {
    const parsed = unpacked(given);
    const input = isFields(parsed) ? parsed : typeof given === "string" && given ? { input: given } : {};
    const kept = this.detail === "full" ? input : {};
    const tool: ToolUse = { name: name || "unknown", arguments: kept, result: undefined, url: urlOf(input) };
    let use: SkillUse | undefined;
    for (const signal of this.signals) use ??= signal(name, input);
    const call = { tool, at: this.now, use };
    const turn = this.active();
    turn.calls.push(call);
    // Words before a call are commentary.
    turn.answer = "";
    turn.blank = false;
    this.waiting.set(id, call);
  }

  /** Without an id, a result answers the first call of this turn that has none. */
  result(id: string, { text, error, url }: Outcome): void {
    const call = id ? this.waiting.get(id) : this.turns.at(-1)?.calls.find(({ tool }) => tool.result === undefined);
    if (!call) return;
    this.waiting.delete(id);
    this.active();
    call.tool.result = this.detail === "full" ? text : "";
    if (this.detail === "full") call.tool.seconds = secondsBetween(timeOf(call.at), timeOf(this.now));
    if (error === undefined) return;
    if (!isRefusal(error)) Object.assign(call.tool, { error, url: url ?? call.tool.url });
    else call.use = undefined;
  }

  fail(failure: NonNullable<Turn["failure"]>): void {
    this.active().failure = failure;
  }

  interrupt(): void {
    this.fail({ kind: "interrupted", message: "Interrupted by the user" });
  }

  /** Takes back the last requests, with all that followed them. */
  undo(requests: number): void {
    for (let left = requests; left > 0 && this.turns.length > 0; ) if (this.turns.pop()?.keep === "always") left--;
  }

  /** For hosts whose entries form a tree: notes that an entry has been read. */
  mark(entry: string): void {
    if (entry) this.turnsAtEntry.set(entry, this.turns.length);
  }

  has(entry: string): boolean {
    return this.turnsAtEntry.has(entry);
  }

  /** A request that hangs from an earlier entry abandons the turns after that entry. */
  rewindTo(entry: string): void {
    this.turns.splice(this.turnsAtEntry.get(entry) ?? this.turns.length);
  }

  finish(): RawTurn[] {
    return this.turns.flatMap(closed);
  }

  private open(keep: OpenTurn["keep"], request = "", { human, key }: Origin = { human: false }): OpenTurn {
    const at = timeOf(this.now);
    const turn: OpenTurn = { human, key, keep, request, skills: [], calls: [], answer: "", at, lastActive: undefined };
    this.turns.push(turn);
    return turn;
  }

  private current(): OpenTurn {
    // The request was on a damaged line, or in an earlier session: the work itself is still real.
    return this.turns.at(-1) ?? this.open("always");
  }

  private active(): OpenTurn {
    const turn = this.current();
    turn.lastActive = this.now ?? turn.lastActive;
    return turn;
  }
}
