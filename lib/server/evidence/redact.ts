// What must not leave the site in a support bundle.
import { namesSecret, REMOVED, withoutSecrets } from "./secrets";

/** `last-applied-configuration` holds a copy of the whole object, environment and all. */
const PRIVATE_FIELD = /^(env|envFrom|httpHeaders|managedFields)$|last-applied-configuration/;
/**
 * A container's `args` and `command` are lists, and are removed. The `command` of a data movement is a string, and is
 * kept as evidence.
 */
const COMMAND_LINE = /^(args|command)$/;

function redactedField(key: string, field: unknown): unknown {
  if (PRIVATE_FIELD.test(key) || (COMMAND_LINE.test(key) && Array.isArray(field))) return undefined;
  if (field && field !== true && namesSecret(key)) return REMOVED;
  return typeof field === "string" ? withoutSecrets(field) : field;
}

/** A file's content with its secrets removed. Text stays text, and anything else becomes JSON. */
export const redacted = (content: unknown) =>
  typeof content === "string" ? withoutSecrets(content) : JSON.stringify(content, redactedField, 2);
