// What `warren watch-flux` would report of the demo's Flux.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { FluxReport } from "@/lib/jobs/flux-report";
import type { FluxReports } from "@/lib/jobs/flux-reports";
import { LOST_LINK } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";

const REPORT_EVERY = 3000;
const HOUR = 3600;
const NAMES = ["lammps", "hacc", "amg-sweep", "quicksilver", "train-llm"];
const LIMITS = [2 * HOUR, 8 * HOUR, 24 * HOUR];

/** The job that was left ready in the middle of its way is the one that Flux has forgotten. */
const isForgotten = ({ ready, state, since }: WorkflowObject) =>
  ready && state !== "PreRun" && state !== "Proposal" && Date.now() - Date.parse(since) > HOUR * 1000;

function jobOf({ name, user, state, since }: WorkflowObject): FluxReport["jobs"][number] {
  const [id, kind] = [name.replace("fluxjob-", ""), user ?? 0];
  const [limit, started] = [LIMITS[kind % LIMITS.length] ?? HOUR, Date.parse(since) / 1000];
  // An old exhibit has had its limit extended.
  const expiration = started + limit * Math.ceil((Date.now() / 1000 - started + 1) / limit);
  return [id, `user${kind}`, NAMES[kind % NAMES.length] ?? null, state === "PreRun" ? expiration : null];
}

export function startFluxReporter(cache: ClusterCache, flux: FluxReports) {
  /** Flux never undrains a compute. */
  const drained = new Map<string, string>();
  function report() {
    if (!cache.live) return;
    const rabbits = cache.rabbits();
    if (drained.size === 0) {
      const [first, ...rest] = rabbits.findLast(isOpenToFlux)?.computes ?? [];
      for (const { name } of rest.slice(0, 6)) drained.set(name, LOST_LINK);
      if (first) drained.set(first.name, "bad memory");
    }
    const links = rabbits.flatMap(({ computes }) => computes);
    for (const { name, status } of links) if (status !== "Ready" && !drained.has(name)) drained.set(name, LOST_LINK);
    const workflows = cache.index.tables.workflows.all().filter(({ name }) => name.startsWith("fluxjob-"));
    flux.take({
      took: 0,
      partial: false,
      marksComputes: "drain",
      longestLimit: Math.max(...LIMITS),
      jobs: workflows.filter((workflow) => !isForgotten(workflow)).map(jobOf),
      nodes: [
        { hostlist: compressHostlist(links.map(({ name }) => name)), state: "up", reason: null },
        ...[...drained].map(([hostlist, reason]) => ({ hostlist, state: "drained" as const, reason })),
      ],
    });
  }
  cache.on("status", () => flux.view ?? report());
  setInterval(report, REPORT_EVERY).unref();
}
