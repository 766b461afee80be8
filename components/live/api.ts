// Reads go to the JSON routes. Changes go to server actions.
import type { Failure, Result } from "@/lib/api/dispatch";
import type { EndpointName, ReplyOf } from "@/lib/api/endpoints";

export class Refused extends Error {
  constructor(readonly failure: Failure) {
    super(failure.error.message);
  }
}

export function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

export async function get<Name extends EndpointName>(path: string): Promise<ReplyOf<Name>> {
  const response = await fetch(`/api/v1${path}`, { signal: AbortSignal.timeout(20_000) });
  const body: unknown = await response.json();
  if (!response.ok) throw new Refused(body as Failure);
  return body as ReplyOf<Name>;
}

/** A server action's reply. It throws what the server refused. */
export async function replyOf<Reply>(call: Promise<Result<Reply>>): Promise<Reply> {
  const result = await call.catch((cause: unknown) => {
    throw new Error("Warren did not answer. It is safe to try again: a repeated request acts once.", { cause });
  });
  if (result.error) throw new Refused(result);
  return result.reply;
}
