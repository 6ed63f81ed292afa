/** The keywords of JSON Schema that a grammar enforces. Others, such as `minimum` and `pattern`, are left to the caller. */
interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  minLength?: number;
  maxLength?: number;
}

/** llama.cpp refuses a grammar with much larger repeat counts. */
const MAX_REPEATS = 1000;

// The space after a comma or colon is free: it joins the next token, and it is how the model learned JSON.
const JSON_RULES = String.raw`
comma ::= "," " "?
colon ::= ":" " "?
char ::= [^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" char* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,15})?
boolean ::= "true" | "false"
null ::= "null"
object ::= "{" (string colon value (comma string colon value)*)? "}"
array ::= "[" (value (comma value)*)? "]"
value ::= object | array | string | number | boolean | null
`;

/** A llama.cpp grammar (GBNF) for one line of JSON that follows the schema, with every property in the schema's order. */
export function jsonGrammar(root: Schema): string {
  const itemRules: string[] = [];

  function expression(schema: Schema): string {
    if ("const" in schema) return literal(schema.const);
    if (schema.enum) return either(schema.enum.map(literal));
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) return either(choices.map(expression));
    if (Array.isArray(schema.type)) return either(schema.type.map((type) => expression({ ...schema, type })));
    if (schema.type === "object" && schema.properties) return object(schema.properties);
    if (schema.type === "array") return array(schema);
    if (schema.type === "string") return `"\\"" char${repeats(schema.minLength ?? 0, schema.maxLength)} "\\""`;
    return schema.type ?? "value";
  }

  function object(properties: Record<string, Schema>): string {
    const members = Object.entries(properties).map(([name, value]) => `${literal(name)} colon ${expression(value)}`);
    return `"{" ${members.join(" comma ")} "}"`;
  }

  function array({ items = {}, minItems = 0, maxItems = Infinity }: Schema): string {
    if (maxItems === 0) return '"[]"';
    const item = `item${itemRules.push(expression(items)) - 1}`;
    const list = `${item} (comma ${item})${repeats(Math.max(0, minItems - 1), maxItems - 1)}`;
    return `"[" (${list})${minItems ? "" : "?"} "]"`;
  }

  const start = `root ::= ${expression(root)}`;
  return [start, ...itemRules.map((rule, index) => `item${index} ::= ${rule}`), JSON_RULES].join("\n");
}

function repeats(min: number, max = Infinity): string {
  return `{${min},${max > MAX_REPEATS ? "" : max}}`;
}

function either(choices: string[]): string {
  return `(${choices.join(" | ")})`;
}

/** GBNF quotes text as JSON does. */
function literal(value: unknown): string {
  return JSON.stringify(JSON.stringify(value));
}
