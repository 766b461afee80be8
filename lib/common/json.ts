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
 * JSON that has been written ahead of time, with the type of the value that it holds. The mark exists only for the type
 * checker, which can then compare a reply that is put together from such pieces with the reply's schema.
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
