import { readdirSync } from "node:fs";
import { basename, join } from "node:path";

/** What Claude Code sends on the next prompt of the home's first conversation. */
export function claudePayload(home: string, prompt: string) {
  const folder = join(home, ".claude/projects/-demo");
  const [name] = readdirSync(folder);
  const [session_id, transcript_path] = [basename(name, ".jsonl"), join(folder, name)];
  return { session_id, transcript_path, cwd: home, hook_event_name: "UserPromptSubmit", prompt };
}
