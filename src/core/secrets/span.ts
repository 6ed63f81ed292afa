export type SecretKind = "key" | "token" | "password" | "private key" | "email";

export interface Secret {
  start: number;
  end: number;
  kind: SecretKind;
  /** Redaction errs towards hiding; only what looks real is a reason to refuse a file. */
  looksReal: boolean;
  /** Goes around the placeholder where it stands for a bare JSON number. */
  quote?: string;
}

/** In order of position, with overlapping finds joined so that no part of either is left showing. */
export function withoutOverlaps(secrets: Secret[]): Secret[] {
  const joined: Secret[] = [];
  for (const secret of secrets.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else joined.push({ ...secret });
  }
  return joined;
}
