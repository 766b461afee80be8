import type { z } from "zod";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { badFields } from "@/lib/common/field-faults";
import { refuseUnclear } from "./as-written";
import { faultOf } from "./schema-faults";

/** Who is calling, and how. `hangUp` resets the connection. A call by name has none. */
export type Call = { caller: Caller; headers: Headers; hangUp?: () => void };

export type Description = {
  /** `{name}` in the path takes that field of the input. The other fields are the query of a GET, or a POST's body. */
  route: `${"GET" | "POST"} /${string}`;
  summary: string;
  input: z.ZodObject;
  /** A media type, for a reply that is not JSON. */
  reply: z.ZodType | string;
  status?: number;
};

/** The type of the handler's first parameter says which parts of Warren it works with. The runtime must have them all. */
export function endpoint<Route extends Description["route"], Input extends z.ZodObject, Needs, Reply>(
  description: Omit<Description, "route" | "input"> & { route: Route; input: Input },
  handle: (needs: Needs, input: z.output<Input>, call: Call) => Reply,
) {
  return {
    ...description,
    run(needs: Needs, given: unknown, call: Call): Reply {
      refuseUnclear(description.input, given);
      const parsed = description.input.safeParse(given, { error: faultOf }) as z.ZodSafeParseResult<z.output<Input>>;
      if (parsed.success) return handle(needs, parsed.data, call);
      throw badFields(
        parsed.error.issues.map(({ path, message }) => ({ field: path.join(".") || "body", fault: message })),
      );
    },
  };
}
