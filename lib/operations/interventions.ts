// What people can do about the queue: cancel, answer, and pause the rules.
import type { Caller } from "@/lib/access/caller";
import { neededForAction, TO_PAUSE_RULES } from "@/lib/access/needs";
import { READ_ONLY } from "@/lib/access/permissions";
import type { NewEntry } from "@/lib/audit/entry";
import type { Permission } from "@/lib/cluster/reviews";
import { unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { isUnfinished } from "@/lib/maintenance/progress";
import { expandHostlist } from "@/lib/rabbits/hostlist";
import type { Step } from "./operation";
import type { Services } from "./services";
import { requireSteps } from "./views";

type Act = Pick<NewEntry, "action" | "rabbit" | "operation">;

const entryFor = ({ name, account }: Caller, act: Act) => ({ source: "warren", actor: name, account, ...act }) as const;
const actOn = (action: string, { rabbit, operation }: Step): Act => ({ action, rabbit, operation: operation.id });

async function authorize(services: Services, caller: Caller, needs: Permission[], acts: Act[]): Promise<void> {
  const { settings, permissions, database, record } = services;
  const message = settings.readOnly ? READ_ONLY : await permissions.fresh(caller).lacks(needs);
  if (message === null) return;
  database.transaction(() => {
    for (const act of acts) record.add({ ...entryFor(caller, act), outcome: "refused", message });
  });
  throw new Refusal(403, settings.readOnly ? "read-only" : "forbidden", message);
}

function chosenSteps(services: Services, id: string, targets: string | undefined): Step[] {
  const steps = requireSteps(services, id);
  if (targets === undefined) return steps;
  const names = new Set(expandHostlist(targets));
  const chosen = steps.filter(({ rabbit }) => names.delete(rabbit));
  if (names.size === 0) return chosen;
  throw new Refusal(400, "unknown-rabbit", `The operation has no step for ${listed([...names])}.`);
}

const neededFor = ({ cache, settings }: Services, steps: Step[]) =>
  steps.flatMap(({ rabbit: name, operation }) => {
    const rabbit = cache.rabbit(name);
    return rabbit ? neededForAction(operation.request.action, rabbit, settings) : [];
  });

/** Anyone may cancel their own request, even with the cluster out of reach. Another's takes the right to make it. */
export async function cancel(services: Services, caller: Caller, id: string, targets?: string): Promise<void> {
  const { operations, database, record } = services;
  const steps = chosenSteps(services, id, targets).filter(isUnfinished);
  const others = steps.filter(({ operation }) => operation.caller?.name !== caller.name);
  await authorize(
    services,
    caller,
    neededFor(services, others),
    steps.map((step) => actOn("cancel", step)),
  );
  database.transaction(() => {
    for (const step of steps.filter(({ id, rabbit }) => operations.unfinishedOn(rabbit)?.id === id)) {
      operations.update(step.id, { state: "cancelled", message: `${caller.name} cancelled it.` });
      const message = `Cancelled the ${step.operation.request.action} by ${step.operation.request.actor}.`;
      record.add({ ...entryFor(caller, actOn("cancel", step)), outcome: "done", message });
    }
  });
}

export async function answer(
  services: Services,
  caller: Caller,
  id: string,
  given: { acknowledge: string[]; targets?: string },
) {
  const { operations, database, record } = services;
  const steps = chosenSteps(services, id, given.targets).filter(({ state }) => state === "needs-answer");
  if (steps.length === 0) throw new Refusal(409, "no-question", "Nothing there needs an answer.");
  const codes = unique(steps.flatMap(({ questions }) => questions.map(({ code }) => code)));
  const open = codes.filter((code) => !given.acknowledge.includes(code));
  if (open.length > 0) throw new Refusal(400, "acknowledgement-required", `Acknowledge ${listed(open, 10)}.`);

  await authorize(
    services,
    caller,
    neededFor(services, steps),
    steps.map((step) => actOn("answer", step)),
  );
  database.transaction(() => {
    for (const step of steps.filter(({ id }) => operations.current(id)?.state === "needs-answer")) {
      operations.update(step.id, { state: "running", accepted: [...step.accepted, ...step.questions] });
      const accepted = step.questions.map(({ code, message }) => ({ code, message }));
      record.add({ ...entryFor(caller, actOn("answer", step)), outcome: "done", accepted });
    }
  });
}

export async function setRules(services: Services, caller: Caller, wanted: "pause" | "resume"): Promise<void> {
  const { database, record, paused, settings } = services;
  if (settings.onCondition.length === 0) throw new Refusal(409, "no-rules", "Warren runs without --on-condition.");
  const act = { action: `${wanted}-rules`, rabbit: "" };
  await authorize(services, caller, caller.subject ? [TO_PAUSE_RULES] : [], [act]);
  if ((paused.get("rules") !== undefined) === (wanted === "pause")) return;
  database.transaction(() => {
    if (wanted === "pause") paused.set("rules", { by: caller.name, since: new Date().toISOString() });
    else paused.delete("rules");
    record.add({ ...entryFor(caller, act), outcome: "done" });
  });
}
