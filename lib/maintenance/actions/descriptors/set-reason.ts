import { hasReason, kindsInForce } from "@/lib/maintenance/actions/changes";
import { isOwn, type Situation, will } from "@/lib/maintenance/actions/situation";
import { only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";

/**
 * A rabbit in service has no reason to change, and yet keeps the stage. With no stage the step would end as done. With
 * one, the guard `inService` makes it fail.
 */
function isNeeded(situation: Situation<never>): boolean {
  const { rabbit, request, made, operation } = situation;
  if (will(made, "set-reason")) return false;
  const kinds = kindsInForce(rabbit).filter((kind) => !request.ownOnly || isOwn(situation, kind));
  if (kinds.length === 0) return !request.ownOnly;
  return kinds.some((kind) => !hasReason(rabbit, kind, operation?.reason));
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
  guards: [guards.retired, reasonGuards.inService, reasonGuards.changesReason],
  advice: [],
  writes: ["storages"],
  // Once a person has given it another reason, the rabbit is out for that, and a roll must not put it back.
  cancels: ["roll"],
};
