import { membersOf } from "@/lib/maintenance/engine/admission/waiting-list";
import type { Services } from "@/lib/maintenance/engine/services";
import { isAtRisk } from "@/lib/record/jobs/job-list";
import { LimitCounts } from "@/lib/maintenance/scheduling/limits";
import type { OperationState } from "@/lib/maintenance/actions/progress";
import { ruleText } from "@/lib/model/rabbits/node-rules";
import type { Overview } from "./messages";
import { workAhead } from "./work-ahead";

function countJobs({ cache, jobs }: Services): Overview["jobs"] {
  const views = cache.ready ? jobs.entries()?.map(({ view }) => view) : undefined;
  if (!views) return null;
  return {
    count: views.length,
    stuck: views.filter(({ stuck }) => stuck).length,
    atRisk: views.filter(isAtRisk).length,
  };
}

export function overviewOf(services: Services): Omit<Overview, "problems"> {
  const { settings, cache, database, operations, paused, clusterName } = services;
  const { nodeTaint, drainScope, managedNamespaces, settle, drainBuffer, fluxMarksComputes, onCondition } = settings;
  const steps = operations.active();
  const count = (wanted: OperationState) => steps.filter(({ state }) => state === wanted).length;
  const members = membersOf(services, () => cache.rabbits());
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
    flux: services.jobs.flux.status(),
    managesComputes: services.computeManagement.isOn,
    ahead: workAhead(steps),
    jobs: countJobs(services),
    links: settings.link,
    operations: operations.underWayIds().length,
    steps: { running: count("running"), waiting: count("waiting"), "needs-answer": count("needs-answer") },
  };
}
