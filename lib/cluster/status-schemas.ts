import * as z from "zod";
import { KINDS } from "./kinds/kinds";

const kind = z.enum(KINDS);

export const clusterStatusSchema = z.object({
  ready: z.boolean().describe("Warren has read the whole cluster once"),
  showable: z.boolean().describe("Storages and Nodes are read, so the fleet can be shown with the rest unknown"),
  reading: z.array(kind).describe("The kinds of object that the first full read still waits for"),
  trouble: z
    .object({
      code: z
        .enum(["connecting", "unreachable", "incomplete", "forbidden", "no-dws"])
        .describe("Incomplete means that Storages and Nodes are live, but not the rest"),
      since: z.string(),
      cause: z.string(),
    })
    .nullable()
    .describe("Why the view of the cluster is not live, or null when it is"),
  unreadable: z
    .array(z.object({ kind, why: z.enum(["forbidden", "not-installed", "failing"]), cause: z.string() }))
    .describe("The kinds that Warren does without"),
  polled: z.array(kind).describe("The kinds that Warren cannot watch, and lists again and again"),
});
