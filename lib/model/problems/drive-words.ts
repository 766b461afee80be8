// The wording of the problems for dead and worn drives. Their one-line text is kept short: serial numbers go in the
// remedy.
import { unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { DRIVE_FLOOR } from "@/lib/model/hardware/drives";
import type { Drive } from "@/lib/model/objects/objects";

const MOST_SLOTS_NAMED = 3;

/** The words for the two drive statuses that NNF's hourly SMART check sets. It never checks such a drive again. */
const BY_SMART: Record<string, string> = { Disabled: "is worn out or read-only", Failed: "gave a SMART warning" };

/** Whether the drive's slot is known. If it is not, `slot` lists the candidates, as "1, 7 or 13". */
const isPlaced = ({ slot }: Drive) => !slot.includes(" or ");

function subjectOf(drives: Drive[]): string {
  const slots = listed(drives.map(({ slot }) => slot));
  const arePlaced = drives.every(isPlaced);
  if (drives.length === 1) return `${arePlaced ? "The" : "A"} drive in slot ${slots}`;
  return arePlaced && drives.length <= MOST_SLOTS_NAMED
    ? `The drives in slots ${slots}`
    : plural(drives.length, "drive");
}

/**
 * `short` is how many drives the rabbit lacks. It can exceed `dead.length`, where some slots are not reported at all.
 */
export function deadDrivesText(dead: Drive[], short: number, working: number): string {
  if (working < DRIVE_FLOOR)
    return `${working === 0 ? "No drive works" : `Only ${plural(working, "drive works", "drives work")}`}, so allocations fail`;
  if (dead.length === 0) return `${plural(short, "drive is", "drives are")} missing`;
  if (dead.length < short) return `${short} drives are dead or missing`;
  const fates = unique(dead.map(({ status }) => BY_SMART[status]));
  if (dead.length === 1) return `${subjectOf(dead)} ${fates[0] ?? "is dead"}`;
  return `${subjectOf(dead)} ${fates.some(Boolean) ? "have failed" : "are dead"}`;
}

export function wornDrivesText(worn: Drive[]): string {
  const least = Math.min(...worn.map(({ wearLevel = 0 }) => wearLevel));
  return `${subjectOf(worn)} ${worn.length === 1 ? "is" : "are at least"} ${least}% worn`;
}

/** A sentence with the serial numbers, or false if there are none. Where there are several, it adds each known slot. */
export function serialsText(serialNumbers: string[], drives: Drive[]): string | false {
  if (serialNumbers.length < 2) return serialNumbers.length === 1 && `Serial number: ${serialNumbers[0]}.`;
  const named = serialNumbers.map((serial) => {
    const drive = drives.find(({ serialNumber }) => serialNumber === serial);
    return drive ? `${serial} in slot ${drive.slot}` : serial;
  });
  return `Serial numbers: ${listed(named, Infinity)}.`;
}
