// The fields of each reply that scripts can rely on. A reply may hold more.
import { z } from "zod";
import { OUTCOMES } from "@/lib/audit/entry";
import { ACTIONS } from "@/lib/maintenance/situation";
import { OPERATION_STATES, WAITS } from "@/lib/maintenance/progress";
import { STATES } from "@/lib/rabbits/states";

const { looseObject: object, array, string, number, boolean } = z;
const text = string().nullable();
const count = number().nullable().describe("Null when it cannot be read");

const finding = object({
  code: string(),
  level: z.enum(["info", "warning", "blocker"]),
  message: string(),
  caution: z.literal(true).optional().describe("A person should accept it, as they would a warning"),
});
const pod = object({ namespace: string(), name: string(), rabbit: string(), graceEnds: text, cause: text });

const row = object({
  name: string(),
  status: string().describe("The Storage's status.status, or Unknown"),
  disabled: boolean(),
  drained: boolean(),
  reason: text,
  by: text,
  since: text,
  jobCount: count,
  terminatingCount: count,
  taints: array(object({ key: string(), value: string().optional(), effect: string() })),
  states: array(z.enum(STATES)),
  attention: array(object({ code: string(), urgent: boolean(), problem: string(), remedy: string() })),
  powerOff: text.describe("Set when the rabbit is safe to power off"),
});

export const error = object({ error: object({ code: string(), message: string() }) });
export const fleet = object({ stale: boolean(), rabbits: array(row) });
export const rabbit = row.extend({
  jobs: array(object({ workflow: string(), jobId: string(), state: string() })).nullable(),
  pods: array(pod).nullable(),
  computes: array(object({ name: string(), status: string() })),
  drives: array(object({ slot: string(), status: string() })),
});

export const plan = object({
  id: string(),
  confirmation: text.describe("The text to type, if any"),
  commands: array(string()),
  rabbits: array(
    object({
      name: string(),
      verdict: z.enum(["go", "wait", "nothing", "blocked"]),
      findings: array(finding),
      evicts: array(string()),
      expectedAt: text,
    }),
  ),
});

export const started = object({ id: string() });
export const operation = object({
  id: string(),
  state: z.enum(OPERATION_STATES),
  action: z.enum(ACTIONS),
  actor: string(),
  rabbits: array(
    object({
      name: string(),
      state: z.enum(OPERATION_STATES),
      message: text,
      waitingOn: z.enum(WAITS).nullable(),
      questions: array(finding.extend({ id: string() })),
      changed: array(string()),
    }),
  ),
});
export const operations = object({ operations: array(operation) });

export const auditPage = object({
  entries: array(
    object({
      time: string(),
      actor: text,
      source: z.enum(["warren", "rule", "outside"]),
      action: string(),
      rabbit: string(),
      outcome: z.enum(OUTCOMES),
      reason: text,
      message: text,
      account: text,
      foundLater: boolean(),
    }),
  ),
  next: text,
});

export const overview = object({
  cluster: string(),
  ready: boolean(),
  trouble: object({ code: string(), since: string(), cause: string() }).nullable(),
  limits: array(
    object({
      limit: string(),
      groups: array(object({ group: string(), out: number(), allowed: number(), total: number() })),
    }),
  ).nullable(),
});
export const terminatingPods = object({ pods: array(pod).nullable() });
export const taintCheck = object({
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
export const permissions = object({
  actions: z.record(z.enum(ACTIONS), text).describe("Why each action is refused, or null"),
  override: text,
  pauseRules: text,
});
