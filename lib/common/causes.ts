import { messageOf } from "./words";

/**
 * An error and what led to it, for the log, as fetch itself says only "fetch failed". It takes messages and codes
 * alone, and none from a parser: the rest can quote a reply, tokens and all.
 */
export function withCauses(error: unknown): string {
  if (!(error instanceof Error)) return messageOf(error);
  const { message, cause, code, error: oauthCode } = error as Error & { code?: string; error?: string };
  const name = oauthCode ?? code;
  const own = name ? `${message} (${name})` : message;
  return cause instanceof Error && cause.name !== "SyntaxError" ? `${own}: ${withCauses(cause)}` : own;
}
