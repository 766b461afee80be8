// What a roll's step does where it has nothing to write: wait to be safe, for the work and for the check, and end.
import { isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { duration, listed } from "@/lib/common/words";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { looksSafeToPowerOff } from "@/lib/model/rabbits/swap";
import { type Decision, end, waitFor } from "@/lib/engine/decision";
import { hardwareOf, missingAfterWork, wrongFirmware } from "./roll-check";
import { staysDrained } from "./roll-stages";
import type { RollProgress, Situation } from "./situation";

export type RollSituation = Situation & {
  /** A fresh read has found it safe to power off. */
  confirmedSafe: boolean;
  /** For how long the check has gone on, for how long it has seen the wrong firmware, and how long it may take. */
  check: { lasted: number; wrongFor: number; limit: number };
};

/** NNF's controller gets this long to carry the drives over from the NnfNode to the Storage. */
const FIRMWARE_SHOWS_WITHIN = 20_000;

export const baselineOf = (rabbit: RabbitWith<"nnfNode">) => ({
  ...hardwareOf(rabbit),
  drained: rabbit.drained,
});

const advance = ({ roll }: Situation, more: RollProgress): Decision => ({
  next: "advance",
  roll: { ...roll, ...more },
});

/** A Node that was only unreachable keeps its boot id. */
export function endOfWork(situation: Situation): Decision | null {
  const { rabbit, request, roll, now } = situation;
  if (request.workEnds !== "reboot" || !roll?.workFrom || roll.workedAt || roll.failure) return null;
  const boot = rabbit.node?.bootId;
  const rebooted = boot && boot !== roll.workFrom.boot && !isNodeDown(rabbit);
  return rebooted ? advance(situation, { workedAt: isoTime(now) }) : null;
}

/** `waitingOn` reads "work" only while the rabbit is safe to power off, or is off, as scripts start the work on it. */
export function awaitWork(situation: RollSituation): Decision {
  const { rabbit, request, policy, roll, confirmedSafe, now } = situation;
  const safe = confirmedSafe && looksSafeToPowerOff(rabbit, policy);
  if (safe && !roll?.workFrom) {
    const workFrom = { time: isoTime(now), boot: rabbit.node?.bootId ?? null };
    const before = { ...(roll?.before ?? baselineOf(rabbit)), drained: staysDrained(situation) };
    return advance(situation, { before, workFrom });
  }
  if (safe || (roll?.workFrom && isNodeDown(rabbit))) {
    return waitFor(
      "work",
      request.workEnds === "reboot" ? "the work, and the reboot that ends it" : "word that the work is done",
    );
  }
  if (isNodeDown(rabbit)) return waitFor("software", "its Node to be Ready");
  return waitFor("safe", "its pods to go, and a last look that it is safe to power off");
}

export function awaitCheck(situation: RollSituation): Decision {
  const { lasted, wrongFor, limit } = situation.check;
  const [wrong, missing] = [wrongFirmware(situation), listed(missingAfterWork(situation)) || "its NNF pods"];
  if (wrong && wrongFor >= FIRMWARE_SHOWS_WITHIN) return advance(situation, { failure: wrong });
  if (lasted >= limit) {
    return advance(situation, { failure: `After the work, Warren waited ${duration(limit)} in vain for ${missing}.` });
  }
  if (Boolean(wrong) !== Boolean(situation.roll?.doubted)) return advance(situation, { doubted: Boolean(wrong) });
  return waitFor("check", missing, Math.min(limit - lasted, wrong ? FIRMWARE_SHOWS_WITHIN - wrongFor : Infinity));
}

export function endOfRoll(situation: Situation): Decision {
  const { rabbit, request, roll } = situation;
  if (roll?.failure) return end("failed", `${roll.failure} It stays out.`);
  if (!roll?.workedAt) return end("done", `Its drives have firmware ${request.expectFirmware} already.`);
  const left = present([rabbit.disabled && "disabled", rabbit.drained && "drained"]);
  const unchecked = staysDrained(situation) ? " It was not checked." : "";
  return end(
    "done",
    left.length > 0 ? `It stays ${listed(left)}, as that was not this roll's doing.${unchecked}` : null,
  );
}
