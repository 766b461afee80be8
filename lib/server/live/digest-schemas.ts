import * as z from "zod";

export const digestLineSchema = z.object({
  topic: z.enum(["began", "ended", "noted"]),
  name: z.string().describe("What it is about: a hostlist, another subject, or nothing"),
  text: z.string(),
  by: z.string().nullable().describe("The person or tool, where that is known"),
  path: z.string().describe("Warren's page that says more"),
});
