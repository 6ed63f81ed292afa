import { type Fields, fieldsOf, isFields, listOf, stringOf } from "../core/json.ts";

/** The schema as strict structured output wants it: closed objects whose optional fields are nullable instead. */
export function strictSchema(schema: Fields): Fields {
  const { $schema, default: _default, oneOf, anyOf = oneOf, ...strict } = schema;
  // zod bounds every integer by the safe range, which only bloats a grammar.
  if (strict.minimum === Number.MIN_SAFE_INTEGER) delete strict.minimum;
  if (strict.maximum === Number.MAX_SAFE_INTEGER) delete strict.maximum;
  if (anyOf) strict.anyOf = optionsOf(schema).map(strictSchema);
  if (isFields(schema.items)) strict.items = strictSchema(schema.items);
  if (!isFields(schema.properties)) return strict;
  const properties = propertiesOf(schema).map(({ name, field, required }): [string, Fields] => [
    name,
    required || allowsNull(field) ? strictSchema(field) : { anyOf: [strictSchema(field), { type: "null" }] },
  ]);
  const required = properties.map(([name]) => name);
  return { ...strict, properties: Object.fromEntries(properties), required, additionalProperties: false };
}

/** Whether strict mode can take the schema. It cannot take records, tuples or values of any type. */
export function isStrict(schema: Fields): boolean {
  if (schema.anyOf) return optionsOf(schema).every(isStrict);
  if (schema.type === "array") return isStrict(fieldsOf(schema.items));
  if (schema.type !== "object") return schema.type !== undefined;
  return schema.additionalProperties === false && propertiesOf(schema).every((p) => p.required && isStrict(p.field));
}

/** Undoes `strictSchema` in a reply: a null in an optional field means that the field is absent. */
export function withoutNullOptionals(value: unknown, schema: Fields): unknown {
  const options = optionsOf(schema);
  if (options.length > 0) return options.reduce(withoutNullOptionals, value);
  // Only as deep as the schema goes, however deep the reply is.
  if (Array.isArray(value) && schema.items)
    return value.map((item) => withoutNullOptionals(item, fieldsOf(schema.items)));
  if (!isFields(value)) return value;
  const result = { ...value };
  for (const { name, field, required } of propertiesOf(schema)) {
    if (result[name] === null && !required && !allowsNull(field)) delete result[name];
    else if (Object.hasOwn(result, name)) result[name] = withoutNullOptionals(result[name], field);
  }
  return result;
}

/** The shape in one short line, such as `{"edits": [{"find": string}, ...]}`, for a model to read. */
export function describeShape(schema: Fields): string {
  const notes = [itemCount(schema), stringOf(schema.description)].filter(Boolean).join("; ");
  return notes ? `${bareShape(schema)} (${notes})` : bareShape(schema);
}

function bareShape(schema: Fields): string {
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  if (values.length > 0) return values.map((value) => JSON.stringify(value)).join("|");
  const options = optionsOf(schema);
  if (options.length > 0) return options.map(describeShape).join("|");
  if (schema.type === "array") return `[${describeShape(fieldsOf(schema.items))}, ...]`;
  if (schema.type !== "object") return [schema.type ?? "any"].flat().join("|");
  if (!schema.properties) return `{string: ${describeShape(fieldsOf(schema.additionalProperties))}}`;
  const fields = propertiesOf(schema).map(({ name, field, required }) => {
    return `${JSON.stringify(name)}: ${describeShape(field)}${required || allowsNull(field) ? "" : "|null"}`;
  });
  return `{${fields.join(", ")}}`;
}

function itemCount({ minItems, maxItems }: Fields): string {
  if (maxItems === undefined) return minItems ? `at least ${minItems}` : "";
  if (minItems === maxItems) return `exactly ${maxItems}`;
  return minItems ? `${minItems} to ${maxItems}` : `at most ${maxItems}`;
}

function optionsOf(schema: Fields): Fields[] {
  return listOf(schema.anyOf ?? schema.oneOf).map(fieldsOf);
}

function allowsNull(schema: Fields): boolean {
  return [schema.type].flat().includes("null") || optionsOf(schema).some(allowsNull);
}

function propertiesOf(schema: Fields): { name: string; field: Fields; required: boolean }[] {
  return Object.entries(fieldsOf(schema.properties)).map(([name, field]) => ({
    name,
    field: fieldsOf(field),
    required: listOf(schema.required).includes(name),
  }));
}
