import * as z from "zod";
import { inFluxSchema } from "@/lib/model/flux/flux-schemas";
import { MARKINGS } from "@/lib/model/flux/flux-view";
import { slotSchema } from "@/lib/model/hardware/hardware-schemas";
import { activeJobSchema, jobSchema, standingStorageSchema } from "@/lib/model/jobs/job-schemas";
import { conditionSchema, linkSchema, taintSchema } from "@/lib/model/objects/object-schemas";
import { causeViewSchema } from "@/lib/model/outages/outage-schemas";
import { podViewSchema } from "@/lib/model/pods/pod-schemas";
import { problemSchema } from "@/lib/model/problems/problem-schemas";
import { STATES } from "./states";

const state = z.enum(STATES);
const labels = z.record(z.string(), z.string());

export const rowSchema = z.object({
  name: z.string(),
  status: z.string().describe("The Storage's status.status, or Unknown"),
  states: z.tuple([state], state).describe("Every state that it is in, the most important first"),
  inService: z.boolean().describe("Flux may use it, and it can run the jobs. Its states then include ready"),
  disabled: z.boolean().describe("Its Storage's spec.state is Disabled"),
  drained: z.boolean().describe("Its Node has one of NNF's drain taints"),
  silent: z.boolean().describe("No kubelet answers on it. A rabbit can be offline and still answer"),
  powerOff: z.string().nullable().describe("Set, to a sentence, only while the rabbit is safe to power off"),

  reason: z.string().nullable().describe("Why it is out"),
  by: z.string().nullable().describe("Who took it out"),
  via: z.string().nullable().describe("The tool with which it was taken out"),
  reasonBy: z.string().nullable().describe("The reason's author, where that is someone else"),
  since: z.string().nullable().describe("When it went out"),
  notes: z
    .array(causeViewSchema)
    .describe("Each way in which it is out, and who began that. The row's reason, by, via and since are one of these"),
  hasNotes: z.boolean().describe("Its Storage has a reason or date annotation, in force or left over"),
  problems: z.array(problemSchema).describe("Its open ones"),

  jobCount: z.number().nullable().describe("Null when its jobs cannot be read"),
  activeJobs: z.array(activeJobSchema).describe("Also empty when its jobs cannot be read"),
  jobNames: z.array(z.string()).describe("Its jobs' ids and Workflow names, for search"),
  freeAt: z
    .string()
    .nullable()
    .describe("When the last of its jobs reaches its time limit, where Flux reports the limits of all"),
  terminatingCount: z.number().nullable().describe("Its pods that are Terminating. Null when pods cannot be read"),
  // This depends on the time, but stays current: an overdue pod opens a problem, which makes the row be built again.
  clearableCount: z.number().describe("Of those, the ones that are past their grace period and that Warren can clear"),

  capacity: z.number().nullable().describe("The total in bytes, or null for unknown"),
  allocated: z.number().nullable().describe("The bytes in use now, or null for unknown"),
  storageNames: z.array(z.string()).describe("The names of its persistent and system storage, for search"),
  readyDrives: z.number().nullable().describe("How many drives are Ready. Null while the rabbit reports nothing"),
  readyLinks: z.number().nullable().describe("The same for its links to computes"),
  computeCount: z.number(),
  computeHostlist: z.string(),
  computesAffected: z.number().describe("How many of its computes cannot use its storage"),

  nodeKnown: z.boolean().describe("False when Nodes cannot be read, so that taints and labels say nothing"),
  taints: z.array(taintSchema.omit({ timeAdded: true })),
  labels: labels.describe("Its Node's"),
  storageLabels: labels.optional().describe("Its Storage's, where it has any besides the one that makes it a rabbit"),
});

export const swapStageSchema = z.object({ label: z.string(), reached: z.boolean() });

export const rabbitDetailSchema = rowSchema.extend({
  nextStep: z.string().describe("Its state in words, and what to do next"),
  swap: z.array(swapStageSchema).describe("The stages of a hardware swap, in order. Empty if none is under way"),
  jobs: z
    .array(
      z.object({
        ...jobSchema.shape,
        ...activeJobSchema.shape,
        warning: z.string().nullable().describe("What is wrong with this rabbit for the job"),
      }),
    )
    .nullable()
    .describe("Null when they cannot be read"),
  storage: z
    .array(standingStorageSchema)
    .nullable()
    .describe("Storage that stays when its jobs end. Null when it cannot be read"),
  pods: z.array(podViewSchema).nullable().describe("Null when they cannot be read"),
  computes: z.array(linkSchema.extend(inFluxSchema.shape)),
  keepsComputesOut: z
    .boolean()
    .describe("Warren keeps its computes drained in Flux, and no operation is at work on it"),
  drives: z.array(slotSchema).describe("Every slot"),
  taintDetails: z.array(
    taintSchema.extend({ owner: z.string().describe("Who sets such a taint"), meaning: z.string() }),
  ),
  conditions: z.array(conditionSchema).describe("Its Node's"),
  testing: z.boolean().describe("Its Storage is in Testing mode, in which NNF does not update its status"),
});

export const versionSchema = z.object({
  name: z.string().describe("One of NNF's daemons"),
  images: z.string().describe("The images of its containers, with commas between"),
  count: z.number().describe("How many pods run those"),
  rabbits: z.string().describe("A hostlist"),
});

export const DRAIN_SCOPES = ["node", "namespaces"] as const;

export const drainPolicySchema = z.object({
  nodeTaint: z.boolean(),
  drainScope: z.enum(DRAIN_SCOPES),
  managedNamespaces: z.array(z.string()),
  settle: z.number().describe("In milliseconds"),
  fluxMarksComputes: z.enum(MARKINGS),
});
