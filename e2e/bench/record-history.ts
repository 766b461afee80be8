import { CAUSES, IN_SERVICE } from "@/lib/history/causes";
import { History } from "@/lib/history/history";
import { Database } from "@/lib/store/database";
import { median, ms, repeat, report, timed } from "./figures";
import type { Lab } from "./lab";

const YEAR = 365 * 86_400_000;

/** Written as Warren writes it. Each rabbit in turn goes out, and comes back at the next change. */
function fill(folder: string, names: string[], changes: number, since: number) {
  const database = new Database(folder);
  const history = new History(database);
  const everyone = names.map((name) => [name, IN_SERVICE] as const);
  history.record(since, everyone);
  for (let first = 0; first < changes; first += 10_000) {
    database.transaction(() => {
      for (let at = first; at < first + 10_000; at++) {
        const outage = Math.floor(at / 2);
        const out = { state: CAUSES[outage % 7] ?? "offline", reason: `Replace a drive, ticket ${outage}` };
        history.record(since + (YEAR * at) / changes, [
          [names[outage % names.length] ?? "", at % 2 ? IN_SERVICE : out],
        ]);
      }
    });
  }
  database.close();
}

export async function longHistory(lab: Lab) {
  const since = Date.now() - YEAR;
  const path = `/report?since=${new Date(since).toISOString()}`;
  const times = [];
  for (const changes of [100_000, 1_000_000]) {
    const folder = lab.newFolder();
    fill(folder, lab.names, changes, since);
    const [first = NaN, ...rest] = await lab.withWarren(async ({ api }) => {
      const runs = await repeat(11, () => timed(() => api.get(path)));
      const { rabbits } = await api.get(path);
      const outages = rabbits.reduce((sum: number, rabbit: { outages: number }) => sum + rabbit.outages, 0);
      if (outages !== changes / 2) throw new Error(`The report counts ${outages} outages of ${changes / 2}.`);
      return runs;
    }, folder);
    times.push(median(rest));
    const growth = times.length > 1 ? `; ${(median(rest) / (times[0] ?? NaN)).toFixed(1)} times the smaller` : "";
    report(
      `A year's report over ${changes.toLocaleString("en-US")} changes`,
      ms(median(rest)),
      `the first ${ms(first)}${growth}`,
    );
  }
}
