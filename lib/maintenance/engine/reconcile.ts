// One look at one rabbit: read, decide, write at most once, and say when to look again. This is the only code that
// changes a rabbit. It goes by how things are and not by what happened, so it is safe to run at any time.
import type { LimitFunction } from "p-limit";
import {
  neededForAction,
  neededForChange,
  type RightsPolicy,
  TO_OVERRIDE,
} from "@/lib/maintenance/permissions/required";
import type { WhatToRead } from "@/lib/cluster/fresh-read";
import { type Chance, isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { readsOf } from "@/lib/maintenance/actions/actions";
import { type Change, mergePatchFor, targetOf, versionFor, writeFor } from "@/lib/maintenance/actions/changes";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import type { Limit } from "@/lib/maintenance/scheduling/limits";
import type { Write } from "@/lib/model/objects/writes";
import { authorOf, hasTask, requestOf, type Step } from "@/lib/maintenance/operations/operation";
import { hasBegun } from "@/lib/maintenance/operations/step-progress";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Admission } from "./admission/admission";
import { type ChoiceNeeds, chooseStep } from "./choose-step";
import type { Read } from "./memory/memories";
import { LOOK_AGAIN_SOON, nextMove } from "./next-move";
import { checkPowerOff, type PowerOffNeeds } from "./power-off";
import {
  recordFailure,
  recordIntent,
  recordMove,
  recordOutcome,
  recordRefusal,
  showStandstill,
  showTrouble,
  type StepRecordNeeds,
} from "./step-record";
import { vetoFor, type VetoNeeds } from "./veto";
import { whyWithdrawn } from "./cancelling/withdrawal";

export type ReconcileNeeds = ChoiceNeeds &
  VetoNeeds &
  StepRecordNeeds &
  PowerOffNeeds & {
    permissions: Permissions;
    admission: Admission;
    fewWritesAtOnce: LimitFunction;
    chance: Chance;
    settings: RightsPolicy & { limits: Limit[] };
  };

const AT_ONCE = 0;
const TRY_LEASE_AGAIN_AFTER = 250;

