import { hasReason, outagesOf } from "@/lib/maintenance/actions/changes";
import { isOwn, type Situation, will } from "@/lib/maintenance/actions/situation";
import { only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";

/** On a rabbit in service the stage stays, so that its guard fails the step, which would otherwise read as done. */
function isNeeded(situation: Situation<never>): boolean {
  const { rabbit, request, made, operation } = situation;
  if (will(made, "set-reason")) return false;
  const outages = outagesOf(rabbit).filter((kind) => !request.ownOnly || isOwn(situation, kind));
  return outages.length === 0 ? !request.ownOnly : outages.some((kind) => !hasReason(rabbit, kind, operation?.reason));
}

export const setReason: Descriptor = {
  ...NAMES["set-reason"],
  guidance: "This changes why a rabbit is out. It stays out, and the time at which it went out is kept.",
  nothingToDo: "It has that reason already.",
  afterCancel: "The record keeps the old reason.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: false,
  button: "menu",
  isOffered: ({ disabled, drained }) => disabled || drained,
  needsReason: true,
  dangerous: false,
  stages: only("set-reason", isNeeded),
  guards: [guards.retired, guards.inService, guards.changesReason],
  advice: [],
  writes: ["storages"],
  // It is out for another reason from then on, which is not the roll's to end.
  cancels: ["roll"],
};
