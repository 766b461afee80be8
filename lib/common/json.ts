/** Undefined for text that is not JSON of that shape. */
export function parseJson<Value>(
  schema: { parse(value: unknown): Value },
  text: string | undefined,
): Value | undefined {
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

declare const holds: unique symbol;

/**
 * JSON text, tagged with the type of the value that it encodes. The tag exists only for the type checker, so that a
 * reply which is assembled from pieces serialized earlier can still be checked against the reply's schema.
 */
export type Json<Value, Form = string> = Form & { [holds]: Value };

export const toJson = <const Value>(value: Value) => JSON.stringify(value) as Json<Value>;

export const jsonList = <Item>(items: Json<Item>[]) => `[${items.join(",")}]` as Json<Item[]>;

export function jsonObject<Value extends object>(fields: { [Name in keyof Value]: Json<Value[Name]> }) {
  const members = Object.entries<string>(fields).map(([name, json]) => `${JSON.stringify(name)}:${json}`);
  // `join` would copy the text, which for a large fleet is megabytes.
  const joined = members.reduce((text, member) => (text ? `${text},${member}` : member), "");
  return `{${joined}}` as Json<Value>;
}
