// Queues a step for each rabbit whose Node has held a rule's condition long enough, once for each occurrence.
import { type Action, putsBack, type Request } from "@/lib/maintenance/actions";
import { isUnfinished } from "@/lib/maintenance/progress";
import { conditionMet, type Rule, ruleText } from "@/lib/maintenance/rules";
import { remainingStages } from "@/lib/maintenance/stages";
import { compareNames } from "@/lib/rabbits/hostlist";
import type { Condition } from "@/lib/rabbits/objects";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { Shelf } from "@/lib/store/shelf";
import type { Planner } from "./planner";
import type { Services } from "./services";

const LOOK_EVERY = 500;

/** `start` is the condition's own transition time, or failing that, when it was first seen. */
type Occurrence = { since: string | null; start: number; handled: boolean };
type Due = { rabbit: Rabbit; condition: Condition; start: number };

export class RuleRunner {
  readonly #occurrences: Shelf<Occurrence>;
  readonly #request: Request;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Services,
    private readonly planner: Planner,
  ) {
    const { settings, database } = services;
    // What a dry run has reported must not count as done once the rules are switched on.
    this.#occurrences = new Shelf(database, settings.onConditionDryRun ? "dry-run occurrences" : "occurrences");
    this.#request = {
      action: settings.onConditionAction,
      actor: "rule",
      source: "rule",
      force: false,
      override: false,
    };
  }

  start(): void {
    const { settings, record } = this.services;
    if (!settings.readOnly) this.#cancelOrphans();
    if (settings.onCondition.length === 0) return;
    this.#timer = setInterval(() => this.#attempt(() => this.#look()), LOOK_EVERY);
    record.on("entry", ({ action, outcome, rabbit }, before) => {
      const isPutBack = before === null && putsBack(action as Action) && outcome !== "refused";
      if (isPutBack) this.#attempt(() => this.#leaveAlone(rabbit));
    });
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #attempt(work: () => void): void {
    try {
      this.services.database.transaction(work);
    } catch (error) {
      this.services.log.error({ err: error }, "the rules cannot run at the moment");
    }
  }

  /** Steps that were queued by a rule which this run of Warren no longer has. */
  #cancelOrphans(): void {
    const { operations, settings } = this.services;
    const rules = settings.onConditionDryRun ? [] : settings.onCondition;
    for (const { id, occurrence, operation } of operations.active().filter(isUnfinished)) {
      if (!occurrence) continue;
      const isItsRule = ({ type, status }: Rule) =>
        type.toLowerCase() === occurrence.type.toLowerCase() && status === occurrence.status;
      if (operation.request.action === settings.onConditionAction && rules.some(isItsRule)) continue;
      operations.update(id, { state: "cancelled", message: "Its rule is no longer in force." });
    }
  }

  #look(): void {
    const { cache, settings, paused } = this.services;
    if (!cache.live || !cache.index.readable.has("nodes")) return;
    const now = Date.now();
    for (const rule of settings.onCondition) {
      const due = cache.rabbits().flatMap((rabbit): Due[] => {
        const found = this.#track(rabbit, rule);
        const ripe = found && !found.handled && now - found.start >= rule.holdFor;
        return ripe && this.#hasWork(rabbit) ? [{ rabbit, ...found }] : [];
      });
      if (due.length === 0 || paused.get("rules")) continue;
      due.sort((a, b) => a.start - b.start || compareNames(a.rabbit.name, b.rabbit.name));
      for (const { rabbit } of due) this.#markHandled(rabbit, rule);
      if (settings.onConditionDryRun) this.#report(rule, due);
      else this.#queue(rule, due);
    }
  }

  /** A rule never replaces a step, a person's least of all. */
  #hasWork(rabbit: Rabbit): boolean {
    const { operations, settings: policy } = this.services;
    const situation = { rabbit, request: this.#request, policy, now: Date.now(), made: [], quietSince: null };
    return !operations.unfinishedOn(rabbit.name) && remainingStages(situation).length > 0;
  }

  #queue(rule: Rule, due: Due[]): void {
    const drafts = due.map(({ rabbit, condition }) => ({ rabbit: rabbit.name, found: rabbit, occurrence: condition }));
    this.services.operations.create({ request: this.#request, reason: reasonOf(rule), caller: null }, null, drafts);
  }

  #report(rule: Rule, due: Due[]): void {
    const { cache, record } = this.services;
    const { action, actor, source } = this.#request;
    const plan = this.planner.plan(
      this.#request,
      due.map(({ rabbit }) => rabbit.name),
      cache.index,
      new Map(),
    );
    for (const { name, verdict, findings } of plan.rabbits) {
      const message = [`The rule would ${action} it (${verdict}).`, ...findings.map((finding) => finding.message)].join(
        " ",
      );
      record.add({ source, actor, action, rabbit: name, outcome: "dry-run", reason: reasonOf(rule), message });
    }
  }

  /** Someone has put the rabbit back, knowing its conditions. No rule undoes that until they clear and return. */
  #leaveAlone(name: string): void {
    const rabbit = this.services.cache.rabbit(name);
    if (rabbit) for (const rule of this.services.settings.onCondition) this.#markHandled(rabbit, rule);
  }

  #markHandled(rabbit: Rabbit, rule: Rule): void {
    const found = this.#track(rabbit, rule);
    if (found) this.#occurrences.set(keyOf(rabbit, rule), { since: found.since, start: found.start, handled: true });
  }

  #track(rabbit: Rabbit, rule: Rule): (Occurrence & { condition: Condition }) | undefined {
    const key = keyOf(rabbit, rule);
    const condition = conditionMet(rabbit, rule);
    const known = this.#occurrences.get(key);
    if (known && !condition) this.#occurrences.delete(key);
    if (!condition) return undefined;
    if (known?.since === condition.since) return { ...known, condition };
    const occurrence = {
      since: condition.since,
      start: condition.since ? Date.parse(condition.since) : Date.now(),
      handled: false,
    };
    this.#occurrences.set(key, occurrence);
    return { ...occurrence, condition };
  }
}

const keyOf = ({ name }: Rabbit, { type, status }: Rule) => `${name} ${type.toLowerCase()}=${status}`;
const reasonOf = (rule: Rule) => `Node condition ${ruleText(rule)}`;
