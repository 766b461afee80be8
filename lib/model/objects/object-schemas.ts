// The parts of Kubernetes objects that replies pass on.
import * as z from "zod";

export const taintSchema = z.object({
  key: z.string(),
  value: z.string().optional(),
  effect: z.string(),
  timeAdded: z.string().optional(),
});

export const tolerationSchema = z.object({
  key: z.string().optional(),
  operator: z.string().optional(),
  value: z.string().optional(),
  effect: z.string().optional(),
  tolerationSeconds: z.number().optional(),
});

export const conditionSchema = z.object({
  type: z.string(),
  status: z.string(),
  since: z.string().nullable().describe("When its status last changed"),
  reason: z.string().optional().describe("Only for a condition that names a fault"),
  message: z.string().optional().describe("Only for a condition that names a fault"),
});

export const linkSchema = z.object({
  name: z.string().describe("The compute's name"),
  status: z.string().describe("The status of its link to the rabbit, such as Ready"),
});

export const driveSchema = z.object({
  slot: z.string(),
  status: z.string(),
  model: z.string().optional(),
  serialNumber: z.string().optional(),
  firmware: z.string().optional(),
  capacity: z.number().optional().describe("In bytes"),
  wearLevel: z.number().optional().describe("The percentage of its rated life that is used, which can pass 100"),
});

export const podRoleSchema = z.enum(["node-manager", "dm-worker", "csi", "job", "other"]);

export const podHealthSchema = z.object({
  restarts: z.number().describe("Of all its containers"),
  lastExit: z.string().nullable().describe("Why a container last ended, such as OOMKilled"),
  lastExitCode: z.number().nullable(),
  lastExitAt: z.string().nullable(),
  // In a crash loop this is null for a moment at each restart.
  waiting: z.string().nullable().describe("Why a container is not running, such as CrashLoopBackOff"),
  waitingMessage: z.string().nullable(),
  images: z.array(z.string()),
  containers: z.array(z.string()).describe("Their names. One in trouble comes first, and init containers last"),
});
