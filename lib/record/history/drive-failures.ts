// Stores each drive that has failed, for reports. NNF forgets a dead drive's model and firmware at its next restart.
import { dequal } from "dequal";
import { isoTime } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import type { Drive } from "@/lib/model/objects/objects";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Period } from "@/lib/model/outages/outages";
import type { Problem } from "@/lib/model/problems/problem";
import type { Database } from "@/lib/store/database";

type Identity = Record<"slot" | "serialNumber" | "model" | "firmware", string | null>;
type Stored = Identity & { id: number };

const IDENTITY = "slot, serial_number AS serialNumber, model, firmware";
const LONGEST_NAME = 64;

const known = (text: string | undefined) => tidyText(text ?? "", LONGEST_NAME) || null;
const identityOf = ({ slot, serialNumber, model, firmware }: Drive): Identity => ({
  slot: known(slot),
  serialNumber: known(serialNumber),
  model: known(model),
  firmware: known(firmware),
});

/**
 * Removes from `stored` the row that is about this drive, and returns it. A drive with a serial number matches that
 * number, or else a row that has none. A drive without one matches its slot, or else any row that is left.
 */
function takeRowOf(stored: Stored[], { serialNumber, slot }: Identity): Stored | undefined {
  const fits = serialNumber
    ? [(row: Stored) => row.serialNumber === serialNumber, (row: Stored) => row.serialNumber === null]
    : [(row: Stored) => row.slot === slot, () => true];
  const at = fits.map((test) => stored.findIndex(test)).find((index) => index >= 0);
  return at === undefined ? undefined : stored.splice(at, 1)[0];
}

/**
 * Stores `dead`, the rabbit's dead drives at this moment, under their problem. Each drive gets one row for a problem,
 * however often it is seen, and even if its serial number is blank in some of those sightings.
 */
export function saveFailures(database: Database, problem: Problem, dead: Drive[], now: number): void {
  const { number, rabbit, began, since } = problem;
  const sql = `SELECT id, ${IDENTITY} FROM drive_failures WHERE problem = ? AND rabbit = ?`;
  const stored = database.all<Stored>(sql, [number, rabbit]);
  const failedAt = stored.length === 0 ? Date.parse(began ?? since) : now;
  const isStored = ({ serialNumber }: Identity) => stored.some((row) => row.serialNumber === serialNumber);
  // Match the best-identified drives first, so that a blank one cannot take the row of a known one.
  const certainty = (drive: Identity) => {
    if (!drive.serialNumber) return 0;
    return isStored(drive) ? 2 : 1;
  };
  for (const drive of dead.map(identityOf).sort((a, b) => certainty(b) - certainty(a))) {
    const { id, ...row } = takeRowOf(stored, drive) ?? {};
    const values = [drive.slot, drive.serialNumber, drive.model, drive.firmware];
    if (id === undefined)
      database.run("INSERT INTO drive_failures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", [
        number,
        rabbit,
        failedAt,
        ...values,
      ]);
    else if (drive.serialNumber && !dequal(row, drive))
      database.run(
        `UPDATE drive_failures SET slot = ?, serial_number = ?, model = coalesce(?, model), firmware = coalesce(?, firmware)
         WHERE id = ?`,
        [...values, id],
      );
  }
}

const kindOf = ({ model, firmware }: Identity) => JSON.stringify([model, firmware]);

/**
 * The failures in a period by model and firmware, the commonest first. `working` are the fleet's working drives now,
 * from which each group gets `inFleet`: how many such drives there are, to put its count in proportion.
 */
export function failuresIn(database: Database, { since, until }: Period, working: Drive[]) {
  const failures = database.all<Identity & { rabbit: string; at: number }>(
    `SELECT rabbit, failed_at AS at, ${IDENTITY} FROM drive_failures WHERE failed_at >= ? AND failed_at < ?
     ORDER BY failed_at DESC`,
    [since, until],
  );
  const alike = failures.length > 0 ? groupBy(working, ({ model, firmware }) => `${model}\n${firmware}`) : [];
  const inFleet = new Map<string, number>();
  for (const [, drives] of alike) {
    const kind = drives[0] ? kindOf(identityOf(drives[0])) : "";
    inFleet.set(kind, (inFleet.get(kind) ?? 0) + drives.length);
  }
  return [...groupBy(failures, kindOf)]
    .map(([kind, same]) => ({
      model: same[0]?.model ?? null,
      firmware: same[0]?.firmware ?? null,
      count: same.length,
      inFleet: same[0]?.model ? (inFleet.get(kind) ?? 0) : null,
      failures: same.map(({ rabbit, at, slot, serialNumber }) => ({ time: isoTime(at), rabbit, slot, serialNumber })),
    }))
    .sort((a, b) => b.count - a.count);
}
