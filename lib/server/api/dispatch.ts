// Calls an endpoint by name, for pages and server actions, and says what a failure looks like to any caller.
import type * as z from "zod";
import type { Log } from "@/lib/common/log";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import type { Access } from "@/lib/server/sign-in/access";
import { type EndpointName, type EndpointNeeds, ENDPOINTS, type ReplyOf } from "./endpoints";
import type { failureToConfirm } from "./schemas/failure-schemas";

export type ApiNeeds = EndpointNeeds & { access: Access; log: Log };

export type Failure = z.infer<typeof failureToConfirm>;
export type Result<Reply> = { reply: Reply; error?: never } | Failure;

/** Any error as a refusal for the caller. An unexpected one becomes a 500, and its details go only to the log. */
export function asRefusal(log: Log, error: unknown): Refusal {
  if (isRefusal(error)) {
    if (error.cause) log.warn({ cause: messageOf(error.cause) }, error.message);
    return error;
  }
  log.error({ err: error }, "a request failed");
  return new Refusal(500, "internal", "Warren failed. Its log has the cause.");
}

export const failureOf = ({ code, message, extra }: Refusal): Failure => ({ error: { code, message }, ...extra });

export const headersFor = (status: number): Record<string, string> => ({
  ...(status === 401 && { "www-authenticate": "Bearer" }),
  ...(status === 429 && { "retry-after": "60" }),
});

export async function callByName<Name extends EndpointName>(
  needs: ApiNeeds,
  name: Name,
  headers: Headers,
  input: unknown,
) {
  try {
    const caller = await needs.access.admit(headers);
    return { reply: await ENDPOINTS[name].run(needs, input, { caller, headers }) } as Result<ReplyOf<Name>>;
  } catch (error) {
    return failureOf(asRefusal(needs.log, error));
  }
}
