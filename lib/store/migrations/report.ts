// Format 12 adds what the audit page and the report need, and fills it in from what is there:
// - Audit entries had only the time at which they were written. They get `happened`, by which they are now sorted.
// - An entry's operation was only in its JSON. It gets the column `part_of`, by which entries are grouped.
// - Failed drives were only "parts" of problems. Each gets a row in `drive_failures`.
// - The space in use was not kept, so `space_samples` starts empty.

/**
 * `happened` is when the change itself was made, as far as that is known. For a change that Warren found only later,
 * that is the API server's time, which is in whole seconds. It is put at the end of its second, after whatever Warren
 * itself saw in that second.
 */
const ORDER = `
  ALTER TABLE audit ADD COLUMN happened TEXT GENERATED ALWAYS AS (CASE
    WHEN NOT json_valid(details) THEN time
    WHEN details ->> 'foundLaterSince' IS NULL THEN coalesce(details ->> 'begunAt', details ->> '$.changes[0].time', time)
    ELSE min(time, coalesce(strftime('%Y-%m-%dT%H:%M:%S.999Z', details ->> 'changedAt'), time))
  END) VIRTUAL;`;

/**
 * `part_of` is the id of the operation or other request that made an entry. A reboot, a time offline or a firmware
 * change during a roll's work on the rabbit counts as part of that roll. The end '~' sorts after every time, and so
 * stands for work that is still going on.
 */
const OPERATIONS = `
  ALTER TABLE audit ADD COLUMN part_of TEXT;
  UPDATE audit SET part_of = details ->> 'operation' WHERE instr(details, '"operation"') AND json_valid(details);

  CREATE TEMP TABLE work AS
  SELECT operation_id, body ->> 'rabbit' AS rabbit, coalesce(body ->> 'endedAt', iif(active, '~', NULL)) AS until,
    coalesce(body ->> '$.workStarted.at', (
      SELECT min(made.value ->> 'time') FROM json_each(body, '$.made') AS made
      WHERE CASE WHEN made.type = 'object' THEN made.value ->> 'kind' = 'drain' END)) AS since
  FROM steps WHERE CASE WHEN json_valid(body) THEN body -> '$.roll' IS NOT NULL END;
  CREATE INDEX temp.work_rabbit ON work (rabbit, since);
  UPDATE audit SET part_of = (
    SELECT operation_id FROM work WHERE work.rabbit = audit.rabbit AND audit.time BETWEEN since AND until
  ) WHERE source = 'outside' AND action IN ('went-offline', 'came-back', 'rebooted', 'firmware');
  DROP TABLE temp.work;`;

/** Among indexes that fit a filter equally well SQLite takes the newest, so the most selective come last. */
const FILTERS = [
  "source",
  "action",
  "outcome",
  "actor",
  "rabbit",
  "actor, action",
  "outcome, action",
  "source, action",
];
const indexOn = (columns: string) => `audit_${columns.replace(", ", "_")}`;

const INDEXES = `
  CREATE INDEX audit_happened ON audit (happened, id, part_of);
  CREATE INDEX audit_far_from_time ON audit (time, happened) WHERE abs(unixepoch(happened) - unixepoch(time)) > 3000;
  CREATE INDEX audit_part_of ON audit (part_of, action, outcome, actor, rabbit, happened) WHERE part_of IS NOT NULL;
  ${FILTERS.map((columns) => `DROP INDEX ${indexOn(columns)}; CREATE INDEX ${indexOn(columns)} ON audit (${columns}, happened);`).join("\n")}`;

/**
 * Times are in milliseconds, and space in bytes. Of a drive that failed before this format, at most the serial number
 * is known.
 */
const REPORT = `
  CREATE TABLE space_samples (at INTEGER PRIMARY KEY, used INTEGER NOT NULL, capacity INTEGER NOT NULL);
  CREATE TABLE drive_failures (
    id INTEGER PRIMARY KEY,
    problem INTEGER NOT NULL,
    rabbit TEXT NOT NULL,
    failed_at INTEGER NOT NULL,
    slot TEXT,
    serial_number TEXT,
    model TEXT,
    firmware TEXT
  );
  CREATE INDEX drive_failures_problem ON drive_failures (problem);
  CREATE INDEX drive_failures_time ON drive_failures (failed_at);
  INSERT INTO drive_failures (problem, rabbit, failed_at, serial_number)
  SELECT number, rabbit, unixepoch(coalesce(began, since)) * 1000, part.value
  FROM problems LEFT JOIN json_each(iif(json_valid(parts), parts, '[]')) AS part
    ON part.value NOT LIKE 'slot %' AND part.value NOT LIKE '% short'
  WHERE code = 'failed-drive' AND rabbit IS NOT NULL AND unixepoch(coalesce(began, since)) IS NOT NULL;
  -- A problem has the parts "1 short", "2 short" and so on, also for the drives whose serial numbers are unknown.
  INSERT INTO drive_failures (problem, rabbit, failed_at)
  SELECT number, problems.rabbit, failed_at
  FROM problems
  JOIN (SELECT problem, failed_at, count(*) AS counted FROM drive_failures GROUP BY problem) ON problem = number
  JOIN json_each(iif(json_valid(parts), parts, '[]')) AS part
  WHERE part.value LIKE '% short' AND CAST(part.value AS INTEGER) > counted;`;

export const REPORT_TABLES = [ORDER, OPERATIONS, INDEXES, REPORT].join("\n");
