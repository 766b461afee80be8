import type { z } from "zod";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { badFields } from "@/lib/common/field-faults";
import { refuseUnclear } from "./as-written";
import type { Parts } from "./parts";
import { faultOf } from "./schema-faults";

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
      const parsed = description.input.safeParse(given, { error: faultOf }) as z.ZodSafeParseResult<z.output<Input>>;
      if (parsed.success) return handle(call, parsed.data);
      throw badFields(
        parsed.error.issues.map(({ path, message }) => ({ field: path.join(".") || "body", fault: message })),
      );
    },
  };
}
