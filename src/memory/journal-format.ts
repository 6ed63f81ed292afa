export const JOURNAL_FORMAT = 1;

/** What every event starts with. It stands apart from the schemas, so that writing an event loads no library. */
export const stampAt = (time: number): { format: typeof JOURNAL_FORMAT; at: string } => ({
  format: JOURNAL_FORMAT,
  at: new Date(time).toISOString(),
});
