// Runs the rules of `--on-condition`: it queues a disable or a drain for each rabbit whose Node has had a rule's
// condition for long enough. A rule acts once for each occurrence, which lasts from when the condition appears until it
// clears.
import type { ClusterCache } from "@/lib/cluster/cache";
import { type Chance, type Clock, isoTime } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import { remainingStages } from "@/lib/maintenance/actions/actions";
import type { PausedRules } from "@/lib/maintenance/engine/paused-rules";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isAwayFromFlux } from "@/lib/maintenance/scheduling/limits";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { canDrainComputes, returnsToFlux } from "@/lib/model/actions/traits";
import { conditionMet, matches, type Rule, ruleText } from "@/lib/model/rabbits/node-rules";
import type { Request } from "@/lib/maintenance/actions/situation";
import { ACTIONS } from "@/lib/model/actions/names";
import { isOnlyPlanned } from "@/lib/maintenance/operations/step-progress";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { Condition } from "@/lib/model/objects/objects";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import type { Database } from "@/lib/store/database";
import type { ItemOn } from "@/lib/store/shelves";
import { StoredMap } from "@/lib/store/stored-map";
import type { Planner } from "@/lib/maintenance/requests/planner";

export type RuleSettings = DrainPolicy & {
  onCondition: Rule[];
  onConditionAction: "disable" | "drain";
  onConditionDryRun: boolean;
  readOnly: boolean;
};

type Needs = {
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  computeManagement: ComputeManagement;
  paused: PausedRules;
  planner: Planner;
  clock: Clock;
  chance: Chance;
  log: Log;
  settings: RuleSettings;
};

/** So that many conditions which appear together make one operation, and not one each. */
const RUN_AT_MOST_EVERY = 500;
/** A condition's age is measured by the system clock, which can jump. So no timer is trusted for longer than this. */
const RUN_AT_LEAST_EVERY = 60_000;

type Occurrence = ItemOn<"occurrences">;
type Due = { rabbit: Rabbit; condition: Condition; start: number };

export class RuleRunner {
  readonly #occurrences: StoredMap<"occurrences" | "dry-run occurrences">;
  readonly #request: Request;
  readonly #queue: WorkQueue;

  constructor(private readonly needs: Needs) {
    const { settings, database, clock, chance } = needs;
    const onError = (error: unknown) => this.#report(error);
    const run = () => database.transaction(() => this.#runRules());
    this.#queue = new WorkQueue(run, { clock, chance, onError, restFor: RUN_AT_MOST_EVERY });

    this.#occurrences = new StoredMap(database, settings.onConditionDryRun ? "dry-run occurrences" : "occurrences");
    this.#request = {
      action: settings.onConditionAction,
      actor: "rule",
      source: "rule",
      force: false,
      override: false,
    };
  }

  start(): void {
    const { settings, record, cache, operations } = this.needs;
    if (!settings.readOnly) this.#cancelOrphans();
    if (settings.onCondition.length === 0) return;
    cache.on("object", () => this.wake());
    cache.on("status", () => this.wake());
    operations.on("step", (step) => {
      // A rule passes over a rabbit that has a step under way, so it gets another chance when there is none.
      if (!isUnfinished(step) || isOnlyPlanned(step)) this.wake();
    });
    record.on("entry", ({ action, outcome, rabbit }, before) => {
      const isNewAct = before === null && outcome !== "refused";
      const isPutBack = isNewAct && ACTIONS.some((known) => known === action && returnsToFlux(known));
      try {
        if (isPutBack) this.#leaveAlone(rabbit);
      } catch (error) {
        this.#report(error);
      }
    });
  }

  wake(): void {
    this.#queue.wake("rules");
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #report(error: unknown): void {
    this.needs.log.error({ err: error }, "the rules cannot run at the moment");
  }

