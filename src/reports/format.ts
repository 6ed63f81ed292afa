export const score = (value: number | null | undefined): string =>
  typeof value === "number" ? value.toFixed(2) : "not measured";

export const signed = (value: number): string => `${value < 0 ? "-" : "+"}${Math.abs(value).toFixed(2)}`;

export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

export const share = ({ met, of }: { met: number; of: number }): string => `${met} of ${of}`;

export const dollars = (cost: number | null): string =>
  cost === null ? "an unknown amount" : `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;

/** Locale data takes 15 ms to load, so it is left alone for a number that has no thousands. */
export const counted = (count: number, noun: string): string =>
  `${Number.isInteger(count) && count < 1000 ? count : count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export function elapsed(seconds: number): string {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** Local time as YYYYMMDD_HHMMSS. */
export function timestamp(date: Date): string {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
}
