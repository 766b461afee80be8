import { Database } from "@/lib/store/database";
import { median, megabytes, ms, repeat, report, timed } from "./figures";
import { type Lab, residentBytes, whileProbing } from "./lab";

/** A million entries, 30 s apart, over 704 rabbits and 20 people. */
const FILL = `
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
  INSERT INTO audit (time, actor, source, action, rabbit, outcome, reason, details)
  SELECT strftime('%Y-%m-%dT%H:%M:%fZ', '2025-01-01', (i * 30) || ' seconds'), 'operator' || (i % 20), 'warren',
    CASE i % 4 WHEN 0 THEN 'disable' WHEN 1 THEN 'drain' WHEN 2 THEN 'enable' ELSE 'restore' END,
    'rabbit' || (1 + i * 7 % 704), CASE i % 997 WHEN 0 THEN 'failed' ELSE 'done' END, 'Replace a drive, ticket ' || i,
    '{"before":{"state":"Enabled","taints":["cray.nnf.node=true:NoSchedule"]},"after":{"state":"Disabled"}}'
  FROM n`;

/** Among them are filters whose parts are common but never meet, which are the worst for an index. */
const QUERIES = [
  "",
  "cursor=5000",
  "rabbit=rabbit17",
  "rabbit=rabbit[1-600]",
  "actor=operator7",
  "actor=Özgür",
  "action=drain&outcome=failed",
  "actor=operator2&action=drain",
  "rabbit=rabbit[1-8]&actor=nobody",
  "source=rule",
  "since=2025-02-01&until=2025-02-02",
  "text=ticket 4242",
  "text=no such words",
  "action=cordon&outcome=done",
  "text=drive&outcome=refused",
  "text=drive&rabbit=rabbit17",
  "person=oper",
  "text=kubectl",
  "happenedSince=2025-02-01&happenedUntil=2025-02-02",
];

/** The same entries as rolls of the whole fleet, which are the most that a page of lines can have to add up. */
const AS_ROLLS = "UPDATE audit SET part_of = 'roll' || (id / 4928)";

export async function bigRecord(lab: Lab) {
  const folder = lab.newFolder();
  const database = new Database(folder);
  database.run(FILL);
  database.run(AS_ROLLS);
  database.close();

  await lab.withWarren(async (warren) => {
    const timeOf = async (query = "", route = "/audit?") =>
      median(await repeat(5, () => timed(() => warren.api.get(route + query))));
    for (const [name, route] of [
      ["Audit page, a million entries", "/audit?"],
      ["The same as 50 lines, each a roll of 704 rabbits", "/audit/lines?limit=50&"],
    ] as const) {
      const times = await repeat(QUERIES.length, (at) => timeOf(QUERIES[at], route));
      const slowest = Math.max(...times);
      report(
        name,
        ms(median(times)),
        `slowest of ${times.length} filters: ${ms(slowest)} (${QUERIES[times.indexOf(slowest)]})`,
      );
    }
    const [scan, health] = await whileProbing(warren, () => timeOf("text=zq"));
    report("The same, searched for two letters that it lacks", ms(scan), health);

    const samples = [await residentBytes(warren)];
    const sampler = setInterval(() => void residentBytes(warren).then((bytes) => samples.push(bytes)), 500);
    let size = 0;
    const counter = new WritableStream<Uint8Array>({ write: (chunk) => void (size += chunk.length) });
    const took = await timed(async () => (await warren.api.fetch("/api/v1/audit.csv")).body?.pipeTo(counter));
    clearInterval(sampler);
    const halves = [samples.slice(0, samples.length / 2), samples.slice(samples.length / 2)].map((half) =>
      megabytes(Math.max(...half)),
    );
    report(
      "Export of all as CSV",
      `${megabytes(size)} in ${ms(took)}`,
      `memory ${megabytes(samples[0] ?? 0)} before, peak of each half ${halves.join(", ")}`,
    );
  }, folder);
}
