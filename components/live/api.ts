// How the browser calls the server. Reads go to the JSON routes with `read`. Changes go to the server actions in
// app/actions.ts, wrapped in `replyOf`.
import type { Failure, Result } from "@/lib/server/api/dispatch";
import type { FieldAt, ReadPath, ReplyAt } from "@/lib/server/api/endpoints";
import { isBlank } from "@/lib/common/words";
import { failureText } from "@/components/forms/box-labels";

const SIGNED_OUT = "Your sign-in has ended. Reload the page to sign in again.";

/** The server answered with an error, as opposed to not answering. */
export class Refused extends Error {
  constructor(readonly failure: Failure) {
    super(failure.error.code === "unauthenticated" ? SIGNED_OUT : failureText(failure));
  }
}

export const isSignedOut = (error: unknown): error is Refused =>
  error instanceof Refused && error.failure.error.code === "unauthenticated";

/** The server refuses an empty value, so a blank input becomes undefined and is left out of the request. */
export const unlessBlank = (text: string | null | undefined) => (text && !isBlank(text) ? text : undefined);

type Fields<Name extends PropertyKey = string> = Partial<Record<Name, string | number | null>>;
export type FieldsAt<Path extends ReadPath> = Fields<FieldAt<Path>>;

/** The fields that are not blank, as strings. */
export const filledIn = (fields: Fields) =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) => {
      const text = unlessBlank(value?.toString());
      return text ? [[name, text] as const] : [];
    }),
  );

export function withQuery(path: string, query: Fields): string {
  const given = new URLSearchParams(filledIn(query)).toString();
  return given ? `${path}?${given}` : path;
}

/**
 * The URL of an API route. A field that the path names, as in "/jobs/{id}", goes into the path, and the rest into the
 * query.
 */
export function addressOf<Path extends ReadPath>(path: Path, fields: FieldsAt<Path> = {}): string {
  const given = filledIn(fields);
  const query = Object.entries(given).filter(([name]) => !path.includes(`{${name}}`));
  const filled = path.replaceAll(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(given[name] ?? ""));
  return withQuery(`/api/v1${filled}`, Object.fromEntries(query));
}

export async function read<Path extends ReadPath>(path: Path, fields?: FieldsAt<Path>): Promise<ReplyAt<Path>> {
  const response = await fetch(addressOf(path, fields), { signal: AbortSignal.timeout(20_000) });
  const body: unknown = await response.json();
  if (!response.ok) throw new Refused(body as Failure);
  return body as ReplyAt<Path>;
}

/**
 * When the sign-in has ended, Warren's HTTP server refuses a server action before Next sees it. To the page that looks
 * like a network failure, so this makes a plain read to tell the two apart.
 */
async function whyUnanswered(cause: unknown): Promise<Error> {
  const refused = await read("/overview").catch((error: unknown) => error);
  if (isSignedOut(refused)) return refused;
  return new Error("Warren did not answer. It is safe to try again: a repeated request acts once.", { cause });
}

/** Awaits a server action and returns its reply. Throws `Refused` if the server answered with an error. */
export async function replyOf<Reply>(call: Promise<Result<Reply>>): Promise<Reply> {
  const result = await call.catch(async (cause: unknown) => {
    throw await whyUnanswered(cause);
  });
  if (result.error) throw new Refused(result);
  return result.reply;
}
