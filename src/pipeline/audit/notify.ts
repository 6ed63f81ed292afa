import { excerpt } from "../../core/excerpt.ts";
import { runProcess } from "../../core/process.ts";
import { redact } from "../../core/secrets.ts";
import { KEY_VARIABLES } from "../../models/endpoint.ts";

const TIMEOUT_SECONDS = 120;

/** Hands the summary to the user's notifier, and returns what went wrong, if anything did. */
export async function notify(
  command: string,
  summary: string,
  signal: AbortSignal | undefined,
): Promise<string | null> {
  // It needs its own tokens, but never a model provider's key.
  const withheld: string[] = Object.values(KEY_VARIABLES);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !withheld.includes(name)));
  const input = `${summary}\n`;
  const { failure, stderr } = await runProcess(command, { env, input, timeoutSeconds: TIMEOUT_SECONDS, signal });
  return failure ? `The notifier ${failure.message}. ${excerpt(redact(stderr), 500)}`.trim() : null;
}
