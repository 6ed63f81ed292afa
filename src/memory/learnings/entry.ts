import type { SignalEvent } from "../everyday/events.ts";

/** One entry or table row of a `.learnings/` file, as it was written. */
export interface Entry {
  kind: SignalEvent["kind"];
  /** Its id or its time, which tells it from another with the same words. */
  mark: string;
  when: string;
  text: string;
  fix: string;
  area: string;
  /** Its label, tags and related files, which may name a skill. */
  labels: string;
  priority: string;
  status: string;
  times: number;
}

export type Field = Exclude<keyof Entry, "kind" | "mark" | "times"> | "recurrences" | "details";

/** What each field is called, as a column, a bold label or a heading. */
const NAMES: [Field, RegExp][] = [
  ["when", /^(?:logged|lastseen|time|date|when|(?:[记記][录錄])?[时時][间間]|日期)$/],
  [
    "text",
    /^(?:summary|wrong(?:way|approach)?|mistake|request(?:edcapability)?|摘要|概要|[错錯][误誤]做法|[请請需]求(?:的?(?:功能|能力))?)$/,
  ],
  ["details", /^(?:error|details|[错錯][误誤](?:信息|[讯訊]息)?|[详詳]情)$/],
  [
    "fix",
    /^(?:suggested(?:action|fix)|(?:right|correct)(?:way|approach)?|fix|正[确確]做法|建[议議](?:修[复復]|行[动動]|操作))$/,
  ],
  ["area", /^(?:area|[区區领領]域)$/],
  ["labels", /^(?:tags|relatedfiles|skill|command|技能|命令|[标標][签籤]|相[关關](?:文件|檔案))$/],
  ["priority", /^(?:priority|[优優]先[级級])$/],
  ["status", /^(?:status|[状狀][态態])$/],
  ["recurrences", /^recurrencecount$/],
];

const bare = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

export const fieldCalled = (name: string): Field | undefined => NAMES.find(([, names]) => names.test(bare(name)))?.[0];

export function entryOf(kind: Entry["kind"], fields: Map<Field, string>, id?: string): Entry {
  const field = (name: Field): string =>
    (fields.get(name) ?? "").trim().replace(/^(?:-+|n\/a|[(（](?:none|待补充|待補充)[)）])$/i, "");
  const words = kind === "error" ? [field("text"), field("details")] : [field("text") || field("details")];
  return {
    kind,
    mark: id ?? bare(field("when")),
    when: field("when"),
    text: words.filter(Boolean).join(" "),
    fix: field("fix"),
    area: field("area"),
    labels: field("labels"),
    priority: field("priority"),
    status: field("status"),
    times: Number.parseInt(bare(field("recurrences")), 10) || 1,
  };
}

export const hasHighPriority = ({ priority }: Entry): boolean =>
  /^(?:high|critical|urgent|p[01]|最?高|[紧緊]急|[严嚴]重)/.test(bare(priority));

export const isClosed = ({ status }: Entry): boolean =>
  /^(?:resolved|wontfix|promoted|done|fixed|closed|已(?:解[决決]|[处處]理|修[复復]|完成|[实實][现現]|[关關][闭閉]|提升)|不修)/.test(
    bare(status),
  );

/** Only a date that starts with its year: 01/02/2026 is two different days. One with no zone is local. */
export function timeIn(when: string): number | undefined {
  const [, year, month = "", day = "", hour = "0", minute = "00", second = "00", half = "", zone = ""] =
    /(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?(?:[T\s]*(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s*([AP]M)?\s*(Z|UTC|[+-]\d\d:?\d\d)?)?/i.exec(
      when.normalize("NFKC"),
    ) ?? [];
  const two = (digits: string | number): string => String(digits).padStart(2, "0");
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const iso = `${year}-${two(month)}-${two(day)}T${two(hours)}:${minute}:${second}${zone.replace(/utc/i, "Z")}`;
  return (year && Date.parse(iso)) || undefined;
}
