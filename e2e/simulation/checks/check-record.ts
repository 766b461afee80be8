// Check 5: compares the audit record with the writes that the API server really applied.
import { describeChange } from "@/lib/maintenance/actions/changes";
import type { History } from "../history";
import type { Json } from "../world/objects";
import type { Site } from "../site";

/** The changes that leave no sign of who made them, each with the writes of others that have the same effect. */
const LOOKS_LIKE: Record<string, string[]> = {
  "stop-jobs": ["stop-jobs", "drain"],
  drain: ["drain"],
  lift: ["lift", "undrain"],
  undrain: ["lift", "undrain"],
  "clear-drain-note": ["clear-drain-note"],
  evict: ["evict", "drain"],
  enable: ["enable"],
  cordon: ["cordon"],
  uncordon: ["uncordon"],
  "mark-waiting": ["mark-waiting"],
  "unmark-waiting": ["unmark-waiting"],
};

export function checkRecord({ checks, world }: History, site: Site) {
  const { operations } = site.life ?? {};
  const entries = site.database.all<Json>(
    "SELECT id, actor, source, action, rabbit, outcome, message, details FROM audit",
  );
  const steps = site.database
    .all<{ id: string }>("SELECT id FROM operations")
    .flatMap(({ id }) => operations?.stepsOf(id) ?? []);

  for (const step of steps) {
    const entry = entries.find(({ id }) => id === step.id);
    if (checks.damaged.has(`${site.name} ${step.id}`)) {
      if (entry.outcome !== "failed") checks.fail(6, `The damaged step for ${step.rabbit} does not show as failed.`);
      continue;
    }
    const applied = checks.writes.applied
      .filter((write) => write.site === site && write.step === step.id)
      .map(({ what }) => what.replace(" first", ""));
    const recorded: string[] = JSON.parse(entry.details).changes.map(({ change }: Json) => change);
    const byOthers = [
      ...checks.writes.byOthers,
      ...checks.writes.applied.filter((write) => write.site !== site),
    ].filter(({ rabbit }) => rabbit === step.rabbit);
    for (const kind of new Set([...applied, ...step.made.map((change) => change.kind)])) {
      const made = step.made.filter((change) => change.kind === kind).map(describeChange);
      const claims = recorded.filter((words) => made.some((change) => words.startsWith(change)));
      const times = applied.filter((what) => what === kind).length;
      const sure = claims.filter((words) => !words.includes("may not have")).length;
      // Excuse: the reply was lost, and someone else made the same change. Warren cannot tell whose was applied.
      const twins = checks.writes.wentUnanswered(site, step.id)
        ? byOthers.filter(({ what }) => LOOKS_LIKE[kind]?.includes(what.replace(" first", ""))).length
        : 0;
      if (claims.length < times)
        checks.fail(
          5,
          `${kind} was applied to ${step.rabbit} ${times} times, and is on record ${claims.length} times.`,
        );
      if (sure > times + twins) checks.fail(5, `The record claims a ${kind} of ${step.rabbit} that was never applied.`);
    }
  }

  const refusals = entries.filter(({ id, outcome }) => outcome === "refused" && !steps.some((step) => step.id === id));
  if (refusals.some(({ rabbit }) => rabbit && !world.past.has(rabbit)))
    checks.fail(5, "A refusal is on record for a rabbit that does not exist.");
  const viewers = refusals
    .filter(({ actor, details }) => actor === "viewer" && !JSON.parse(details).operation)
    .map(({ action, rabbit, message }) => [action, rabbit, message].join());
  // Each crash excuses one repeat, since Warren remembers only in memory what it has refused.
  if (viewers.some((refusal) => viewers.filter((other) => other === refusal).length > 1 + site.crashes))
    checks.fail(5, "The same refusal is on record twice.");
}
