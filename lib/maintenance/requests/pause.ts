// What people can do about a whole operation: pause and resume it.
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { requestName } from "@/lib/model/actions/names";
import { chosenSteps, entryFor } from "./chosen-steps";
import type { InterventionNeeds } from "./interventions";

/** Anyone may pause their own request, as they may cancel it. Resuming always needs the rights to make the request. */
export async function setPaused(
  needs: InterventionNeeds,
  caller: Caller,
  id: string,
  wanted: "pause" | "resume",
): Promise<void> {
  const { operations, database, record, authorizer, clock } = needs;
  const unfinished = () => chosenSteps(operations, id).filter(isUnfinished);
  const act = { action: wanted, rabbit: "", operation: id };
  const steps = unfinished();
  const others = steps.filter(({ operation }) => operation.caller?.name !== caller.name);
  await authorizer.authorize(
    caller,
    wanted === "pause" ? authorizer.neededFor(others) : authorizer.neededToMake(caller, steps),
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
