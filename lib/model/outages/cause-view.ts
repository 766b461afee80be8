import type * as z from "zod";
import type { causeViewSchema } from "./outage-schemas";

/** A cause as a row shows it. `by` and `via` name whoever began the cause, who may not be the reason's author. */
export type CauseView = z.infer<typeof causeViewSchema>;
