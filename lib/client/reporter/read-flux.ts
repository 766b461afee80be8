// Reads Flux through its own commands, none of which changes anything.
import * as z from "zod";
import { systemClock } from "@/lib/common/clock";
import type { FluxReport } from "@/lib/record/jobs/flux/flux-report";
import { readJobs } from "./read-flux-jobs";
import { readNodes } from "./read-flux-nodes";
import { fluxOrNull, parsed } from "./run-flux";

const SECONDS_IN = { ms: 0.001, "": 1, s: 1, m: 60, h: 3600, d: 86_400 } as Record<string, number>;

const setting = (key: string, unset: string) => fluxOrNull("config", "get", `--default=${unset}`, key);

/**
 * Parses a duration in Flux's notation to seconds. 0, "inf" and anything unreadable mean no limit, and give Infinity.
 */
function limitIn(duration: string | number): number {
  const [, amount, unit = ""] = /^([\d.e+]+)(ms|[smhd])?$/.exec(String(duration).trim()) ?? [];
  return Number(amount) * (SECONDS_IN[unit] ?? 1) || Infinity;
}

const policy = z.object({ limits: z.object({ duration: z.union([z.string(), z.number()]).optional() }).optional() });
const queues = z.record(z.string(), z.object({ policy: policy.optional() }));

/**
 * The longest time limit that any queue allows a job, in seconds: 0 for no limit, null if it cannot be read. A queue's
 * own limit replaces the instance's.
 */
async function readPolicyLimit(): Promise<number | null> {
  const [ofInstance, ofQueues] = await Promise.all([setting("policy", "{}"), setting("queues", "{}")]);
  if (ofInstance === null || ofQueues === null) return null;
  const general = parsed("config get policy", policy, ofInstance).limits?.duration ?? 0;
  const own = Object.values(parsed("config get queues", queues, ofQueues)).map(
    (queue) => queue.policy?.limits?.duration ?? general,
  );
  const longest = Math.max(...(own.length > 0 ? own : [general]).map(limitIn));
  return longest === Infinity ? 0 : longest;
}

/** What flux-coral2 is configured to do to a compute that loses its rabbit. Null if that cannot be read. */
async function readMarking(): Promise<FluxReport["marksComputes"]> {
  const drains = await setting("rabbit.drain_compute_nodes", "true");
  if (drains !== "false") return drains === "true" ? "drain" : null;
  const marks = await setting("rabbit.soft_drain", "true");
  if (marks === "true") return "badrabbit";
  return marks === "false" ? "none" : null;
}

/** Whether this process runs as the Flux instance's owner, or as root at a site that lets root act as the owner. */
export async function isOwner(): Promise<boolean> {
  const user = String(process.getuid?.());
  if ((await fluxOrNull("getattr", "security.owner")) === user) return true;
  return user === "0" && (await setting("access.allow-root-owner", "false")) === "true";
}

export async function refuseNestedInstance(): Promise<void> {
  if (Number(await fluxOrNull("getattr", "instance-level")) > 0)
    throw new Error(
      "This is a nested instance of Flux, which has none of the system's jobs. Run this outside any job, with FLUX_URI unset.",
    );
}

/** Under private mode a guest sees only its own jobs. */
async function seesOnlyOwnJobs(): Promise<boolean> {
  if ((await setting("access.private-mode", "false")) === "false") return false;
  return !(await isOwner());
}

export async function readFlux(): Promise<FluxReport> {
  await refuseNestedInstance();
  const started = systemClock.elapsed();
  const { nodes, hosts } = await readNodes();
  // An instance with one host is probably a private one from `flux start`, and not the system instance. Its host can be
  // one of the fleet's computes, whose real jobs and drains it does not know. So the report is marked partial, and does
  // not call that node up.
  const isAlone = hosts === 1;
  const [isGuest, marksComputes, policyLimit, delay] = await Promise.all([
    seesOnlyOwnJobs(),
    readMarking(),
    readPolicyLimit().catch(() => null),
    setting("exec.max-start-delay-percent", "25"),
  ]);
  const jobs = await readJobs();
  return {
    partial: isGuest || isAlone,
    marksComputes,
    policyLimit,
    maxStartDelayPercent: Number(delay ?? NaN) >= 0 ? Number(delay) : undefined,
    ...jobs,
    nodes: isAlone ? nodes.map((node) => (node.state === "up" ? { ...node, state: null } : node)) : nodes,
    took: systemClock.elapsed() - started,
  };
}
