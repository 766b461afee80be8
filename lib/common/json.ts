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
