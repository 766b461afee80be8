import * as z from "zod";

export const rabbitLinkSchema = z.object({
  name: z.string(),
  url: z.string().describe("It has {rabbit} where a rabbit's name goes"),
});