  /** Cancels the steps of rules that Warren had before its restart, and no longer has. */
  #cancelOrphans(): void {
    const { operations, settings } = this.needs;
    const rules = settings.onConditionDryRun ? [] : settings.onCondition;
    for (const { id, occurrence, operation } of operations.active().filter(isUnfinished)) {
      if (!occurrence) continue;
      const isItsRule = (rule: Rule) => matches(rule, occurrence);
      if (operation.request.action === settings.onConditionAction && rules.some(isItsRule)) continue;
      operations.update(id, { state: "cancelled", message: "Its rule is no longer in force." });
    }
  }

  /** Acts on every occurrence that has lasted long enough. Returns the milliseconds until it should run again. */
  #runRules(): number {
    const { cache, settings, paused, clock } = this.needs;
    if (!cache.live || !cache.index.readable.has("nodes")) return Infinity;
    let lookAgainIn = Infinity;
    for (const rule of settings.onCondition) {
      const due = cache.rabbits().flatMap((rabbit): Due[] => {
        const found = this.#track(rabbit, rule);
        if (!found || found.handled) return [];
        const left = found.start + rule.lastsFor - clock.now();
        if (left > 0) lookAgainIn = Math.min(lookAgainIn, left, RUN_AT_LEAST_EVERY);
        return left <= 0 && this.#hasWork(rabbit) ? [{ rabbit, ...found }] : [];
      });
      if (due.length === 0 || paused.get("rules")) continue;
      due.sort((a, b) => a.start - b.start || compareNames(a.rabbit.name, b.rabbit.name));
      for (const { rabbit } of due) this.#markHandled(rabbit, rule);
      if (settings.onConditionDryRun) this.#recordDryRun(rule, due);
      else this.#addSteps(rule, due);
    }
    return lookAgainIn;
  }

  /**
   * Whether the rule has anything to do on the rabbit. It never replaces a step that is under way, and it leaves a
   * drained rabbit alone, as that is expected to be powered off.
   */
  #hasWork(rabbit: Rabbit): boolean {
    if (rabbit.drained) return false;
    const { operations, settings: policy, clock } = this.needs;
    const situation = {
      rabbit,
      request: this.#request,
      policy,
      now: clock.now(),
      made: [],
      quietFor: null,
      faults: [],
    };
    return operations.underWayOn(rabbit.name).length === 0 && remainingStages(situation).length > 0;
  }

  #addSteps(rule: Rule, due: Due[]): void {
    const { operations, computeManagement, clock, chance } = this.needs;
    const drainComputes = canDrainComputes(this.#request.action) && computeManagement.isOn;
    const operation = {
      id: chance.id(),
      time: isoTime(clock.now()),
      request: { ...this.#request, ...(drainComputes && { drainComputes }) },
      reason: reasonOf(rule),
      caller: null,
    };
    const drafts = due.map(({ rabbit, condition }) => ({
      rabbit: rabbit.name,
      found: rabbit,
      occurrence: condition,
      sawOut: isAwayFromFlux(rabbit),
    }));
    operations.create(operation, null, drafts);
  }

  #recordDryRun(rule: Rule, due: Due[]): void {
    const { cache, record, planner } = this.needs;
    const { action, actor, source } = this.#request;
    const names = due.map(({ rabbit }) => rabbit.name);
    const plan = planner.plan(this.#request, names, (name) => cache.rabbit(name), new Map());
    for (const { name, verdict, findings } of plan.rabbits) {
      const message = [`The rule would ${action} it (${verdict}).`, ...findings.map((finding) => finding.message)].join(
        " ",
      );
      record.add({ source, actor, action, rabbit: name, outcome: "dry-run", reason: reasonOf(rule), message });
    }
  }

  /**
   * Someone has put the rabbit back in spite of its conditions. No rule takes it out again until they have cleared and
   * come back.
   */
  #leaveAlone(name: string): void {
    const rabbit = this.needs.cache.rabbit(name);
    if (rabbit) for (const rule of this.needs.settings.onCondition) this.#markHandled(rabbit, rule);
  }

  #markHandled(rabbit: Rabbit, rule: Rule): void {
    const found = this.#track(rabbit, rule);
    if (found)
      this.#occurrences.set(keyOf(rabbit, rule), {
        status: found.status,
        since: found.since,
        start: found.start,
        handled: true,
      });
  }

  /** Brings the stored occurrence in line with the Node, and returns it. Undefined if the Node lacks the condition. */
  #track(rabbit: Rabbit, rule: Rule): (Occurrence & { condition: Condition }) | undefined {
    const key = keyOf(rabbit, rule);
    const condition = conditionMet(rabbit, rule);
    const known = this.#occurrences.get(key);
    if (known && !condition) this.#occurrences.delete(key);
    if (!condition) return undefined;
    if (known?.since === condition.since) return { ...known, condition };
    // A new transition time usually means a new occurrence. But under a rule such as Ready!=True, a Node that goes from
    // Unknown to False has not been well in between, so its occurrence goes on.
    const { status, since } = condition;
    const goesOn = known !== undefined && rule.negated && known.status !== status;
    const occurrence = goesOn
      ? { ...known, since, status }
      : { status, since, start: since ? Date.parse(since) : this.needs.clock.now(), handled: false };
    this.#occurrences.set(key, occurrence);
    return { ...occurrence, condition };
  }
}

const keyOf = ({ name }: Rabbit, { type, negated, status }: Rule) =>
  `${name} ${type.toLowerCase()}${negated ? "!" : ""}=${status}`;
const reasonOf = (rule: Rule) => `Node condition ${ruleText(rule)}`;
