// Which drives were replaced, and whose firmware changed.
import { groupBy, present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Drive } from "@/lib/model/objects/objects";
import type { DriveFacts } from "@/lib/store/last-seen";

const orElse = (text: string | undefined, last: string | undefined) => tidyText(text ?? "", 64) || last;

/** The Storage blanks the serial number and firmware of a drive that is not Ready, so the last known ones are kept. */
export function driveFacts(drives: Drive[], was: DriveFacts = {}): DriveFacts {
  const now = { ...was };
  for (const { slot, serialNumber, firmware } of drives)
    now[slot] = { serial: orElse(serialNumber, was[slot]?.serial), firmware: orElse(firmware, was[slot]?.firmware) };
  return now;
}

export function driveDifferences(was: DriveFacts, now: DriveFacts): { action: string; message: string }[] {
  const slots = Object.entries(now).flatMap(([slot, after]) => (was[slot] ? { slot, before: was[slot], after } : []));
  // At a rabbit's first boot every slot is blank to begin with. The drives that then appear are not replacements.
  const wasFitted = slots.some(({ before }) => before.serial);
  const replaced = slots
    .filter(({ before, after }) => wasFitted && before.serial !== after.serial)
    .map(({ slot, before, after }) => {
      const firmware = after.firmware ? ` with firmware ${after.firmware}` : "";
      return `Slot ${slot} now holds ${after.serial}${firmware}${before.serial ? `, in place of ${before.serial}` : ""}.`;
    });
  const flashed = slots.filter(
    ({ before, after }) => before.serial === after.serial && before.firmware && before.firmware !== after.firmware,
  );
  const versions = [...groupBy(flashed, ({ before, after }) => `from ${before.firmware} to ${after.firmware}`)].map(
    ([change, same]) => {
      const names = listed(
        same.map(({ slot }) => slot),
        Infinity,
      );
      return `The firmware went ${change} in ${same.length === 1 ? "slot" : "slots"} ${names}.`;
    },
  );
  return present([
    replaced.length > 0 && { action: "drive", message: replaced.join(" ") },
    versions.length > 0 && { action: "firmware", message: versions.join(" ") },
  ]);
}
