// What people can do about a whole operation: pause and resume it.
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { requestName } from "@/lib/model/actions/names";
import type { Desk } from "./desk";
import { authorize, chosenSteps, entryFor, neededFor, neededToMake } from "./chosen-steps";

/** Anyone may pause their own request, as they may cancel it. Resuming always takes the right to make it. */
export async function setPaused(desk: Desk, caller: Caller, id: string, wanted: "pause" | "resume"): Promise<void> {
  const { services } = desk;
  const { operations, database, record, clock } = services;
  const unfinished = () => chosenSteps(services, id).filter(isUnfinished);
  const act = { action: wanted, rabbit: "", operation: id };
  const steps = unfinished();
  const others = steps.filter(({ operation }) => operation.caller?.name !== caller.name);
  await authorize(
    desk,
    caller,
    wanted === "pause" ? neededFor(services, others) : neededToMake(services, caller, steps),
    [act],
  );

  const operation = unfinished()[0]?.operation;
  if (!operation) throw new Refusal(409, "operation-ended", "The operation has ended.");
  if (Boolean(operation.paused) === (wanted === "pause")) return;
  const paused = { by: caller.name, since: isoTime(clock.now()), why: null };
  const message = `${wanted === "pause" ? "Paused" : "Resumed"} the ${requestName(operation.request)}.`;
  database.transaction(() => {
    operations.amend(id, wanted === "pause" ? { paused } : { paused: undefined, failures: 0 });
    record.add({ ...entryFor(caller, act), outcome: "done", message });
  });
}
