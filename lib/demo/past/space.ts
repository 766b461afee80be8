// The space that the demo's jobs have used. It swells and ebbs by the day and the week, and ends where the fleet is now.
import { groupBy } from "@/lib/common/collections";
import { SAMPLE_EVERY } from "@/lib/record/history/space";
import type { Period } from "@/lib/model/outages/outages";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { sumStorage } from "@/lib/model/rabbits/space";
import { DAY, HOUR, type PastNeeds } from "./past";

/** Each is 0 now, so the load is 1. */
const WAVES = [
  { every: 9.3 * DAY, height: 0.3 },
  { every: DAY, height: 0.16 },
  { every: 2.7 * DAY, height: 0.14 },
  { every: 7.1 * HOUR, height: 0.06 },
];
const loadAt = (ago: number) =>
  WAVES.reduce((load, { every, height }) => load + height * Math.sin((2 * Math.PI * ago) / every), 1);

/** `outages` are those that are over, and those that still last. */
export function addSpace(
  { database, history }: PastNeeds,
  fleet: Rabbit[],
  outages: Period[],
  { since, until }: Period,
) {
  const rows = fleet.map(({ name, nnfNode, allocated }) => ({
    capacity: nnfNode?.capacity ?? null,
    allocated,
    inService: history.openCauses(name).length === 0,
  }));
  const { used, total, known } = sumStorage(rows);
  if (known === 0) return;
  const alike = [...groupBy(outages, (outage) => `${outage.since} ${outage.until}`).values()];
  const samples: number[][] = [];
  for (let at = since - (since % SAMPLE_EVERY); at <= until; at += SAMPLE_EVERY) {
    const out = alike.reduce(
      (sum, same) => sum + (same[0] && same[0].since <= at && at < same[0].until ? same.length : 0),
      0,
    );
    const capacity = Math.round((total / known) * (fleet.length - out));
    samples.push([at, Math.min(capacity, Math.round(used * loadAt(until - at))), capacity]);
  }
  const sql = "INSERT OR IGNORE INTO space_samples SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)";
  database.run(sql, [JSON.stringify(samples)]);
}
