import * as z from "zod";

export const fluxStatusSchema = z.object({
  state: z.enum(["none", "live", "silent"]).describe("Whether a reporter sends Warren Flux's jobs and nodes"),
  since: z.string().nullable().describe("When a silent reporter was last heard"),
  partial: z.boolean().describe("The report may lack other users' jobs, as under Flux's private mode"),
});
