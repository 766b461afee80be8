// The shapes of a request, a stage and a finding, as the JSON API shows them and the record stores them.
import * as z from "zod";
import { ACTIONS } from "@/lib/model/actions/names";
import { costSchema } from "@/lib/model/jobs/job-schemas";

export const WORK_ENDS = ["report", "reboot"] as const;

export const timingSchema = z.object({
  notBefore: z.string().optional().describe("Nothing is written before this time"),
  dueBy: z.string().optional().describe("When its rabbits should be ready"),
  window: z.string().optional().describe("When rabbits may go out, such as Mon-Fri 22:00-06:00 America/Los_Angeles"),
  atOnce: z.number().optional().describe("The most of its rabbits that may be out at once"),
});

export const rollOptionsSchema = z.object({
  workEnds: z.enum(WORK_ENDS).optional().describe("For a roll: what ends the work"),
  expectFirmware: z.string().optional().describe("For a roll: the version that every drive must have afterwards"),
  expectReboot: z.boolean().optional().describe("For a roll: the check waits for a new boot id"),
  healthyFor: z.string().optional().describe("For a roll: how long a rabbit must stay well first, such as 2m"),
  stopAfter: z.number().optional().describe("For a roll: so many failures pause it"),
  firstWave: z.number().optional().describe("For a roll: so many must come back well before the others go"),
  run: z.string().optional().describe("For a roll: the name of the worker's command that does the work"),
});

/** Each operation is stored with its request in this shape. A new field must be optional, or get a migration. */
export const requestSchema = z.object({
  action: z.enum(ACTIONS),
  actor: z.string().describe("Who asked for it"),
  source: z.enum(["warren", "rule"]).describe("Whether a person asked for it, or a rule on node conditions"),
  force: z.boolean().describe("It drains now, although jobs are running or cannot be read"),
  override: z.boolean().describe("It goes past the limits and the drain buffer"),
  ignoresStatus: z.boolean().optional().describe("A drain evicts although the Storage's status still reads Ready"),
  drainComputes: z
    .boolean()
    .optional()
    .describe("The rabbits' computes are drained in Flux too. Left out where no reporter could do that"),
  planned: z
    .boolean()
    .optional()
    .describe("Its steps may begin much later. Until they do, they cancel nothing, and nothing cancels them"),
  ...timingSchema.shape,
  ...rollOptionsSchema.shape,
});

/** The eviction or deletion of one pod. Steps store such writes in this shape. */
export const podChangeSchema = z.object({
  kind: z.enum(["evict", "delete-pod"]),
  pod: z.object({ namespace: z.string(), name: z.string(), uid: z.string() }),
});

/** A stage that writes nothing, and waits for something instead. */
export const waitSchema = z.object({
  wait: z.enum(["jobs", "computes", "settle", "software", "safe", "work", "check", "healthy"]),
});

const FINDING_CODES = [
  "clears-fence",
  "clears-reason",
  "computes-drained",
  "computes-not-drained",
  "computes-return",
  "computes-unknown",
  "computes-unmanaged",
  "continues-drain",
  "controller-down",
  "drain-buffer",
  "drain-scope",
  "ends-outage",
  "evicts-other-pods",
  "finalizer",
  "flux-drained",
  "flux-ignores-cordon",
  "flux-may-place",
  "flux-undrain",
  "forbidden",
  "free-at",
  "grace-period",
  "in-roll",
  "in-service",
  "job-past-due",
  "jobs-finish",
  "jobs-running",
  "jobs-unknown",
  "late-jobs",
  "limit-override",
  "missed-start",
  "misses-due-time",
  "needs-approval",
  "nnf-pods-remain",
  "no-hold",
  "no-node",
  "no-worker",
  "node-alive",
  "node-unknown",
  "nothing-to-do",
  "open-fault",
  "open-problem",
  "other-operation",
  "other-reason",
  "other-storage",
  "persistent-storage",
  "planned",
  "pods-left",
  "pods-stay",
  "pods-unknown",
  "read-only",
  "replaces-operation",
  "replaces-reason",
  "stale",
  "start-by",
  "starts-later",
  "status-ignored",
  "still-out",
  "taints-off",
  "taken-meanwhile",
  "testing-mode",
  "unknown-rabbit",
  "waits-for-jobs",
  "waits-for-slot",
  "waits-for-status",
  "work-under-way",
] as const;

export const findingSchema = z.object({
  code: z.enum(FINDING_CODES),
  level: z
    .enum(["info", "warning", "blocker"])
    .describe("A warning must be acknowledged, and a blocker stops the action on this rabbit"),
  // The message never names the rabbit, so that equal findings can be grouped under one hostlist.
  message: z.string(),
  subjects: z
    .array(z.string())
    .optional()
    .describe("The jobs, pods, file systems or reasons that it is about. Accepting it covers none that turn up later"),
  computes: z.string().optional().describe("A hostlist of the computes that its Flux command names"),
  command: z.string().optional().describe("The command that its message ends with"),
  cost: costSchema.nullable().optional().describe("What that command loses"),
  routine: z
    .literal(true)
    .optional()
    .describe("It is usual for the action, or the plan's figures say it already, so a preview may fold it away"),
});
