import type { Caller } from "@/lib/maintenance/permissions/caller";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { Refusal } from "@/lib/common/refusal";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isLeftOut } from "@/lib/maintenance/operations/places";
import { actOn, authorize, chosenSteps, entryFor, neededToMake } from "@/lib/maintenance/requests/chosen-steps";
import type { Desk } from "@/lib/maintenance/requests/desk";

/** Lets a roll go on beside rabbits that were cancelled while they were out. More than its `atOnce` are then out together. */
export async function leaveOut(desk: Desk, caller: Caller, id: string, targets: string): Promise<void> {
  const { services } = desk;
  const { operations, database, record } = services;
  const [all, chosen] = [() => chosenSteps(services, id), () => chosenSteps(services, id, targets)];
  const acts = chosen().map((step) => actOn("leave-out", step));
  await authorize(desk, caller, neededToMake(services, caller, all().filter(isUnfinished)), acts);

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
