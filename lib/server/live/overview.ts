// The overview: what the pages show that is not in any one rabbit's row, such as the connection, the limits and the
// rules.
import type { ClusterCache } from "@/lib/cluster/cache";
import { type LimitPolicy, membersOf } from "@/lib/maintenance/engine/admission/waiting-list";
import type { PausedRules } from "@/lib/maintenance/engine/paused-rules";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { RuleSettings } from "@/lib/maintenance/rules/rule-runner";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { isAtRisk } from "@/lib/record/jobs/job-list";
import { LimitCounts } from "@/lib/maintenance/scheduling/limits";
import type { OperationState } from "@/lib/maintenance/actions/progress";
import { ruleText } from "@/lib/model/rabbits/node-rules";
import type { Settings } from "@/lib/server/settings/settings";
import type { Database } from "@/lib/store/database";
import type { Overview } from "./messages";
import { workAhead } from "./work-ahead";

export type OverviewNeeds = {
  cache: ClusterCache;
  database: Database;
  observer: Observer;
  jobs: JobBoard;
  operations: OperationStore;
  computeManagement: ComputeManagement;
  paused: PausedRules;
  clusterName: string;
  settings: LimitPolicy & RuleSettings & Pick<Settings, "peer" | "demo" | "link">;
};

function countJobs(cache: ClusterCache, jobs: JobBoard): Overview["jobs"] {
  const views = cache.ready ? jobs.entries()?.map(({ view }) => view) : undefined;
  if (!views) return null;
  return {
    count: views.length,
    stuck: views.filter(({ stuck }) => stuck).length,
    atRisk: views.filter(isAtRisk).length,
  };
}

export function overviewOf(needs: OverviewNeeds) {
  const { cache, database, observer, jobs, operations, computeManagement, paused, settings, clusterName } = needs;
  const { nodeTaint, drainScope, managedNamespaces, settle, drainBuffer, fluxMarksComputes, onCondition } = settings;
  const steps = operations.active();
  const count = (wanted: OperationState) => steps.filter(({ state }) => state === wanted).length;
  const members = membersOf(settings, observer, () => cache.rabbits());
  const rules = {
    conditions: onCondition.map(ruleText),
    action: settings.onConditionAction,
    dryRun: settings.onConditionDryRun,
    paused: paused.get("rules") ?? null,
  };
  return {
    ...cache.status(),
    cluster: clusterName,
    peers: settings.peer.map(({ name, url }) => ({ name, url })),
    demo: settings.demo,
    readOnly: settings.readOnly,
    recordFault: database.fault,
    policy: { nodeTaint, drainScope, managedNamespaces, settle, drainBuffer, fluxMarksComputes },
    limits: members && new LimitCounts(settings.limits, members).use(),
    rules: onCondition.length > 0 ? rules : null,
    flux: jobs.flux.status(),
    managesComputes: computeManagement.isOn,
    ahead: workAhead(steps),
    jobs: countJobs(cache, jobs),
    links: settings.link,
    operations: operations.underWayIds().length,
    steps: { running: count("running"), waiting: count("waiting"), "needs-answer": count("needs-answer") },
  } satisfies Omit<Overview, "problems">;
}
