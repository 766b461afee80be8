import * as z from "zod";
import { podHealthSchema, podRoleSchema } from "@/lib/model/objects/object-schemas";

export const podViewSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  role: podRoleSchema.describe("Which of NNF's pods it is. A job's container is job, and any other pod is other"),
  phase: z.string(),
  ready: z.boolean(),
  graceEnds: z.string().nullable().describe("When its grace period ends. Null unless it is Terminating"),
  scheduler: z.string().describe("The name of the Kubernetes scheduler that placed it"),
  ...podHealthSchema.shape,
  rabbit: z.string(),
  cause: z.string().nullable().describe("Why a Terminating pod is likely to linger"),
  nodeDown: z.boolean().describe("No kubelet answers there, so its log cannot be read"),
  clearable: z.boolean().describe("Warren can clear it once its grace period has ended"),
  uncountedBySlurm: z.boolean().describe("Slurm Bridge manages its Node, and another scheduler placed it"),
});

/** A workload that a taint would affect. */
export const workloadSchema = z.object({
  kind: z.string().describe("The kind of the pods' owner, such as DaemonSet, or Pod for a pod that has none"),
  name: z.string().describe("As namespace/name"),
  outcome: z.enum(["evicted", "kept-off"]),
  afterSeconds: z.number().describe("For how long a toleration puts the eviction off"),
  pods: z.number().describe("How many of its pods are affected"),
  rabbits: z.string().describe("A hostlist"),
  immutable: z.boolean().describe("It is a Job, whose pod template cannot be changed to take the toleration"),
});
