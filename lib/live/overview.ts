import { ruleText } from "@/lib/maintenance/rules";
import { ledgerOf } from "@/lib/operations/admission";
import type { Services } from "@/lib/operations/services";
import type { Overview } from "./messages";

export function overviewOf(services: Services): Overview {
  const { settings, cache, database, operations, paused, resources } = services;
  const { nodeTaint, drainScope, managedNamespaces, settle, drainBuffer, onCondition } = settings;
  const steps = operations.active();
  const count = (wanted: keyof Overview["steps"]) => steps.filter(({ state }) => state === wanted).length;
  const rules = {
    conditions: onCondition.map(ruleText),
    action: settings.onConditionAction,
    dryRun: settings.onConditionDryRun,
    paused: paused.get("rules") ?? null,
  };
  return {
    ...cache.status(),
    cluster: settings.clusterName ?? resources.api.connection.name,
    demo: settings.demo,
    readOnly: settings.readOnly,
    recordFault: database.fault,
    policy: { nodeTaint, drainScope, managedNamespaces, settle, drainBuffer },
    limits: settings.limits.length === 0 ? [] : (ledgerOf(services, cache.rabbits())?.use() ?? null),
    rules: onCondition.length > 0 ? rules : null,
    steps: { running: count("running"), waiting: count("waiting"), "needs-answer": count("needs-answer") },
  };
}
