import type { Caller } from "@/lib/maintenance/permissions/caller";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { Refusal } from "@/lib/common/refusal";
import type { InterventionNeeds } from "@/lib/maintenance/requests/interventions";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isLeftOut } from "@/lib/maintenance/operations/places";
import { actOn, chosenSteps, entryFor } from "@/lib/maintenance/requests/chosen-steps";

/**
 * A rabbit whose step was cancelled while it was out still counts towards its roll's `atOnce`, which can block the
 * roll. This stops counting the named rabbits, so that more than `atOnce` may then be out together.
 */
export async function leaveOut(needs: InterventionNeeds, caller: Caller, id: string, targets: string): Promise<void> {
  const { operations, database, record, authorizer } = needs;
  // These are functions because the steps can change while the rights are being checked.
  const all = () => chosenSteps(operations, id);
  const chosen = () => chosenSteps(operations, id, targets);
  const acts = chosen().map((step) => actOn("leave-out", step));
  await authorizer.authorize(caller, authorizer.neededToMake(caller, all().filter(isUnfinished)), acts);

  const operation = all().find(isUnfinished)?.operation;
  if (!operation) throw new Refusal(409, "operation-ended", "The operation has ended.");
  const steps = chosen().filter(({ rabbit }) => !operation.placesFreed?.includes(rabbit));
  const others = steps.filter((step) => !isLeftOut(step)).map(({ rabbit }) => rabbit);
  if (others.length > 0)
    throw new Refusal(
      409,
      "not-left-out",
      `Nothing was changed: ${compressHostlist(others)} was not cancelled while a roll had it out, or is back.`,
    );
  database.transaction(() => {
    operations.amend(id, { placesFreed: [...(operation.placesFreed ?? []), ...steps.map(({ rabbit }) => rabbit)] });
    const message = `The roll by ${operation.request.actor} goes on, although it is still out.`;
    for (const step of steps) record.add({ ...entryFor(caller, actOn("leave-out", step)), outcome: "done", message });
  });
}
