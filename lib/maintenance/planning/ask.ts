// Checks what a person asks for (an `Ask`), fills in the defaults, and turns it into the request that Warren stores and
// carries out.
import { isoTime } from "@/lib/common/clock";
import { badField } from "@/lib/common/field-faults";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { takesOut } from "@/lib/maintenance/actions/actions";
import { type Finding, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Request, RollOptions, Timing } from "@/lib/maintenance/actions/situation";
import { ACTIONS, type Action } from "@/lib/model/actions/names";
import { firstStartOf, openingAt, utc } from "@/lib/maintenance/scheduling/timing";
import { canDrainComputes, isDrain, isRoll } from "@/lib/model/actions/traits";

/** A value for `notBefore` that means: start as late as possible while still being sure of the due time. */
export const LATEST = "latest";

export type Ask = Timing &
  RollOptions & { action: Action; targets: string; force?: boolean; override?: boolean; drainComputes?: boolean };

const FURTHEST_AHEAD = 366 * 86_400_000;
/** A start time that was right when it was typed may be this old when it arrives. */
const START_GRACE = 60_000;

/**
 * Which actions accept each option. No limit or window ever delays putting a rabbit back, and a roll cannot be forced,
 * as it always waits for a rabbit's jobs.
 */
const TAKEN_BY = {
  force: isDrain,
  override: takesOut,
  window: takesOut,
  atOnce: takesOut,
  workEnds: isRoll,
  expectFirmware: isRoll,
  expectReboot: isRoll,
  healthyFor: isRoll,
  stopAfter: isRoll,
  firstWave: isRoll,
  run: isRoll,
  drainComputes: canDrainComputes,
} satisfies { [Option in keyof Ask]?: (action: Action) => boolean };

const bad = (message: string) => new Refusal(400, "bad-request", message);

export function refuseOddTimes({ notBefore, dueBy }: Timing, now: number): void {
  const start = notBefore ? Date.parse(notBefore) : now;
  const due = dueBy ? Date.parse(dueBy) : Infinity;
  if (start > now + FURTHEST_AHEAD) throw bad(`The start time, ${utc(start)}, is more than a year ahead.`);
  if (start < now - START_GRACE) throw bad(`The start time, ${utc(start)}, has passed. To start now, leave it out.`);
  if (due <= now) throw bad(`The due time, ${utc(due)}, has passed.`);
  if (due <= start) throw bad(`The due time, ${utc(due)}, is not after the start time, ${utc(start)}.`);
}

function refuseMisplacedOptions(ask: Ask): void {
  // False is as good as leaving an option out, except for `expectReboot`, whose default can be true.
  const isGiven = ([option, value]: [string, unknown]) =>
    value !== undefined && (value !== false || option === "expectReboot");
  const given = new Set(
    Object.entries(ask)
      .filter(isGiven)
      .map(([option]) => option),
  );
  for (const [option, takes] of Object.entries(TAKEN_BY)) {
    if (given.has(option) && !takes(ask.action)) {
      throw badField(option, `is only for ${listed(ACTIONS.filter(takes))}, and not for ${ask.action}`);
    }
  }
}

/** Warns if the window first opens only after the due time. Otherwise nobody would notice until that day. */
export function missesDueTime({ notBefore, window, dueBy }: Timing, now: number): Finding | false {
  if (!window || !dueBy) return false;
  const opens = firstStartOf({ notBefore, window }, now);
  return (
    opens >= Date.parse(dueBy) &&
    warning("misses-due-time", `Its window opens at ${utc(opens)}, too late for its due time.`)
  );
}

type Site = {
  /** The site's limits or drain buffer cover the action. */
  isLimited: boolean;
  healthyFor: string;
  managesComputes: boolean;
  /** The names of the commands that workers have offered. */
  commands: string[];
};

/** Refuses a request that needs a reporter or a worker which the site has not started. */
function refuseWhatNobodyDoes({ drainComputes, run }: Ask, { managesComputes, commands }: Site): void {
  if (drainComputes && !managesComputes)
    throw new Refusal(
      409,
      "no-reporter",
      "Draining computes takes warren watch-flux --manage-computes, which has not been started.",
    );
  if (run === undefined || commands.includes(run)) return;
  const offered = commands.length > 0 ? `Workers offer ${listed(commands, 10)}.` : "No warren worker has been started.";
  throw new Refusal(409, "unknown-command", `No worker offers a command called ${run}. ${offered}`);
}

export function requestFor(ask: Ask, actor: string, site: Site, now: number): Request {
  const { action, force = false, override = false, notBefore, dueBy, window, atOnce } = ask;
  refuseMisplacedOptions(ask);
  refuseWhatNobodyDoes(ask, site);
  refuseOddTimes(ask, now);
  // Called only to refuse a malformed window.
  if (window !== undefined) openingAt(window, now);

  const { workEnds = "report", expectFirmware, healthyFor = site.healthyFor, stopAfter = 1, firstWave } = ask;
  // A drive runs its new firmware only after a power cycle.
  const { expectReboot = workEnds === "reboot" || expectFirmware !== undefined } = ask;
  if (workEnds === "reboot" && !expectReboot)
    throw badField("expectReboot", "cannot be turned off where a reboot ends the work");
  const planned = isRoll(action) || Date.parse(notBefore ?? "") > now || window !== undefined;
  return {
    action,
    actor,
    source: "warren",
    force,
    override: override && site.isLimited,
    ...(planned && { planned }),
    ...(canDrainComputes(action) && site.managesComputes && { drainComputes: ask.drainComputes ?? true }),
    ...(notBefore && { notBefore: isoTime(Date.parse(notBefore)) }),
    ...(dueBy && { dueBy: isoTime(Date.parse(dueBy)) }),
    ...(takesOut(action) && { window: window?.trim().replaceAll(/\s+/g, " "), atOnce }),
    ...(isRoll(action) && {
      atOnce: atOnce ?? 1,
      workEnds,
      expectFirmware,
      expectReboot,
      healthyFor,
      stopAfter,
      firstWave,
      run: ask.run,
    }),
  };
}
