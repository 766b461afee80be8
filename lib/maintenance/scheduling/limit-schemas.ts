// How much of each limit is in use, as the JSON API shows it.
import * as z from "zod";

export const groupUseSchema = z.object({
  group: z.string().describe("The labels or taints that its rabbits share, such as cabinet=x1002. Empty for the fleet"),
  out: z.number().describe("How many of its rabbits are taken out or down"),
  rabbits: z.string().describe("A hostlist of those"),
  allowed: z.number().describe("How many may be out at once"),
  total: z.number().describe("How many rabbits it has"),
});

export const limitUseSchema = z.object({
  limit: z.string().describe("In words, such as 2 per cabinet"),
  groups: z.array(groupUseSchema),
  unmatchedKeys: z.array(z.string()).describe("The limit's label or taint keys that no rabbit has"),
});
