// What `warren watch-flux` would report of the demo's Flux.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { FluxReport } from "@/lib/jobs/flux-report";
import type { FluxReports } from "@/lib/jobs/flux-reports";
import { FAILED_UNMOUNT, LOST_LINK } from "@/lib/model/flux/drains";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { hasRun } from "@/lib/model/jobs/job-words";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";

const REPORT_EVERY = 3000;
const HOUR = 3600;
const NAMES = ["lammps", "hacc", "amg-sweep", "quicksilver", "train-llm"];
const LIMITS = [2 * HOUR, 8 * HOUR, 24 * HOUR];

/** The job that was left ready in the middle of its way is the one that Flux has forgotten. */
const isForgotten = ({ ready, state, since }: WorkflowObject) =>
  ready && state !== "PreRun" && state !== "Proposal" && Date.now() - Date.parse(since) > HOUR * 1000;

/** As in Flux, a job has its expiration from the moment that it gets its nodes, and keeps it after its end. */
function jobOf(workflow: WorkflowObject): FluxReport["jobs"][number] {
  const { name, user, state, since } = workflow;
  const kind = user ?? 0;
  const known = [name.replace("fluxjob-", ""), `user${kind}`, NAMES[kind % NAMES.length] ?? null] as const;
  if (state === "Proposal") return [...known, null, "queued", null];
  const [limit, started] = [LIMITS[kind % LIMITS.length] ?? HOUR, Date.parse(since) / 1000];
  if (hasRun(workflow)) return [...known, started, "ending", started - limit];
  // An old exhibit has had its limit extended.
  const expiration = started + limit * Math.ceil((Date.now() / 1000 - started + 1) / limit);
  return [...known, expiration, "running", started];
}

export function startFluxReporter(cache: ClusterCache, flux: FluxReports) {
  /** The reasons of each. Flux never undrains a compute, and shows only the first. */
  const drained = new Map<string, string[]>();
  function report() {
    if (!cache.live) return;
    const rabbits = cache.rabbits();
    if (drained.size === 0) {
      const [first, second, ...rest] = rabbits.findLast(isOpenToFlux)?.computes ?? [];
      for (const { name } of rest.slice(0, 6)) drained.set(name, [LOST_LINK]);
      if (first) drained.set(first.name, ["bad memory"]);
      if (second) drained.set(second.name, [LOST_LINK, FAILED_UNMOUNT]);
    }
    const links = rabbits.flatMap(({ computes }) => computes);
    for (const { name, status } of links) if (status !== "Ready" && !drained.has(name)) drained.set(name, [LOST_LINK]);
    const { workflows, computes } = cache.index.tables;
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
        ...[...drained].map(([hostlist, reasons]) => ({
          hostlist,
          state: computes.tagged(hostlist).length > 0 ? ("draining" as const) : ("drained" as const),
          reason: reasons[0] ?? null,
          reasons,
        })),
      ],
    });
  }
  cache.on("status", () => flux.view ?? report());
  setInterval(report, REPORT_EVERY).unref();
}
