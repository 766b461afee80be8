// The fleet's drives as one list, and the few figures that sum it up.
import type * as z from "zod";
import { groupBy } from "@/lib/common/collections";
import { EXPECTED_DRIVES, fittedDrives, isWorking, workingDriveCount } from "./drives";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isReporting } from "@/lib/model/rabbits/software";
import type { listedDriveSchema } from "./hardware-schemas";

export type ListedDrive = z.infer<typeof listedDriveSchema>;

/**
 * The status to show to people. It reads "Was Ready" while the rabbit is not reporting, so as not to pass for current.
 */
export const statusAsSeen = ({ status, seen }: ListedDrive) => (seen ? status : `Was ${status}`);

export const CSV_COLUMNS: (keyof ListedDrive)[] = ["rabbit", "slot", "status", "serial", "model", "firmware", "wear"];
export const toCsvRow = (drive: ListedDrive) => ({ ...drive, status: statusAsSeen(drive) });

export const isWorn = ({ wear }: Pick<ListedDrive, "wear">, wornAt: number) => wear !== null && wear >= wornAt;
export const needsSomeone = (drive: ListedDrive, wornAt: number) => !isWorking(drive) || isWorn(drive, wornAt);

/** A drive must match every field that is given. Give the strings in lower case. */
export type DriveFilter = {
  firmware?: string[];
  status?: string[];
  serial?: string;
  minWear?: number;
  maxWear?: number;
  seen?: boolean;
  attention?: boolean;
};

const MOST_WORN_SHOWN = 5;
const WEAR_STEP = 10;

/**
 * Caches `drivesOf`, as an open Drives page asks for every rabbit's drives at each change to the fleet. A `Rabbit`
 * object is replaced whenever it changes, so an entry is never out of date.
 */
const drivesByRabbit = new WeakMap<Rabbit, ListedDrive[]>();

function drivesOf(rabbit: Rabbit): ListedDrive[] {
  const known = drivesByRabbit.get(rabbit);
  if (known) return known;
  const seen = isReporting(rabbit);
  const drives = fittedDrives(rabbit)
    .sort((a, b) => Number.parseInt(a.slot) - Number.parseInt(b.slot))
    .map(({ slot, status, serialNumber, model, firmware, wearLevel }) => ({
      rabbit: rabbit.name,
      slot,
      status,
      serial: serialNumber ?? null,
      model: model ?? null,
      firmware: firmware ?? null,
      wear: wearLevel ?? null,
      seen,
    }));
  drivesByRabbit.set(rabbit, drives);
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

export const matches = (
  drive: ListedDrive,
  { firmware, status, serial, minWear, maxWear, seen, attention }: DriveFilter,
  wornAt: number,
) =>
  (attention === undefined || needsSomeone(drive, wornAt) === attention) &&
  (seen === undefined || drive.seen === seen) &&
  (maxWear === undefined || (drive.wear ?? Infinity) <= maxWear) &&
  (minWear === undefined || (drive.wear ?? -1) >= minWear) &&
  isAmong(firmware, drive.firmware) &&
  isAmong(status, drive.status) &&
  (!serial || (drive.serial?.toLowerCase().includes(serial) ?? false));

export const mostWornFirst = (drives: ListedDrive[]) => drives.toSorted((a, b) => (b.wear ?? -1) - (a.wear ?? -1));

/** The dead ones, and then the most worn. */
export const worstFirst = (drives: ListedDrive[]) => [
  ...drives.filter((drive) => !isWorking(drive)),
  ...mostWornFirst(drives.filter(isWorking)),
];

/** How many drives there are in each tenth of their rated life. The last step is for all that are past it. */
function wearSteps(drives: ListedDrive[]) {
  const last = 100 / WEAR_STEP;
  const byStep = groupBy(drives, ({ wear }) => (wear === null ? null : Math.min(last, Math.floor(wear / WEAR_STEP))));
  return Array.from({ length: last + 1 }, (_, step) => ({
    minWear: step * WEAR_STEP,
    maxWear: step === last ? null : (step + 1) * WEAR_STEP - 1,
    drives: byStep.get(step)?.length ?? 0,
  }));
}

/** The commonest first. */
function tally(drives: ListedDrive[], field: "firmware" | "status") {
  return [...groupBy(drives, (drive) => drive[field])]
    .flatMap(([value, same]) =>
      value === null ? [] : { value, drives: same.length, rabbits: new Set(same.map(({ rabbit }) => rabbit)).size },
    )
    .sort((a, b) => b.drives - a.drives);
}

export function summarize(rabbits: Rabbit[], drives: ListedDrive[], wornAt: number) {
  const count = (filter: DriveFilter) => drives.filter((drive) => matches(drive, filter, wornAt)).length;
  const counts = rabbits.map((rabbit) => ({ rabbit: rabbit.name, working: workingDriveCount(rabbit) }));
  return {
    drives: drives.length,
    ready: count({ status: ["ready"], seen: true }),
    unseen: count({ seen: false }),
    dead: drives.filter((drive) => !isWorking(drive)).length,
    worn: count({ minWear: wornAt }),
    attention: count({ attention: true }),
    wornAt,
    wearSteps: wearSteps(drives),
    firmware: tally(drives, "firmware"),
    statuses: tally(drives, "status"),
    mostWorn: mostWornFirst(drives.filter(({ wear }) => wear)).slice(0, MOST_WORN_SHOWN),
    short: counts
      .flatMap(({ rabbit, working }) => (working !== null && working < EXPECTED_DRIVES ? { rabbit, working } : []))
      .sort((a, b) => a.working - b.working || compareNames(a.rabbit, b.rabbit)),
    unreported: counts.flatMap(({ rabbit, working }) => (working === null ? rabbit : [])),
  };
}

export type DriveSummary = ReturnType<typeof summarize>;
