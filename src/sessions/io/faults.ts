import { fieldsOf, stringOf } from "../../core/json.ts";

/** A fault of a file's content, which reading it again would not mend. The message is the reason to report. */
export class Unusable extends Error {}

const REASONS: Record<string, string> = {
  ENOENT: "the file is gone, or is a link to nothing",
  ELOOP: "a link that leads in a circle",
  EACCES: "no permission to read it",
  EPERM: "no permission to read it",
};

/** Says why without the error's own message, which may quote what was being read. */
export function whyUnreadable(error: unknown): string {
  if (error instanceof Unusable) return error.message;
  const { code, name, errstr } = fieldsOf(error);
  return REASONS[stringOf(code)] ?? `could not be read (${stringOf(errstr) || stringOf(code) || stringOf(name)})`;
}
