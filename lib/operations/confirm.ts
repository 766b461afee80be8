// Turns a plan into an operation: authorize, read fresh, plan again, compare, record.
import type { Caller } from "@/lib/access/caller";
import { KINDS } from "@/lib/cluster/resources";
import { unique } from "@/lib/common/collections";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { duration, listed, messageOf } from "@/lib/common/words";
import { confirms, LONGEST_REASON, needsReason, type Request } from "@/lib/maintenance/actions";
import { blockerIn, warningsIn } from "@/lib/maintenance/findings";
import { freshNeeds } from "@/lib/maintenance/fresh-needs";
import { acts, type Plan, type PlanStep, stillHoldsAs } from "@/lib/maintenance/plan";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import { joinRabbit } from "@/lib/rabbits/rabbit";
import type { NewStep } from "./operation-store";
import { PLAN_LASTS, type Planner } from "./planner";
import type { Queue } from "./queue";
import { readFor } from "./read-for";
import type { Services } from "./services";

export type Confirmation = {
  planId: string;
  reason?: string | null;
  confirmation?: string | null;
  acknowledge?: string[];
};
type Attempt = { caller: Caller; request: Request; shown: Plan; reason: string | null };

/** One line of plain text, as other tools print it in tables. */
const tidyReason = (reason: string) =>
  reason
    .toWellFormed()
    .replaceAll(/[\s\p{Cc}]+/gu, " ")
    .trim() || null;

function refuseIfAllBlocked({ rabbits }: Plan): void {
  if (rabbits.some(({ verdict }) => verdict !== "blocked")) return;
  const blockers = rabbits.flatMap(({ findings }) => blockerIn(findings) ?? []);
  const denied = blockers.find(({ code }) => code === "forbidden" || code === "read-only");
  if (denied) throw new Refusal(403, denied.code, denied.message);
  throw new Refusal(
    409,
    "blocked",
    unique(blockers.map(({ message }) => message))
      .slice(0, 3)
      .join(" "),
  );
}

function refuseIfIncomplete({ shown, reason }: Attempt, { confirmation, acknowledge = [] }: Confirmation): void {
  if (!reason && needsReason(shown.action)) throw new Refusal(400, "reason-required", "Give a reason.");
  if (reason && reason.length > LONGEST_REASON) {
    throw new Refusal(400, "reason-too-long", `A reason can have ${LONGEST_REASON} characters at most.`);
  }
  if (!confirms(confirmation ?? "", shown.confirmation)) {
    throw new Refusal(400, "confirmation-required", `Type "${shown.confirmation}" to confirm.`);
  }
  const codes = unique(shown.rabbits.flatMap(({ findings }) => warningsIn(findings).map(({ code }) => code)));
  const open = codes.filter((code) => !acknowledge.includes(code));
  if (open.length > 0) throw new Refusal(400, "acknowledgement-required", `Acknowledge ${listed(open, 10)}.`);
}

function draftOf(step: PlanStep, index: ObjectIndex): NewStep {
  const draft = { rabbit: step.name, found: joinRabbit(index, step.name), accepted: warningsIn(step.findings) };
  if (step.verdict === "blocked")
    return { ...draft, state: "failed", refused: true, message: blockerIn(step.findings)?.message };
  if (step.verdict === "nothing") {
    return { ...draft, state: "done", message: step.findings.find(({ code }) => code === "nothing-to-do")?.message };
  }
  const pods = step.stages.flatMap((stage) => ("pod" in stage && stage.kind === "delete-pod" ? [stage.pod.uid] : []));
  return { ...draft, pods: pods.length > 0 ? pods : undefined };
}

export class Confirmer {
  constructor(
    private readonly services: Services,
    private readonly planner: Planner,
    private readonly queue: Queue,
  ) {}

