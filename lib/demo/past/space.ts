// Invents the past of the chart of used space. Use rises and falls in waves, and ends at the fleet's present figure.
import { groupBy } from "@/lib/common/collections";
import { SAMPLE_EVERY } from "@/lib/record/history/space";
import type { Period } from "@/lib/model/outages/outages";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { sumStorage } from "@/lib/model/rabbits/space";
import { DAY, HOUR, type PastNeeds } from "./past";

/** Sine waves that scale the present use. Each is 0 at the present moment, so the factor is then exactly 1. */
const WAVES = [
  { every: 9.3 * DAY, height: 0.3 },
  { every: DAY, height: 0.16 },
  { every: 2.7 * DAY, height: 0.14 },
  { every: 7.1 * HOUR, height: 0.06 },
];
const loadAt = (ago: number) =>
  WAVES.reduce((load, { every, height }) => load + height * Math.sin((2 * Math.PI * ago) / every), 1);

/** `outages` has a period for each time that a rabbit was or still is out. Each takes one rabbit's capacity away. */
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
  // A wave of the roll takes many rabbits out for the same period. Grouping them keeps the loop fast for a large fleet.
  const byPeriod = [...groupBy(outages, (outage) => `${outage.since} ${outage.until}`).values()];
  const samples: number[][] = [];
  for (let at = since - (since % SAMPLE_EVERY); at <= until; at += SAMPLE_EVERY) {
    const current = byPeriod.filter(([first]) => first && first.since <= at && at < first.until);
    const out = current.reduce((sum, group) => sum + group.length, 0);
    const capacity = Math.round((total / known) * (fleet.length - out));
    samples.push([at, Math.min(capacity, Math.round(used * loadAt(until - at))), capacity]);
  }
  const sql = "INSERT OR IGNORE INTO space_samples SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)";
  database.run(sql, [JSON.stringify(samples)]);
}
