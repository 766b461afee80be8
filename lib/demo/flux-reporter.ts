// The demo's `warren watch-flux --manage-computes`. It makes up Flux's reports from the demo's cluster, and runs the
// real compute manager against drains that are kept in memory.
import { setTimeout as sleep } from "node:timers/promises";
import { ComputeManager } from "@/lib/client/reporter/compute-manager";
import type { ClusterCache } from "@/lib/cluster/cache";
import { present } from "@/lib/common/collections";
import type { ComputeOrders } from "@/lib/maintenance/computes/compute-orders";
import type { FluxReport } from "@/lib/record/jobs/flux/flux-report";
import { FAILED_UNMOUNT, LOST_LINK } from "@/lib/model/flux/drains";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { hasRun } from "@/lib/model/jobs/job-words";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { JOB_NAMES } from "./fleet/jobs";
import { FluxDrains } from "./flux-drains";

type Needs = { cache: ClusterCache; jobs: JobBoard; computeOrders: ComputeOrders };

const REPORT_EVERY = 3000;
const COMMAND_TAKES = 500;
const HOUR = 3600;
const LIMITS = [2 * HOUR, 8 * HOUR, 24 * HOUR];

/** The demo has a Workflow that has long been ready in a middle state. It plays a job that Flux no longer knows. */
const isForgotten = ({ ready, state, since }: WorkflowObject) =>
  ready && state !== "PreRun" && state !== "Proposal" && Date.now() - Date.parse(since) > HOUR * 1000;

/** As in Flux, a job gets its expiration when it gets its nodes, and keeps that after it ends. */
function jobOf(workflow: WorkflowObject): FluxReport["jobs"][number] {
  const { name, user, state, since } = workflow;
  const kind = user ?? 0;
  const known = [name.replace("fluxjob-", ""), `user${kind}`, JOB_NAMES[kind % JOB_NAMES.length] ?? null] as const;
  if (state === "Proposal") return [...known, null, "queued", null];
  const limit = LIMITS[kind % LIMITS.length] ?? HOUR;
  const started = Date.parse(since) / 1000;
  if (hasRun(workflow)) return [...known, started, "ending", started - limit];
  // Some of the demo's jobs are older than their time limit. Extend it by whole limits, so that it ends in the future.
  const expiration = started + limit * Math.ceil((Date.now() / 1000 - started + 1) / limit);
  return [...known, expiration, "running", started];
}

async function manageComputes({ cache, computeOrders }: Needs, drains: FluxDrains): Promise<never> {
  const hosts = () => compressHostlist(cache.rabbits().flatMap(({ computes }) => computes.map(({ name }) => name)));
  const manager = new ComputeManager(
    "demo",
    {
      hosts: async () => hosts(),
      readDrains: async () => drains.read(),
      run: (command) => sleep(COMMAND_TAKES).then(() => drains.run(command)),
    },
    (call) => computeOrders.takeCall(call),
  );
  for (;;) await manager.turn().catch(() => sleep(REPORT_EVERY));
}

export function startFluxReporter(needs: Needs) {
  const {
    cache,
    jobs: { flux },
  } = needs;
  const drains = new FluxDrains();
  /** The computes whose link was down at the last report. flux-coral2 drains each once, and never undrains it. */
  let unlinked = new Set<string>();
  const drain = (reason: string, ...links: ({ name: string } | undefined)[]) =>
    drains.run({ does: "drain", reason, computes: present(links).map(({ name }) => name) });
  function report() {
    if (!cache.live) return;
    const rabbits = cache.rabbits();
    const isFirst = !flux.hasReported;
    if (isFirst) {
      // Drains for a visitor to find: links that have come back, a hardware fault, and one hidden by another's reason.
      const [first, second, ...rest] = rabbits.findLast(isOpenToFlux)?.computes ?? [];
      drain(LOST_LINK, second, ...rest.slice(0, 6));
      drain("bad memory", first);
      drain(FAILED_UNMOUNT, second);
    }
    const links = rabbits.flatMap(({ computes }) => computes);
    const down = links.filter(({ status }) => status !== "Ready");
    drain(LOST_LINK, ...down.filter(({ name }) => !unlinked.has(name)));
    unlinked = new Set(down.map(({ name }) => name));
    const { workflows, computes } = cache.index.tables;
    const hasJob = (compute: string) => computes.tagged(compute).some(({ key }) => workflows.get(key));
    flux.take({
      took: 0,
      partial: false,
      marksComputes: "drain",
      longestLimit: null,
      policyLimit: Math.max(...LIMITS),
      jobs: workflows
        .all()
        .filter((workflow) => workflow.name.startsWith("fluxjob-") && !isForgotten(workflow))
        .map(jobOf),
      nodes: [
        { hostlist: compressHostlist(links.map(({ name }) => name)), state: "up", reason: null },
        ...[...drains.read().drained].map(([hostlist, { reason, reasons }]) => ({
          hostlist,
          state: hasJob(hostlist) ? ("draining" as const) : ("drained" as const),
          reason,
          reasons,
        })),
      ],
    });
    if (isFirst) void manageComputes(needs, drains);
  }
  cache.on("status", () => {
    if (!flux.view) report();
  });
  setInterval(report, REPORT_EVERY).unref();
}