  /** Returns the operation's id, and the same one again for a repeated request. */
  async confirm(caller: Caller, given: Confirmation): Promise<string> {
    const earlier = this.#earlier(caller, given.planId);
    if (earlier) return earlier;
    const kept = this.planner.find(given.planId, caller);
    if (!kept) {
      const message = `That plan is unknown, or older than ${duration(PLAN_LASTS)}. Nothing was changed. Preview it again.`;
      throw new Refusal(409, "plan-expired", message);
    }
    const attempt = { caller, request: kept.request, shown: kept.plan, reason: tidyReason(given.reason ?? "") };
    try {
      refuseIfAllBlocked(attempt.shown);
      refuseIfIncomplete(attempt, given);
      return await this.#checkAndStart(attempt);
    } catch (error) {
      const refusal = isRefusal(error)
        ? error
        : new Refusal(
            503,
            "cluster-unreachable",
            `The cluster cannot be read, so nothing was changed: ${messageOf(error)}.`,
          );
      this.#recordRefusal(attempt, refusal);
      throw refusal;
    }
  }

  #earlier(caller: Caller, planId: string): string | undefined {
    const operation = this.services.operations.confirmedFrom(planId);
    return operation?.request.actor === caller.name ? operation.id : undefined;
  }

  async #checkAndStart(attempt: Attempt): Promise<string> {
    const { services, planner } = this;
    const { caller, request, shown } = attempt;
    const names = shown.rabbits.map(({ name }) => name);
    const [denials, index] = await Promise.all([
      planner.denials(caller, request, names, services.permissions.fresh(caller)),
      readFor(services, { names, ...freshNeeds([request.action], services.settings) }),
    ]);

    // No await from here to the record, so that a double click cannot get between the check and the act.
    const earlier = this.#earlier(caller, shown.id);
    if (earlier) return earlier;
    const fresh = planner.plan(request, names, index, denials);
    if (fresh.rabbits.every((step, at) => shown.rabbits[at] && stillHoldsAs(shown.rabbits[at], step))) {
      return this.#start(attempt, fresh, index);
    }
    if (denials.size === names.length) refuseIfAllBlocked(fresh);
    const everything = await readFor(services, { names, kinds: KINDS });
    const plan = planner.keep(planner.plan(request, names, everything, denials), request);
    throw new Refusal(409, "plan-changed", "Things have changed since the preview, so nothing was written.", { plan });
  }

  #start({ caller, request, shown, reason }: Attempt, fresh: Plan, index: ObjectIndex): string {
    const { database, operations, record } = this.services;
    const { operation, steps } = database.transaction(() => {
      for (const { name } of fresh.rabbits.filter(({ verdict }) => verdict !== "blocked")) {
        const message = `A newer ${request.action} by ${caller.name} replaced it.`;
        const replaced = operations.unfinishedOn(name);
        if (replaced) operations.update(replaced.id, { state: "cancelled", message });
      }
      const drafts = fresh.rabbits.map((step) => draftOf(step, index));
      const created = operations.create({ request, reason, caller }, shown.id, drafts);
      for (const { name } of request.override ? fresh.rabbits.filter(acts) : []) {
        const entry = { source: "warren", action: "override-limit", rabbit: name, outcome: "done" } as const;
        record.add({ ...entry, actor: caller.name, account: caller.account, reason, operation: created.operation.id });
      }
      return created;
    });
    this.queue.begin(steps, index);
    return operation.id;
  }

  #recordRefusal({ caller, shown, reason }: Attempt, { message }: Refusal): void {
    const { database, record } = this.services;
    const entry = { source: "warren", action: shown.action, outcome: "refused", actor: caller.name } as const;
    database.transaction(() => {
      for (const { name, findings } of shown.rabbits) {
        const why = blockerIn(findings)?.message ?? message;
        record.add({
          ...entry,
          account: caller.account,
          rabbit: name,
          reason: reason?.slice(0, LONGEST_REASON),
          message: why,
        });
      }
    });
  }
}
