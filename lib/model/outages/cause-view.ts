import type * as z from "zod";
import type { causeViewSchema } from "./outage-schemas";

/** One way in which a rabbit is out. `by` and `via` are of whoever began it, and never of the reason's author. */
export type CauseView = z.infer<typeof causeViewSchema>;
