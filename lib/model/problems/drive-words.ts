// What a list's one line says of a rabbit's dead or worn drives. Serial numbers and counts are the remedy's to give.
import { unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { DRIVE_FLOOR } from "@/lib/model/hardware/drives";
import type { Drive } from "@/lib/model/objects/objects";

const MOST_SLOTS_NAMED = 3;

/** NNF's hourly SMART check sets these two, and never looks at such a drive again. */
const BY_SMART: Record<string, string> = { Disabled: "is worn out or read-only", Failed: "gave a SMART warning" };

/** A dead drive that could be in any of the blank slots has all of them as its `slot`. */
const isPlaced = ({ slot }: Drive) => !slot.includes(" or ");

function subjectOf(drives: Drive[]): string {
  const slots = listed(drives.map(({ slot }) => slot));
  const arePlaced = drives.every(isPlaced);
  if (drives.length === 1) return `${arePlaced ? "The" : "A"} drive in slot ${slots}`;
  return arePlaced && drives.length <= MOST_SLOTS_NAMED
    ? `The drives in slots ${slots}`
    : plural(drives.length, "drive");
}

/** `short` also counts the drives whose slots are not reported at all. */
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

/** A sentence, or nothing. Among several, each has its slot where `drives` still knows that. */
export function serialsText(serialNumbers: string[], drives: Drive[]): string | false {
  if (serialNumbers.length < 2) return serialNumbers.length === 1 && `Serial number: ${serialNumbers[0]}.`;
  const named = serialNumbers.map((serial) => {
    const drive = drives.find(({ serialNumber }) => serialNumber === serial);
    return drive ? `${serial} in slot ${drive.slot}` : serial;
  });
  return `Serial numbers: ${listed(named, Infinity)}.`;
}
