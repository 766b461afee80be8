// What must not leave the site in a support bundle.

/** `last-applied-configuration` holds a copy of the whole object, environment and all. */
const PRIVATE_FIELD = /^(env|envFrom|httpHeaders|managedFields)$|last-applied-configuration|token|secret|passw/i;
/** A container's are lists. A copy's command is text, and is evidence. */
const COMMAND_LINE = /^(args|command)$/;

const TOKENS = [
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=\bBearer )[\w.~+/=-]{8,}/gi,
  /(?<=(?:token|secret|password)\\?["']?\s{0,3}[=:]\s{0,3}\\?["']?)[^\s"'\\,]+/gi,
];

export const withoutTokens = (text: string) =>
  TOKENS.reduce((rest, token) => rest.replaceAll(token, "[removed]"), text);

export const redactedJson = (value: unknown) =>
  JSON.stringify(
    value,
    (key, field: unknown) => {
      if (PRIVATE_FIELD.test(key) || (COMMAND_LINE.test(key) && Array.isArray(field))) return undefined;
      return typeof field === "string" ? withoutTokens(field) : field;
    },
    2,
  );
