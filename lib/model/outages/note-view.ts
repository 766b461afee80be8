import type * as z from "zod";
import type { noteViewSchema } from "./outage-schemas";

/** One way in which a rabbit is out. `by` and `via` are of whoever began it, and never of the reason's author. */
export type NoteView = z.infer<typeof noteViewSchema>;
