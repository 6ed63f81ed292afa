import { distance } from "fastest-levenshtein";
import { parseDocument } from "yaml";
import { UsageError } from "../core/errors.ts";
import { readTextFile, unfenced } from "../core/text-file.ts";

export type Settings = Map<string, unknown>;

const BEFORE_VALUE = /^[ \u00A0]*(?:[\w-]+:|-)?[ \u00A0]*/gm;

/** `max-cost`, `max_cost`, `maxCost` and `--max-cost` are one key. */
const folded = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

function unknownKey(key: string, known: string[], where: string): UsageError {
  const gap = (name: string): number => distance(folded(key), folded(name));
  const [near] = known.filter((name) => gap(name) <= Math.max(2, key.length / 3)).sort((a, b) => gap(a) - gap(b));
  return new UsageError(`${where}: "${key}" is not a setting.`, {
    hint: near ? `Did you mean "${near}"?` : `The settings are: ${known.join(", ")}.`,
  });
}

/** A mapping's entries under their proper names. A key with no value is as good as absent. */
export function settingsIn(mapping: unknown, known: string[], where: string): Settings {
  if (!(mapping instanceof Map)) {
    throw new UsageError(`${where} must hold lines of the form "key: value".`, {
      hint: "Use an ASCII colon, with a space after it.",
    });
  }
  const settings: Settings = new Map();
  for (const [key, value] of mapping) {
    const name = known.find((each) => folded(each) === folded(String(key)));
    if (!name) throw unknownKey(String(key), known, where);
    if (settings.has(name)) throw new UsageError(`${where} sets "${name}" twice.`, { hint: "Keep one." });
    if (value !== null && !["", "~", "null"].includes(value)) settings.set(name, value);
  }
  return settings;
}

/** Every value is read as text, so that it means here just what it means after a flag. */
export async function readMapping(path: string): Promise<unknown> {
  const saved = unfenced(await readTextFile(path, { maxBytes: 100_000 }));
  // Text copied from a web page has no-break spaces, which YAML does not take for spaces.
  const text = saved.replace(BEFORE_VALUE, (start) => start.replaceAll("\u00A0", " "));
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { schema: "failsafe" });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    throw new UsageError(`${path} is not valid YAML: ${problem.message.replace(/:?\n.*/s, "")}`, {
      hint: "Indent with spaces, and put a value that holds a colon, a # or a backslash in single quotes.",
    });
  }
  try {
    return document.toJS({ mapAsMap: true }) || new Map();
  } catch (cause) {
    if (!(cause instanceof ReferenceError)) throw cause;
    throw new UsageError(`${path} is not valid YAML: ${cause.message}`, {
      hint: "Quote a value that starts with *, and write out what an alias repeats.",
    });
  }
}
