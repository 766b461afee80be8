import { systemClock } from "@/lib/common/clock";
import { writeCause } from "@/lib/record/history/cause-table";
import { History } from "@/lib/record/history/history";
import { CAUSE_KINDS } from "@/lib/model/outages/outage";
import { Database } from "@/lib/store/database";
import { median, ms, repeat, report, timed } from "./figures";
import { launchBrowser, timeToFirstRows } from "./first-rows";
import type { Lab } from "./lab";

const YEAR = 365 * 86_400_000;

/** One crash for each seven outages, as a problem that has closed. */
const CRASHES = [
  `INSERT INTO problems (id, code, rabbit, path, text, urgent, harm, parts, since, raised_at, closed_at)
   SELECT rabbit || ':offline', 'offline', rabbit, '/', 'Offline', 1, 'stops-jobs', '[]', since, since, until
   FROM (SELECT rabbit, strftime('%Y-%m-%dT%H:%M:%fZ', seen_at / 1e3, 'unixepoch') AS since,
     strftime('%Y-%m-%dT%H:%M:%fZ', ended_at / 1e3, 'unixepoch') AS until FROM causes WHERE kind = 'offline')`,
  `INSERT INTO stoppages
   SELECT number, rabbit, unixepoch(since) * 1000, unixepoch(closed_at) * 1000 FROM problems`,
];

/** Written as Warren writes it. Each rabbit in turn goes out, and comes back at the next change. */
function fill(folder: string, names: string[], changes: number, since: number) {
  const database = new Database(folder);
  const history = new History(database, { ...systemClock, now: () => since });
  database.transaction(() => {
    for (const name of names) history.setInFleet(name, true);
    history.watch();
  });
  database.run("UPDATE gaps SET from_at = ? WHERE to_at IS NULL", [since + YEAR]);
  const timeOf = (change: number) => since + Math.round((YEAR * change) / changes);
  database.transaction(() => {
    for (let outage = 0; outage < changes / 2; outage++) {
      const [kind = "offline", seenAt] = [CAUSE_KINDS[outage % 7], timeOf(2 * outage)];
      const act = { by: "operator", via: "Warren", entry: null };
      const text = `Replace a drive, ticket ${outage}`;
      writeCause(database, names[outage % names.length] ?? "", {
        ...act,
        id: null,
        kind,
        origin: kind === "drained" || kind === "disabled" ? "person" : "fault",
        beganAt: seenAt,
        seenAt,
        undone: act,
        endedAt: timeOf(2 * outage + 1),
        reasons: [{ ...act, text, at: seenAt, later: false, maybeOlder: false }],
      });
    }
  });
  for (const sql of CRASHES) database.run(sql);
  database.close();
}

export async function longHistory(lab: Lab) {
  const since = Date.now() - YEAR;
  const path = `/report?since=${new Date(since).toISOString()}`;
  const times = [];
  for (const changes of [100_000, 1_000_000]) {
    const folder = lab.newFolder();
    fill(folder, lab.names, changes, since);
    const [first = NaN, ...rest] = await lab.withWarren(async (warren) => {
      const { api } = warren;
      const runs = await repeat(11, () => timed(() => api.get(path)));
      const { rabbits } = await api.get(path);
      const outages = rabbits.reduce((sum: number, rabbit: { outages: number }) => sum + rabbit.outages, 0);
      if (outages !== changes / 2) throw new Error(`The report counts ${outages} outages of ${changes / 2}.`);
      const browser = await launchBrowser();
      const rows = await repeat(7, () => timeToFirstRows(browser, warren)).finally(() => browser.close());
      report(`First rows with ${changes.toLocaleString("en-US")} changes`, ms(median(rows)), "");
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
