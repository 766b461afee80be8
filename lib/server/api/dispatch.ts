// Calls an endpoint by name, for pages and server actions, and says what a failure looks like to any caller.
import type { FieldFault } from "@/lib/common/field-faults";
import { isRefusal, type ErrorReply, Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { type EndpointName, ENDPOINTS, type ReplyOf } from "./endpoints";
import type { Parts } from "./parts";

/** `plan` is the new preview, when the one that was confirmed no longer holds. */
export type Failure = {
  error: ErrorReply;
  faults?: FieldFault[];
  plan?: Plan;
  suggestion?: string;
  leftover?: true;
  command?: string;
};
export type Result<Reply> = { reply: Reply; error?: never } | Failure;

export function asRefusal({ services }: Parts, error: unknown): Refusal {
  if (isRefusal(error)) {
    if (error.cause) services.log.warn({ cause: messageOf(error.cause) }, error.message);
    return error;
  }
  services.log.error({ err: error }, "a request failed");
  return new Refusal(500, "internal", "Warren failed. Its log has the cause.");
}

export const failureOf = ({ code, message, extra }: Refusal): Failure => ({ error: { code, message }, ...extra });

export const headersFor = (status: number): Record<string, string> => ({
  ...(status === 401 && { "www-authenticate": "Bearer" }),
  ...(status === 429 && { "retry-after": "60" }),
});

export async function callByName<Name extends EndpointName>(
  parts: Parts,
  name: Name,
  headers: Headers,
  input: unknown,
) {
  try {
    return {
      reply: await ENDPOINTS[name].run({ ...parts, headers, caller: await parts.access.admit(headers) }, input),
    } as Result<ReplyOf<Name>>;
  } catch (error) {
    return failureOf(asRefusal(parts, error));
  }
}
