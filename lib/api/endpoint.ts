import type { z } from "zod";
import type { Caller } from "@/lib/access/caller";
import { present } from "@/lib/common/collections";
import { badRequest, refuseUnclear } from "./as-written";
import type { Parts } from "./parts";

/** `hangUp` resets the connection. A call by name has none. */
export type Call = Parts & { caller: Caller; headers: Headers; hangUp?: () => void };

export type Description = {
  /** `{name}` in the path takes that field of the input. The other fields are the query of a GET, or a POST's body. */
  route: `${"GET" | "POST"} /${string}`;
  summary: string;
  input: z.ZodObject;
  /** A media type, for a reply that is not JSON. */
  reply: z.ZodType | string;
  status?: number;
};

export function endpoint<Route extends Description["route"], Input extends z.ZodObject, Reply>(
  description: Omit<Description, "route" | "input"> & { route: Route; input: Input },
  handle: (call: Call, input: z.output<Input>) => Reply,
) {
  return {
    ...description,
    run(call: Call, given: unknown): Reply {
      refuseUnclear(description.input, given);
      const { data, error } = description.input.safeParse(given) as z.ZodSafeParseResult<z.output<Input>>;
      if (data) return handle(call, data);
      throw badRequest(error?.issues.map(({ path, message }) => present([path.join("."), message]).join(": ")) ?? []);
    },
  };
}
