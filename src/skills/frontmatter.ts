import matter from "gray-matter";
import { withLf } from "./lines.ts";

export interface Frontmatter {
  /** Past the BOM and, where there is one, the closing `---` line. */
  bodyStart: number;
  data: Record<string, unknown>;
  /** Why the stricter hosts would not read it. */
  problem?: string;
}

const OPENING = /^\uFEFF?---\w*[ \t]*\r?\n/;
const CLOSING = /(?<=\n)---[ \t]*(?:\r?\n|$)/;
const TOP_LEVEL_FIELD = /^([\w-]+):[ \t]*(.*(?:\n[ \t]+.*)*)/gm;
const MAX_YAML_CHARACTERS = 64_000;
const MAX_YAML_VALUES = 20_000;

/** Only gray-matter's YAML engine is ever called, so a `---js` header cannot reach its script engine. */
const yamlEngine = (matter as unknown as { engines: { yaml: { parse(text: string): unknown } } }).engines.yaml;

export function readFrontmatter(text: string): Frontmatter {
  const afterBom = text.startsWith("\uFEFF") ? 1 : 0;
  if (!OPENING.test(text)) return { bodyStart: afterBom, data: {} };
  const closing = CLOSING.exec(text);
  if (!closing) return { bodyStart: afterBom, data: {}, problem: "has no closing --- line" };

  const bodyStart = closing.index + closing[0].length;
  const yaml = withLf(text.slice(text.indexOf("\n") + 1, closing.index));
  const parsed = yaml.length > MAX_YAML_CHARACTERS ? undefined : (yamlMapping(yaml) ?? yamlMapping(quoted(yaml)));
  if (!parsed) return { bodyStart, data: fieldsAsText(yaml), problem: "is not valid YAML, or is too large" };
  // YAML reads `name: 007` as a number; hosts show what was typed.
  if (parsed.name != null && typeof parsed.name !== "string") parsed.name = fieldsAsText(yaml).name;
  return { bodyStart, data: parsed };
}

/** A YAML document's top-level mapping; nothing if it is invalid, or its aliases multiply it beyond reason. */
export function yamlMapping(yaml: string): Record<string, unknown> | undefined {
  try {
    const value = yamlEngine.parse(yaml) ?? {};
    const isMapping = typeof value === "object" && !Array.isArray(value);
    return isMapping && !expandsTooFar(value) ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

function expandsTooFar(root: object): boolean {
  const values: unknown[] = [root];
  for (const value of values) {
    if (typeof value === "object" && value !== null) values.push(...Object.values(value));
    if (values.length > MAX_YAML_VALUES) return true;
  }
  return false;
}

/** The repair that hosts make for `description: a: b`: quote each top-level value that does not parse. */
function quoted(yaml: string): string {
  return yaml.replace(TOP_LEVEL_FIELD, (field: string, key: string, value: string) =>
    value.startsWith("\n") || yamlMapping(field) ? field : `${key}: ${JSON.stringify(asText(value))}`,
  );
}

function fieldsAsText(yaml: string): Record<string, string> {
  return Object.fromEntries([...yaml.matchAll(TOP_LEVEL_FIELD)].map(([, key, value = ""]) => [key, asText(value)]));
}

function asText(value: string): string {
  return value
    .replace(/^[|>][+-]?\n/, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2");
}
