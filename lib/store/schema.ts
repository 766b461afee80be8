/** Entry N upgrades a database from version N to N + 1. Add to the end; never edit one that has been released. */
export const MIGRATIONS = [
  `
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    actor TEXT COLLATE NOCASE,
    account TEXT,
    source TEXT NOT NULL,
    action TEXT NOT NULL,
    rabbit TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    message TEXT,
    details TEXT NOT NULL
  );
  CREATE INDEX audit_time ON audit (time);
  CREATE INDEX audit_actor ON audit (actor);
  CREATE INDEX audit_action ON audit (action);
  CREATE INDEX audit_rabbit ON audit (rabbit);
  CREATE INDEX audit_outcome ON audit (outcome);

  CREATE VIRTUAL TABLE audit_text USING fts5 (rabbit, actor, reason, message, content = 'audit', content_rowid = 'id', tokenize = 'trigram');
  CREATE TRIGGER audit_added AFTER INSERT ON audit BEGIN
    INSERT INTO audit_text (rowid, rabbit, actor, reason, message) VALUES (new.id, new.rabbit, new.actor, new.reason, new.message);
  END;
  CREATE TRIGGER audit_changed AFTER UPDATE ON audit WHEN old.actor IS NOT new.actor OR old.message IS NOT new.message BEGIN
    INSERT INTO audit_text (audit_text, rowid, rabbit, actor, reason, message) VALUES ('delete', old.id, old.rabbit, old.actor, old.reason, old.message);
    INSERT INTO audit_text (rowid, rabbit, actor, reason, message) VALUES (new.id, new.rabbit, new.actor, new.reason, new.message);
  END;

  CREATE TABLE operations (id TEXT NOT NULL UNIQUE, plan_id TEXT UNIQUE, body TEXT NOT NULL);
  CREATE TABLE steps (
    id INTEGER PRIMARY KEY REFERENCES audit (id),
    operation_id TEXT NOT NULL,
    active INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX steps_operation ON steps (operation_id);
  CREATE INDEX steps_active ON steps (id) WHERE active = 1;

  CREATE TABLE shelves (shelf TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (shelf, key));
  `,
  // Among indexes that fit a filter equally well SQLite takes the newest, so the most selective come last.
  `
  DROP INDEX audit_actor;
  DROP INDEX audit_action;
  DROP INDEX audit_rabbit;
  DROP INDEX audit_outcome;
  CREATE INDEX audit_source ON audit (source);
  CREATE INDEX audit_action ON audit (action);
  CREATE INDEX audit_outcome ON audit (outcome);
  CREATE INDEX audit_actor ON audit (actor);
  CREATE INDEX audit_rabbit ON audit (rabbit);
  CREATE INDEX audit_actor_action ON audit (actor, action);
  CREATE INDEX audit_outcome_action ON audit (outcome, action);
  CREATE INDEX audit_source_action ON audit (source, action);
  `,
  // The PreferNoSchedule taint's changes get plain names, and a step says outright whether that taint is on.
  `
  UPDATE steps
  SET body = replace(replace(body, '"kind":"hint"', '"kind":"mark-waiting"'), '"kind":"unhint"', '"kind":"unmark-waiting"')
  WHERE instr(body, 'hint"');
  UPDATE steps SET body = json_set(body, '$.marked', json('true'))
  WHERE active = 1 AND CASE WHEN json_valid(body) THEN 'mark-waiting' = (
    SELECT made.value ->> 'kind' FROM json_each(body, '$.made') AS made
    WHERE made.value ->> 'kind' LIKE '%mark-waiting' ORDER BY made.key DESC LIMIT 1
  ) END;
  `,
  // An entry can get its reason afterwards, and can be looked for by when it happened.
  `
  DROP TRIGGER audit_changed;
  CREATE TRIGGER audit_changed AFTER UPDATE ON audit
  WHEN old.actor IS NOT new.actor OR old.reason IS NOT new.reason OR old.message IS NOT new.message BEGIN
    INSERT INTO audit_text (audit_text, rowid, rabbit, actor, reason, message) VALUES ('delete', old.id, old.rabbit, old.actor, old.reason, old.message);
    INSERT INTO audit_text (rowid, rabbit, actor, reason, message) VALUES (new.id, new.rabbit, new.actor, new.reason, new.message);
  END;
  CREATE INDEX audit_found_later ON audit (id, details ->> 'foundLaterSince') WHERE instr(details, '"foundLaterSince"') AND json_valid(details);
  CREATE INDEX audit_tool ON audit (details ->> 'manager') WHERE instr(details, '"manager"') AND json_valid(details);
  CREATE INDEX audit_via ON audit (details ->> 'via') WHERE instr(details, '"via"') AND json_valid(details);
  `,
  // Operations are listed by when they ended.
  `
  ALTER TABLE operations ADD COLUMN ended TEXT;
  UPDATE operations SET ended = (
    SELECT max(coalesce(CASE WHEN json_valid(audit.details) THEN audit.details ->> '$.changes[#-1].time' END, audit.time))
    FROM steps JOIN audit USING (id) WHERE operation_id = operations.id
  ) WHERE id NOT IN (SELECT operation_id FROM steps WHERE active = 1);
  CREATE INDEX operations_ended ON operations (ended);
  `,
  // The history, with times in milliseconds. lib/history/from-record.ts fills in what the record already shows.
  `
  CREATE TABLE history (
    rabbit TEXT NOT NULL,
    at INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    was_out INTEGER NOT NULL,
    out_ms INTEGER NOT NULL,
    outages INTEGER NOT NULL,
    PRIMARY KEY (rabbit, at)
  ) WITHOUT ROWID;
  CREATE TABLE fleet_history (
    state TEXT NOT NULL,
    at INTEGER NOT NULL,
    rabbits INTEGER NOT NULL,
    total_ms INTEGER NOT NULL,
    PRIMARY KEY (state, at)
  ) WITHOUT ROWID;
  `,
];
