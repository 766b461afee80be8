import * as z from "zod";
import { driveSchema } from "@/lib/model/objects/object-schemas";

export const slotSchema = driveSchema.extend({
  holds: z
    .enum(["drive", "nothing", "unknown"])
    .describe("Unknown for a blank slot on a rabbit that has too many of them, so that some must hold dead drives"),
});

export const listedDriveSchema = z.object({
  rabbit: z.string(),
  slot: z.string().describe('For a dead drive whose slot is not known, the candidates: "1, 7 or 13"'),
  status: z.string(),
  serial: z.string().nullable(),
  model: z.string().nullable(),
  firmware: z.string().nullable(),
  wear: z.number().nullable().describe("The percentage of its rated life that is used, which can pass 100"),
  seen: z
    .boolean()
    .describe("False while its rabbit is off, drained or otherwise silent. The rest is then as last reported"),
});
