// A patch as the page carries it, for its script to put together again.

/** A run of changed lines that the reader can take or leave, as it stands in the patch in either case. */
export interface Choice {
  id: number;
  taken: string;
  left: string;
}

/** What one `@@` line of the patch governs: unchanged lines, and choices. */
export interface Region {
  /** The index of its first line in the old file, from 1. */
  start: number;
  parts: (string | Choice)[];
}

export interface FilePatch {
  header: string;
  regions: Region[];
}
