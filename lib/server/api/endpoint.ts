import type { z } from "zod";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { badFields } from "@/lib/common/field-faults";
import { refuseUnclear } from "./as-written";
import { faultOf } from "./schema-faults";
import type { Declared, Returnable, WithNoSurplus } from "./reply-check";

/** Who is calling, and how. `hangUp` resets the HTTP connection, and is absent when a page or a server action calls. */
export type Call = { caller: Caller; headers: Headers; hangUp?: () => void };

export type Description = {
  /** `{name}` in the path takes that field of the input. The other fields are the query of a GET, or a POST's body. */
  route: `${"GET" | "POST"} /${string}`;
  summary: string;
  input: z.ZodObject;
  /** A content type, for a reply that is not JSON. A schema serves `tsc` and the OpenAPI document, and is not run. */
  reply: Declared;
  status?: number;
  /** For a route whose refusals hold more than the usual fields. */
  failure?: z.ZodType;
};

/**
 * Defines an endpoint. Its `run` validates the input and then calls the handler. The type of the handler's first
 * parameter says which parts of Warren it needs, and `tsc` checks that the runtime has them all.
 *
 * The handler must return exactly the fields of `reply`, or `tsc` fails. The last line of its error names the field.
 * The check cannot see into a function that declares its return type, where a spread could add a field unnoticed. Let
 * such a function end in `satisfies` instead, as `toRow` does.
 */
export function endpoint<
  Route extends Description["route"],
  Input extends z.ZodObject,
  Reply extends Declared,
  Needs,
  Returned extends Returnable<Reply>,
>(
  description: Omit<Description, "route" | "input" | "reply"> & { route: Route; input: Input; reply: Reply },
  handle: ((needs: Needs, input: z.output<Input>, call: Call) => Returned) & WithNoSurplus<Returned, Reply>,
) {
  return {
    ...description,
    run(needs: Needs, given: unknown, call: Call): Returnable<Reply> {
      refuseUnclear(description.input, given);
      const parsed = description.input.safeParse(given, { error: faultOf }) as z.ZodSafeParseResult<z.output<Input>>;
      if (parsed.success) return handle(needs, parsed.data, call);
      throw badFields(
        parsed.error.issues.map(({ path, message }) => ({ field: path.join(".") || "body", fault: message })),
      );
    },
  };
}
