// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import * as z from "zod";
import { looseObject as object, array, string, boolean } from "zod";
import { STATES } from "@/lib/model/rabbits/states";
import { count, targetsOnly, text } from "@/lib/server/api/fields";
import { problem } from "./problem-schemas";

export const rabbitName = z.object({ name: z.string().trim().toLowerCase() });
export const taintCheckRequest = targetsOnly.extend({ taint: z.string().describe("key[=value]:Effect") });

const pod = object({
  namespace: string(),
  name: string(),
  rabbit: string(),
  graceEnds: text,
  cause: text,
  restarts: z.number(),
  lastExit: text.describe("Why a container last ended, such as OOMKilled"),
  waiting: text.describe("Why a container is not running, such as CrashLoopBackOff"),
  images: array(string()),
});

const row = object({
  name: string(),
  status: string().describe("The Storage's status.status, or Unknown"),
  disabled: boolean(),
  drained: boolean(),
  reason: text,
  by: text.describe("Who took it out"),
  reasonBy: text.describe("The reason's author, where that is someone else"),
  since: text,
  notes: array(
    object({
      kind: z.enum(["Drained", "Disabled", "Cordoned", "Offline"]),
      reason: text,
      by: text,
      via: text.describe("The tool"),
      since: text,
      reworded: object({ by: text, via: text }).optional().describe("Who gave the reason, where that came later"),
      earlier: array(object({ reason: string(), by: text, via: text })).optional(),
      olderReason: string().optional().describe("A reason that may be from an earlier outage"),
    }),
  ).describe("Each way in which it is out. The row's reason, by and since are all those of one of them"),
  jobCount: count,
  freeAt: text.describe("When the last of its jobs reaches its limit, where Flux reports that of all"),
  terminatingCount: count,
  inService: boolean().describe("Flux may use it, and it can run the jobs"),
  capacity: count.describe("The total in bytes, or null"),
  allocated: count.describe("The bytes in use now, or null"),
  taints: array(object({ key: string(), value: string().optional(), effect: string() })),
  states: array(z.enum(STATES)),
  problems: array(problem).describe("Its open ones"),
  attention: array(
    object({ code: string(), urgent: boolean(), problem: string(), remedy: string(), known: boolean() }),
  ).describe("The same, in short"),
  powerOff: text.describe("Set when the rabbit is safe to power off"),
});

export const fleet = object({ stale: boolean(), rabbits: array(row) });
export const rabbit = row.extend({
  jobs: array(object({ workflow: string(), jobId: string(), state: string() })).nullable(),
  pods: array(pod).nullable(),
  computes: array(object({ name: string(), status: string() })),
  drives: array(object({ slot: string(), status: string(), holds: z.enum(["drive", "nothing", "unknown"]) })).describe(
    "Every slot",
  ),
});

export const terminatingPods = object({ stale: boolean(), pods: array(pod).nullable() });
export const taintCheck = object({
  stale: boolean(),
  workloads: array(
    object({
      kind: string(),
      name: string(),
      outcome: z.enum(["evicted", "kept-off"]),
      rabbits: string(),
      immutable: boolean(),
    }),
  ),
  toleration: object({}),
});
