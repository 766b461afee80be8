// Tells a rabbit's dead drives from its empty slots. A rabbit has 18 slots and 16 drives, and its Storage shows an
// empty slot and a dead drive alike: Offline, with no serial number.
import type * as z from "zod";
import type { Drive, NnfNodeObject, StorageObject } from "@/lib/model/objects/objects";
import type { slotSchema } from "./hardware-schemas";

export const EXPECTED_DRIVES = 16;
/** With fewer Ready drives than this, NNF fails ordinary allocations. */
export const DRIVE_FLOOR = 14;

export type Slot = z.infer<typeof slotSchema>;
type Host = { storage: Pick<StorageObject, "drives">; nnfNode?: Pick<NnfNodeObject, "lostDrives"> | null };

export const isWorking = ({ status }: { status: string }) => status === "Ready" || status === "Starting";
const looksEmpty = ({ status }: Drive) => status === "Offline" || status === "NotPresent";

export const readyDrives = ({ storage }: Host) => storage.drives.filter(({ status }) => status === "Ready");

/** Null for a rabbit that has never reported its drives. */
export const workingDriveCount = ({ storage: { drives } }: Host) =>
  drives.length > 0 ? drives.filter(isWorking).length : null;

/** How many drives are missing, given that `found` were found. No more drives are expected than there are slots. */
const shortfall = (slots: Drive[], found: number) => Math.max(0, Math.min(EXPECTED_DRIVES, slots.length) - found);

/** Every slot, with what the NnfNode remembers of a drive that is not Ready. */
export function slotsOf({ storage: { drives }, nnfNode }: Host): Slot[] {
  // If no drive is missing, one that the NnfNode remembers has been replaced by a drive in another slot.
  const anyMissing = shortfall(drives, drives.filter((drive) => !looksEmpty(drive)).length) > 0;
  const slots = drives.map((drive): Slot => {
    const remembered =
      drive.status === "Ready" ? undefined : nnfNode?.lostDrives.find(({ slot }) => slot === drive.slot);
    const known = { ...drive, ...remembered, status: drive.status };
    const holdsDrive = !looksEmpty(drive) || (anyMissing && known.serialNumber);
    return holdsDrive ? { ...known, holds: "drive" } : { ...drive, holds: "nothing" };
  });
  const blank = slots.filter(({ holds }) => holds === "nothing");
  const dead = shortfall(slots, slots.length - blank.length);
  // The drives that are still missing must be in blank slots. Which slots is known only if there are as many missing
  // drives as blank slots.
  if (dead > 0) for (const slot of blank) slot.holds = dead === blank.length ? "drive" : "unknown";
  return slots;
}

/** The drives without the empty slots. A dead drive whose slot is not known has the candidates, as "1, 7 or 13". */
export function fittedDrives(host: Host): Drive[] {
  const slots = slotsOf(host);
  const placed = slots.filter(({ holds }) => holds === "drive");
  const candidates = slots.filter(({ holds }) => holds === "unknown").map(({ slot }) => slot);
  const slot = `${candidates.slice(0, -1).join(", ")} or ${candidates.at(-1)}`;
  const unplaced = Array.from({ length: shortfall(slots, placed.length) }, () => ({ slot, status: "Offline" }));
  return [...placed, ...unplaced];
}

export function deadDrives(host: Host): Drive[] {
  // A fast path: this runs for every row, and nearly every rabbit has no dead drive.
  const held = host.storage.drives.filter((drive) => !looksEmpty(drive));
  if (held.length >= EXPECTED_DRIVES && held.every(isWorking)) return [];
  return fittedDrives(host).filter((drive) => !isWorking(drive));
}

export const withOtherFirmware = (rabbit: Parameters<typeof readyDrives>[0], expected: string) =>
  readyDrives(rabbit).filter(({ firmware }) => firmware?.trim().toLowerCase() !== expected.toLowerCase());

export const hasFirmware = (rabbit: Parameters<typeof readyDrives>[0], expected: string) =>
  readyDrives(rabbit).length > 0 && withOtherFirmware(rabbit, expected).length === 0;
