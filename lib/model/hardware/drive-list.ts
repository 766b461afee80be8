// The fleet's drives as one list, and the few figures that sum it up.
import { groupBy } from "@/lib/common/collections";
import { EXPECTED_DRIVES, fittedDrives, workingDriveCount } from "./drives";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";

export type ListedDrive = {
  rabbit: string;
  slot: string;
  status: string;
  serial: string | null;
  model: string | null;
  firmware: string | null;
  /** The percentage of its rated life that is used, which can pass 100. */
  wear: number | null;
};

/** In lower case. A drive must match every part that is given. */
export type DriveFilter = { firmware?: string[]; status?: string[]; serial?: string; minWear?: number };

const MOST_WORN_SHOWN = 5;

/** An open Drives page asks again at each change to the fleet, and a `Rabbit` is replaced only when it has changed. */
const listed = new WeakMap<Rabbit, ListedDrive[]>();

function drivesOf(rabbit: Rabbit): ListedDrive[] {
  const drives =
    listed.get(rabbit) ??
    fittedDrives(rabbit)
      .sort((a, b) => Number.parseInt(a.slot) - Number.parseInt(b.slot))
      .map(({ slot, status, serialNumber, model, firmware, wearLevel }) => ({
        rabbit: rabbit.name,
        slot,
        status,
        serial: serialNumber ?? null,
        model: model ?? null,
        firmware: firmware ?? null,
        wear: wearLevel ?? null,
      }));
  listed.set(rabbit, drives);
  return drives;
}

/** Null where no drive reports its wear. */
export function highestWear(rabbit: Rabbit): number | null {
  const wears = drivesOf(rabbit).flatMap(({ wear }) => wear ?? []);
  return wears.length > 0 ? Math.max(...wears) : null;
}

/** By rabbit, then by slot. */
export const listDrives = (rabbits: Rabbit[]) =>
  rabbits.toSorted((a, b) => compareNames(a.name, b.name)).flatMap(drivesOf);

const isAmong = (wanted: string[] | undefined, value: string | null) =>
  !wanted || (value !== null && wanted.includes(value.toLowerCase()));

export const matches = (drive: ListedDrive, { firmware, status, serial, minWear }: DriveFilter) =>
  (minWear === undefined || (drive.wear ?? -1) >= minWear) &&
  isAmong(firmware, drive.firmware) &&
  isAmong(status, drive.status) &&
  (!serial || (drive.serial?.toLowerCase().includes(serial) ?? false));

export const mostWornFirst = (drives: ListedDrive[]) => drives.toSorted((a, b) => (b.wear ?? -1) - (a.wear ?? -1));

/** The commonest first. */
function tally(drives: ListedDrive[], field: "firmware" | "status") {
  return [...groupBy(drives, (drive) => drive[field])]
    .flatMap(([value, same]) =>
      value === null ? [] : { value, drives: same.length, rabbits: new Set(same.map(({ rabbit }) => rabbit)).size },
    )
    .sort((a, b) => b.drives - a.drives);
}

export function summarize(rabbits: Rabbit[], drives: ListedDrive[]) {
  const counts = rabbits.map((rabbit) => ({ rabbit: rabbit.name, working: workingDriveCount(rabbit) }));
  return {
    drives: drives.length,
    firmware: tally(drives, "firmware"),
    statuses: tally(drives, "status"),
    mostWorn: mostWornFirst(drives.filter(({ wear }) => wear)).slice(0, MOST_WORN_SHOWN),
    /** The rabbits that lack a drive, those with the fewest first. */
    short: counts
      .flatMap(({ rabbit, working }) => (working !== null && working < EXPECTED_DRIVES ? { rabbit, working } : []))
      .sort((a, b) => a.working - b.working || compareNames(a.rabbit, b.rabbit)),
    /** The rabbits that have never reported their drives. */
    unreported: counts.flatMap(({ rabbit, working }) => (working === null ? rabbit : [])),
  };
}

export type DriveSummary = ReturnType<typeof summarize>;
