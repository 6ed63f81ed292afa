import type { Fields } from "../core/json.ts";
import type { Conversation } from "./conversation.ts";
import type { Detail, RawTurn } from "./transcript.ts";

/** The ways in which one conversation can be on disk, from the most to the least complete. */
export const FORMS = ["transcript", "log", "snapshot", "request", "history", "job-output", "job"] as const;
export type Form = (typeof FORMS)[number];

export interface RawConversation extends Omit<Conversation, "turns" | "path"> {
  form: Form;
  /** The host says that it began as a copy of another conversation. */
  forked?: boolean;
  turns: RawTurn[];
}

/** What a reader is reading, and where its findings go. */
export interface Reading {
  path: string;
  detail: Detail;
  found(conversation: RawConversation): void;
  skip(reason: string): void;
}

export interface RecordReader {
  take(record: Fields, line: number): void;
  /** Given a record whose long strings were cut: would its summary be the same as the whole record's? */
  skimSuffices?(record: Fields): boolean;
  finish?(): void;
}

/** One kind of file made of JSON records. The first record that a format recognises decides for the file. */
export interface Format {
  recognises(record: Fields): boolean;
  open(reading: Reading): RecordReader;
}

/** A file, or one session of a database: the unit that is indexed, and read again when its stamp changes. */
export interface Part {
  path: string;
  session?: string;
  stamp: string;
  modified: number;
  /** Roughly how much there is to read. */
  bytes: number;
  read(reading: Reading): void;
}

export type DatabaseSession = Pick<Part, "session" | "stamp" | "read">;

export const noMessage = (line: number): string => `line ${line}: the record has no readable message`;
