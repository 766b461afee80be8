import { messageOf } from "./words";

/**
 * An error's message followed by those of its `cause` chain, for the log: fetch itself says only "fetch failed". Only
 * messages and codes are included, and a cause that is a SyntaxError is left out, because an error's other fields and a
 * parser's message can quote a server's reply, tokens included.
 */
export function withCauses(error: unknown): string {
  if (!(error instanceof Error)) return messageOf(error);
  const { message, cause, code, error: oauthCode } = error as Error & { code?: string; error?: string };
  const name = oauthCode ?? code;
  const own = name ? `${message} (${name})` : message;
  return cause instanceof Error && cause.name !== "SyntaxError" ? `${own}: ${withCauses(cause)}` : own;
}
