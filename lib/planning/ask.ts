// From what a person asks for to the request that Warren carries out.
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { takesOut } from "@/lib/actions/actions";
import { type Action, isDrain, type Request, type RollOptions, type Timing } from "@/lib/actions/situation";
import { openingAt, utc } from "@/lib/scheduling/timing";

export type Ask = Timing & RollOptions & { action: Action; targets: string; force?: boolean; override?: boolean };

const FURTHEST_AHEAD = 366 * 86_400_000;
const FOR_ROLLS = ["workEnds", "expectFirmware", "stopAfter", "firstWave"] as const;
/** Putting back is never held. */
const FOR_TAKING_OUT = ["window", "atOnce"] as const;

const bad = (message: string) => new Refusal(400, "bad-request", message);

function refuseOddTimes({ notBefore, dueBy }: Timing, now: number): void {
  const [start, due] = [notBefore ? Date.parse(notBefore) : now, dueBy ? Date.parse(dueBy) : Infinity];
  if (start > now + FURTHEST_AHEAD) throw bad(`The start time, ${utc(start)}, is more than a year ahead.`);
  if (due <= now) throw bad(`The due time, ${utc(due)}, has passed.`);
  if (due <= start) throw bad(`The due time, ${utc(due)}, is not after the start time, ${utc(start)}.`);
}

/** The fields that were given, and mean nothing for the action. */
export const fieldsWithoutEffect = (ask: Ask) =>
  takesOut(ask.action) ? [] : FOR_TAKING_OUT.filter((field) => ask[field] !== undefined);

/** `isLimited` says whether the site's limits or drain buffer cover the action. */
export function requestFor(ask: Ask, actor: string, isLimited: boolean, now: number): Request {
  const { action, force = false, override = false, notBefore, dueBy, window, atOnce } = ask;
  const misplaced = action === "roll" ? [] : FOR_ROLLS.filter((field) => ask[field] !== undefined);
  if (misplaced.length > 0) throw bad(`Only a roll takes ${listed(misplaced)}.`);
  if (action === "roll" && force) throw bad("A roll cannot be forced. It waits for each rabbit's jobs.");
  refuseOddTimes(ask, now);
  if (window !== undefined) openingAt(window, now);

  const { workEnds = "report", expectFirmware, stopAfter = 1, firstWave } = ask;
  const planned = action === "roll" || Date.parse(notBefore ?? "") > now || (takesOut(action) && window !== undefined);
  return {
    action,
    actor,
    source: "warren",
    force: force && isDrain(action),
    override: override && isLimited,
    ...(planned && { planned }),
    ...(notBefore && { notBefore: isoTime(Date.parse(notBefore)) }),
    ...(planned && { waitForStatus: true }),
    ...(dueBy && { dueBy: isoTime(Date.parse(dueBy)) }),
    ...(takesOut(action) && { window: window?.trim().replaceAll(/\s+/g, " "), atOnce }),
    ...(action === "roll" && { atOnce: atOnce ?? 1, workEnds, expectFirmware, stopAfter, firstWave }),
  };
}