/** Resolves to the milliseconds after which to look again. It throws to be tried again after a pause. */
export async function reconcile(needs: ReconcileNeeds, name: string): Promise<number> {
  const { database, observer, operations, memories, rabbitReader, admission, settings, clock, chance } = needs;
  const memory = memories.of(name);
  const { handedOver } = memory;
  let permit = handedOver?.permit;
  let chosen: Step | undefined;
  let keepsPermit = false;
  memory.handedOver = undefined;
  function leavePermit() {
    permit?.leave();
    permit = undefined;
  }

  try {
    // 1. Choose a step, by the cache.
    const { step: due, othersDue, lookAgainIn } = chooseStep(needs, name, handedOver?.step);
    if (due?.id !== handedOver?.step) leavePermit();
    if (!due) return Math.min(lookAgainIn, await checkPowerOff(needs, name));
    chosen = due;

    // 2. Read. Anything may happen during an await, a cancellation above all, so each is followed by a look at the store.
    const isSame = due.id === handedOver?.step && due.task === handedOver.task;
    const kept = isSame && handedOver.read && rabbitReader.isFresh(handedOver.read) ? handedOver.read : undefined;
    const read = kept ?? (await rabbitReader.read(name, whatToRead(settings, due)));
    const step = operations.current(due.id);
    // Another task may need what this read lacks.
    if (!step || step.task !== due.task) return AT_ONCE;
    const carryOn = (goodRead?: Read) => {
      memory.handedOver = { step: step.id, task: step.task, read: goodRead, permit };
      keepsPermit = true;
      return AT_ONCE;
    };

    // 3. Decide.
    const rabbit = rabbitReader.rabbitIn(read, name);
    const move = nextMove(needs, step, { rabbit, read }, !othersDue);
    if ((move.next === "replace" || move.next === "ask-for-computes") && rabbit) {
      const denial = await denialOf(needs, step, rabbit);
      if (denial) recordRefusal(operations, step, null, denial);
      if (operations.current(step.id) !== step) return AT_ONCE;
    }
    if (move.next !== "write") {
      recordMove(needs, step, move, rabbit);
      if (move.next !== "wait" && move.next !== "ask") return AT_ONCE;
      memory.stuckAt.set(step.id, clock.elapsed());
      const soonest = Math.min(lookAgainIn, (move.next === "wait" && move.lookAgainIn) || Infinity);
      // The cache had it otherwise, and may never change to tell us that the wait is over.
      return step.pending ? soonest : Math.min(soonest, LOOK_AGAIN_SOON);
    }
    const { change } = move;
    if (!rabbit) return AT_ONCE;

    const isVetoed = vetoFor(needs, step, move, rabbit, read);

    // 4. Under a limit, be counted. That goes even for a rabbit that is out: someone may put it back before we write.
    const limited = move.needsPermit && settings.limits.length > 0 && !step.operation.request.override;
    if (limited && !permit?.coversWrite()) {
      leavePermit();
      permit = (await admission.permitFor(step)) ?? undefined;
    }
    if (limited && (!permit || permit.waiting)) {
      memory.stuckAt.set(step.id, clock.elapsed());
      // The jitter keeps two Warrens from always reaching for the Lease in the same order.
      if (!permit?.waiting) return TRY_LEASE_AGAIN_AFTER * (1 + chance.fraction());
      showStandstill(database, operations, step, { next: "wait", waiting: permit.waiting });
      return LOOK_AGAIN_SOON;
    }
    const isStillRight = () => !isVetoed() && (!limited || permit?.coversWrite() === true);

    return await needs.fewWritesAtOnce(async () => {
      // 5. Authorize, and record the intent.
      const denial = await denialOf(needs, step, rabbit, change);
      if (denial) recordRefusal(operations, step, change, denial);
      if (denial || !isStillRight()) return carryOn();
      const write = writeFor(change, rabbit, { ...authorOf(step), now: new Date(clock.now()) });
      recordIntent(needs, operations.current(step.id) ?? step, change, write, rabbit);
      await database.flush();
      if (!isStillRight()) {
        if (!step.pending) recordOutcome(needs, step, "not-applied", null);
        return carryOn();
      }

      // 6. Write, on condition that the object is as it was read, and record the outcome.
      memory.sentAt = clock.elapsed();
      try {
        await send(needs, write, rabbit, read);
      } catch (error) {
        recordFailure(needs, step, change, error);
        return AT_ONCE;
      }
      const after = rabbitReader.rabbitIn(read, name);
      memory.wrote.set(write.on, { at: clock.elapsed(), version: versionFor(after ?? rabbit, write.on) });
      memory.conflicts = 0;
      memory.stuckAt.delete(step.id);
      database.transaction(() => {
        observer.observe(read.index, name, "read");
        recordOutcome(needs, step, "applied", after ?? rabbit, move.thenWaits);
      }, "lazy");
      return move.thenWaits ? AT_ONCE : carryOn(read);
    });
  } catch (error) {
    if (chosen) {
      memory.stuckAt.set(chosen.id, clock.elapsed());
      showTrouble(database, operations, chosen, error);
    }
    throw error;
  } finally {
    if (!keepsPermit) leavePermit();
  }
}

function whatToRead(settings: DrainPolicy, step: Step): WhatToRead {
  if (hasTask(step)) return readsOf(requestOf(step).action, settings);
  return { kinds: step.pending && targetOf(step.pending.change) === "pods" ? ["pods"] : [] };
}

/**
 * With `--auth local` the API server checks the write itself. Taking our own mark off needs nobody's permission. A planned
 * step begins only if its requester may still carry all of it through. The same goes for a move that is no write.
 */
async function denialOf(needs: ReconcileNeeds, step: Step, rabbit: Rabbit, change?: Change) {
  const { cluster, permissions, settings } = needs;
  const { caller, request } = step.operation;
  if (!caller?.subject || change?.kind === "unmark-waiting") return null;
  const whole =
    !change || (request.planned && !hasBegun(step)) ? neededForAction(request.action, rabbit, settings) : [];
  const needed = [...whole, change && neededForChange(change, rabbit.name), request.override && TO_OVERRIDE];
  return (await whyWithdrawn(cluster, step.operation)) ?? permissions.once(caller).lacks(present(needed));
}

/** Brings the read up to date with the reply. */
async function send({ cluster, clock }: ReconcileNeeds, write: Write, rabbit: Rabbit, { index }: Read): Promise<void> {
  if (write.on !== "pods") {
    index.put(write.on, await cluster.patch(write.on, rabbit.name, mergePatchFor(write, versionFor(rabbit, write.on))));
    return;
  }
  await cluster.removePod(write.how, write.pod);
  const pod = rabbit.pods?.find(({ uid }) => uid === write.pod.uid);
  if (pod && write.how === "evict") index.put("pods", { ...pod, graceEnds: isoTime(clock.now()) });
  else if (pod) index.remove("pods", pod.key);
}
