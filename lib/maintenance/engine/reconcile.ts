// One reconcile of one rabbit: choose a step, read fresh, decide, write at most once, and say when to run again. This
// is the only code that changes a rabbit. It goes by the present state and not by the event that woke it, so it is safe
// to run at any time.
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
import { lookAgainInFor } from "./decision";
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

/** Resolves to the milliseconds after which to reconcile again. If it throws, the work queue backs off and retries. */
export async function reconcile(needs: ReconcileNeeds, name: string): Promise<number> {
  const { database, observer, operations, memories, rabbitReader, admission, settings, clock, chance } = needs;
  const memory = memories.of(name);
  // The rabbit's last reconcile, or a confirmation, may have left a step to go on with, and a read and a permit for it.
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

    // 2. Read fresh. Anything may happen during an await, above all a cancellation, so the stored step is fetched again
    // after each one.
    const isSameTask = due.id === handedOver?.step && due.task === handedOver.task;
    const earlierRead = isSameTask ? handedOver.read : undefined;
    const canReuse = earlierRead !== undefined && rabbitReader.isFresh(earlierRead);
    const read = canReuse ? earlierRead : await rabbitReader.read(name, whatToRead(settings, due));
    const step = operations.current(due.id);
    // If the step has another task by now, that may need kinds of object which this read left out. Start again.
    if (!step || step.task !== due.task) return AT_ONCE;
    // Ends this reconcile, and passes the step and its permit to the next, which runs at once.
    const handOver = (goodRead?: Read) => {
      memory.handedOver = { step: step.id, task: step.task, read: goodRead, permit };
      keepsPermit = true;
      return AT_ONCE;
    };

    // 3. Decide.
    const rabbit = rabbitReader.rabbitIn(read, name);
    const move = nextMove(needs, step, { rabbit, read }, !othersDue);
    // These two moves write nothing to the rabbit, but they cancel other steps or drain computes, so they need rights
    // too.
    if ((move.next === "replace" || move.next === "ask-for-computes") && rabbit) {
      const denial = await denialOf(needs, step, rabbit);
      if (denial) recordRefusal(operations, step, null, denial);
      if (operations.current(step.id) !== step) return AT_ONCE;
    }
    if (move.next !== "write") {
      recordMove(needs, step, move, rabbit);
      if (move.next !== "wait" && move.next !== "ask") return AT_ONCE;
      memory.stuckAt.set(step.id, clock.elapsed());
      const soonest = Math.min(lookAgainIn, lookAgainInFor(move));
      // By the cache this step had work to do, and by the fresh read it must wait. If the wait ends, the cache may show
      // no change and so wake nobody, so poll. A step with an unresolved write has its own deadline.
      return step.pending ? soonest : Math.min(soonest, LOOK_AGAIN_SOON);
    }
    const { change } = move;
    if (!rabbit) return AT_ONCE;

    const isVetoed = vetoFor(needs, step, move, rabbit, read);

    // 4. Under a limit, get a permit: a fresh count of who is out, made under the Lease. Even a rabbit that is out
    // already needs one, as someone may put it back before we write.
    const limited = move.needsPermit && settings.limits.length > 0 && !step.operation.request.override;
    if (limited && !permit?.coversWrite()) {
      leavePermit();
      permit = (await admission.permitFor(step)) ?? undefined;
    }
    if (limited && (!permit || permit.waiting)) {
      memory.stuckAt.set(step.id, clock.elapsed());
      // No permit means that another Warren has the Lease. The jitter keeps the two from always trying in the same
      // order.
      if (!permit?.waiting) return TRY_LEASE_AGAIN_AFTER * (1 + chance.fraction());
      showStandstill(database, operations, step, { next: "wait", waiting: permit.waiting });
      return LOOK_AGAIN_SOON;
    }
    const isStillRight = () => !isVetoed() && (!limited || permit?.coversWrite() === true);

    return await needs.fewWritesAtOnce(async () => {
      // 5. Authorize, and record the intent. It must be on disk before the write is sent, so that after a crash Warren
      // knows that the write may have been applied.
      const denial = await denialOf(needs, step, rabbit, change);
      if (denial) recordRefusal(operations, step, change, denial);
      if (denial || !isStillRight()) return handOver();
      const write = writeFor(change, rabbit, { ...authorOf(step), now: new Date(clock.now()) });
      recordIntent(needs, operations.current(step.id) ?? step, change, write, rabbit);
      await database.flush();
      if (!isStillRight()) {
        // Nothing was sent this time. But if this was to be a resend, the earlier attempt may still be applied.
        if (!step.pending) recordOutcome(needs, step, "not-applied", null);
        return handOver();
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
      return move.thenWaits ? AT_ONCE : handOver(read);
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
 * Why the step may no longer go on in its requester's name, or null if it may. `change` is left out for a move that is
 * no write.
 * - With `--auth local` there is no subject to ask about: the API server checks the write itself.
 * - Removing Warren's own waiting mark needs nobody's permission.
 * - A planned step that is about to begin, and a move that is no write, need the rights for the whole action. The
 *   requester may have lost some since confirming, and the step must not stop halfway.
 */
async function denialOf(needs: ReconcileNeeds, step: Step, rabbit: Rabbit, change?: Change) {
  const { cluster, permissions, settings } = needs;
  const { caller, request } = step.operation;
  if (!caller?.subject || change?.kind === "unmark-waiting") return null;
  const checksWholeAction = !change || (request.planned && !hasBegun(step));
  const whole = checksWholeAction ? neededForAction(request.action, rabbit, settings) : [];
  const needed = [...whole, change && neededForChange(change, rabbit.name), request.override && TO_OVERRIDE];
  return (await whyWithdrawn(cluster, step.operation)) ?? permissions.once(caller).lacks(present(needed));
}

/** Sends the write, and puts its result into the read's index, so that the step's next write can reuse the read. */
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
