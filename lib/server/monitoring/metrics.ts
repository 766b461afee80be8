// The Prometheus metrics. Each gauge is computed when it is scraped.
import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import type { Feed } from "@/lib/server/live/feed";
import type { FleetRow } from "@/lib/server/live/messages";
import { highestWear } from "@/lib/model/hardware/drive-list";
import { type OverviewNeeds, overviewOf } from "@/lib/server/live/overview";
import { ACTIONS } from "@/lib/model/actions/names";
import { isDegraded } from "@/lib/model/objects/job-objects";
import { STUCK_KINDS } from "@/lib/record/jobs/job-view-schemas";
import { JOB_STATES } from "@/lib/model/jobs/job-words";
import type { Kind } from "@/lib/model/objects/objects";
import { isOverdue } from "@/lib/model/pods/pods";
import { keyIn, unknownAmong } from "@/lib/model/problems/problem";
import { STATES } from "@/lib/model/rabbits/states";

type Needs = OverviewNeeds & { record: AuditRecord; problemWatch: ProblemWatch; feed: Feed };

type Sample = [labels: Record<string, string>, value: number];

export function createMetrics(needs: Needs): Registry {
  const { cache, jobs, record, database, problemWatch, feed } = needs;
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  // These default metrics are gauges whose names end in _total like a counter's, which `promtool check metrics`
  // rejects.
  for (const kind of ["handles", "requests", "resources"]) registry.removeSingleMetric(`nodejs_active_${kind}_total`);

  /**
   * Defines a gauge. Where a value is unknown, `samples` must give no sample, so that it is never mistaken for zero.
   */
  function gauge(name: string, help: string, labelNames: string[], samples: () => Sample[]) {
    const metric: Gauge = new Gauge({
      name: `warren_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect() {
        metric.reset();
        // For a gauge with no labels, reset() leaves a sample of 0.
        metric.remove({});
        for (const [labels, value] of samples()) metric.set(labels, value);
      },
    });
  }
  const whenReady = (samples: () => Sample[]) => () => (cache.status().ready ? samples() : []);
  const limitUse = (field: "out" | "allowed") =>
    whenReady(() =>
      (overviewOf(needs).limits ?? []).flatMap(({ limit, groups }) =>
        groups.map((use): Sample => [{ limit, group: use.group }, use[field]]),
      ),
    );

  gauge(
    "rabbits",
    "Rabbits in each state. A rabbit can be in several.",
    ["state"],
    whenReady(() => {
      const rows = feed.rows();
      return STATES.map((state) => [{ state }, rows.filter(({ states }) => states.includes(state)).length]);
    }),
  );
  gauge(
    "fleet_size",
    "All rabbits.",
    [],
    whenReady(() => [[{}, feed.rows().length]]),
  );
  gauge(
    "rabbits_needing_attention",
    "Rabbits with an urgent problem that is not known.",
    [],
    whenReady(() => [
      [{}, feed.rows().filter((row) => unknownAmong(row.problems).some(({ urgent }) => urgent)).length],
    ]),
  );
  gauge("problem", "1 for each problem that is not known.", ["about", "rabbit", "code", "urgent"], () =>
    unknownAmong(problemWatch.current().all()).map(({ id, rabbit, code, urgent }) => [
      { about: keyIn(id), rabbit: rabbit ?? "", code, urgent: String(urgent) },
      1,
    ]),
  );
  gauge("lingering_pods", "Pods on rabbits that are Terminating past their grace period.", [], () => {
    if (!cache.index.readable.has("pods")) return [];
    const overdue = cache.index.tables.pods.all().filter((pod) => isOverdue(pod, Date.now()) && cache.rabbit(pod.node));
    return [[{}, overdue.length]];
  });
  /** The number of jobs with each value of a field. */
  const jobsBy = (label: string, field: "state" | "stuckKind", values: readonly string[]) => () => {
    const all = cache.ready ? jobs.entries() : null;
    if (!all) return [];
    return values.map((value): Sample => [{ [label]: value }, all.filter(({ view }) => view[field] === value).length]);
  };
  const ifReadable = (kinds: Kind[], value: () => number) =>
    whenReady(() => (kinds.every((kind) => cache.index.readable.has(kind)) ? [[{}, value()]] : []));
  const rabbitsWith = (code: string) =>
    ifReadable(
      ["workflows", "servers"],
      () => feed.rows().filter((row) => unknownAmong(row.problems).some((one) => one.code === code)).length,
    );
  gauge("jobs", "Jobs in each state of their Workflow.", ["state"], jobsBy("state", "state", JOB_STATES));
  gauge("stuck_jobs", "Stuck jobs of each kind.", ["kind"], jobsBy("kind", "stuckKind", STUCK_KINDS));
  gauge("rabbits_holding_up_jobs", "Rabbits that hold up a stuck job.", [], rabbitsWith("holds-up-job"));
  gauge(
    "rabbits_with_leftover_storage",
    "Rabbits with storage that has outlived its owner.",
    [],
    rabbitsWith("leftover-storage"),
  );
  gauge(
    "degraded_file_systems",
    "Persistent file systems with a degraded RAID.",
    [],
    ifReadable(
      ["persistentstorageinstances"],
      () => cache.index.tables.persistentstorageinstances.all().filter(isDegraded).length,
    ),
  );
  const byRabbit = (valueOf: (row: FleetRow) => number | null) =>
    whenReady(() =>
      feed.rows().flatMap((row): Sample[] => {
        const value = valueOf(row);
        return value === null ? [] : [[{ rabbit: row.name }, value]];
      }),
    );
  gauge(
    "capacity_bytes",
    "A rabbit's total space, in service or not.",
    ["rabbit"],
    byRabbit(({ capacity }) => capacity),
  );
  gauge(
    "used_bytes",
    "The space in use on a rabbit.",
    ["rabbit"],
    byRabbit(({ allocated }) => allocated),
  );
  gauge(
    "drive_wear_max_ratio",
    "The share of its rated life that a rabbit's most worn drive has used. It can pass 1.",
    ["rabbit"],
    byRabbit(({ name }) => {
      const rabbit = cache.rabbit(name);
      const wear = rabbit && highestWear(rabbit);
      return wear === null ? null : wear / 100;
    }),
  );
  gauge("limit_out", "Rabbits that are out in each group of a limit.", ["limit", "group"], limitUse("out"));
  gauge("limit_allowed", "Rabbits that may be out in each group of a limit.", ["limit", "group"], limitUse("allowed"));
  gauge("operation_steps", "Unfinished steps of operations, one for each rabbit.", ["state"], () =>
    Object.entries(overviewOf(needs).steps).map(([state, count]) => [{ state }, count]),
  );
  gauge("watch_age_seconds", "Time since each readable kind was last known to be current.", ["kind"], () =>
    cache.watchers
      .filter(({ state }) => state !== "forbidden" && state !== "not-installed")
      .map(({ kind, lastContact }) => [{ kind }, (Date.now() - lastContact) / 1000]),
  );
  gauge("stale", "1 while the view of the cluster is not live.", [], () => [[{}, Number(!cache.live)]]);
  gauge("record_failing", "1 while the audit record cannot be written.", [], () => [
    [{}, Number(database.fault !== null)],
  ]);

  const outcomes = new Counter({
    name: "warren_outcomes_total",
    help: "Audit entries that reached their outcome.",
    labelNames: ["source", "action", "outcome"],
    registers: [registry],
  });
  // Prometheus sees no increase in a series that starts at 1, so an alert would miss the first failure.
  for (const source of ["warren", "rule"]) {
    for (const action of ACTIONS) {
      for (const outcome of ["done", "failed", "partial", "refused"]) outcomes.inc({ source, action, outcome }, 0);
    }
  }
  record.on("entry", ({ source, action, outcome }, before) => {
    if (outcome !== before?.outcome && outcome !== "pending" && outcome !== "waiting")
      outcomes.inc({ source, action, outcome });
  });
  return registry;
}
