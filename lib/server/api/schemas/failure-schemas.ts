// The reply to a request that Warren turns down.
import * as z from "zod";
import type { FieldFault } from "@/lib/common/field-faults";
import { planSchema } from "@/lib/maintenance/planning/plan-schemas";

const fieldFault = z.object({
  field: z.string(),
  fault: z.string().describe("It ends a sentence that the field's name begins"),
}) satisfies z.ZodType<FieldFault>;

export const failure = z.object({
  error: z.object({ code: z.string(), message: z.string() }),
  faults: z.array(fieldFault).optional().describe("With bad-request, where particular fields are at fault"),
  suggestion: z.string().optional().describe("With unknown-rabbit, where the name is that of a compute: its rabbit"),
  auth: z.enum(["local", "cluster"]).optional().describe("With unauthenticated: the setting --auth"),
});

/** The refusal of `POST /operations`, which has more fields when the plan has changed since its preview. */
export const failureToConfirm = failure.extend({
  plan: planSchema.optional().describe("With plan-changed: the plan as it is now, which can be confirmed instead"),
  differences: z
    .array(z.object({ name: z.string(), change: z.string() }))
    .optional()
    .describe("With plan-changed: what has changed for each rabbit"),
});
