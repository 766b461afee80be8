// The record's schema, as the list of migrations that builds it. A record's "format" is the number of migrations that
// it has had, which SQLite keeps as `user_version`.
import type Sqlite from "libsql";
import { ENDED_JOBS } from "./migrations/ended-jobs";
import { outagesIntoTables } from "./migrations/outages";
import { problemsIntoTables } from "./migrations/problems";
import { REPORT_TABLES } from "./migrations/report";

/**
 * SQL, or a function for what is awkward in SQL. A function must not use the rest of Warren's code: that changes with
 * later releases, and a migration must always do the same.
 */
export type Migration = string | ((sqlite: Sqlite.Database) => void);

/** Entry N upgrades a record from format N to N + 1. Add to the end, and never edit one that has been released. */
export const MIGRATIONS: Migration[] = [
  // Format 1: the audit record with its full-text index, operations with their steps, and the shelves.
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
  // Format 2: more indexes for the audit record's filters. Among indexes that fit a filter equally well, SQLite takes
  // the newest. So the old ones are created again, with the most selective last.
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
  // Format 3: the writes of the PreferNoSchedule taint, "hint" and "unhint", become "mark-waiting" and
  // "unmark-waiting". An active step whose last such write put the taint on gets `marked`.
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
  // Format 4: an audit entry can be given its reason afterwards, so the full-text index must follow that too. New
  // indexes find the changes that Warren noticed late, and those made with a given tool.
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
  // Format 5: operations get the time at which they ended, to be listed by. It is filled in from their audit entries.
  `
  ALTER TABLE operations ADD COLUMN ended TEXT;
  UPDATE operations SET ended = (
    SELECT max(coalesce(CASE WHEN json_valid(audit.details) THEN audit.details ->> '$.changes[#-1].time' END, audit.time))
    FROM steps JOIN audit USING (id) WHERE operation_id = operations.id
  ) WHERE id NOT IN (SELECT operation_id FROM steps WHERE active = 1);
  CREATE INDEX operations_ended ON operations (ended);
  `,
  // Format 6: the states of each rabbit and of the fleet over time, in milliseconds. Format 9 replaces both tables.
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
  // Format 7: each step gets a `task`, and a roll's step a `phase`. Before, a roll's progress was implied by its writes
  // and by the fields `workFrom`, `workedAt` and `failure`, so the phase is derived from those. The writes "hold" and
  // "note-failure" become "keep-disabled" and "set-reason". Steps from format 2 can lack `sawOut` and `shown`, which
  // are rebuilt from how the step's audit entry found the rabbit. A step with damaged JSON is left as it is.
  `
  CREATE TEMP TABLE old AS
  SELECT steps.id, steps.operation_id, steps.active, steps.body, operations.body ->> '$.request.action' AS action,
    operations.body ->> '$.reason' AS reason, steps.body -> '$.roll' AS roll,
    CASE WHEN json_valid(audit.details) THEN audit.details -> '$.before' END AS found
  FROM steps JOIN operations ON operations.id = steps.operation_id JOIN audit ON audit.id = steps.id
  WHERE CASE WHEN json_valid(steps.body) AND json_valid(operations.body) THEN json_type(steps.body, '$.made') = 'array' END;

  CREATE TEMP TABLE made AS
  SELECT old.id, change.key AS at, change.value ->> 'kind' AS kind, change.value ->> 'time' AS time
  FROM old, json_each(old.body, '$.made') AS change
  WHERE CASE WHEN change.type = 'object' THEN change.value ->> 'kind' NOT IN
    ('mark-waiting', 'unmark-waiting', 'note-drain', 'clear-drain-note', 'note-failure') END;
  CREATE INDEX temp.made_step ON made (id, at);

  CREATE TEMP TABLE new AS
  SELECT *, CASE
    WHEN action != 'roll' THEN NULL
    WHEN roll ->> 'failure' IS NOT NULL THEN 'failed'
    WHEN roll ->> 'workedAt' IS NOT NULL THEN
      iif(body ->> 'state' = 'done' OR body ->> '$.pending.change.kind' = 'enable' OR last = 'enable', 'coming-back', 'checking')
    WHEN roll ->> 'workFrom' IS NOT NULL THEN 'at-work'
    WHEN last != 'enable' THEN 'going-out'
    ELSE 'queued'
  END AS phase
  FROM (SELECT *, (SELECT kind FROM made WHERE made.id = old.id ORDER BY at DESC LIMIT 1) AS last FROM old);

  UPDATE steps SET body = json_set(
    replace(replace(new.body, '"kind":"hold"', '"kind":"keep-disabled"'), '"kind":"note-failure"', '"kind":"set-reason"'),
    '$.marked', json(iif(new.body ->> 'marked', 'true', 'false')),
    '$.sawOut', json(iif(
      coalesce(new.body ->> 'sawOut', found ->> 'state' = 'Disabled' OR instr(found ->> 'taints', 'cray.nnf.node.drain')),
      'true', 'false')),
    '$.shown', json(coalesce(new.body ->> 'shown', json_array(json_object(
      'code', 'clears-reason', 'level', 'info', 'message', '',
      'subjects', json_array(coalesce(found ->> 'disableReason', ''), coalesce(found ->> 'drainReason', '')))))),
    '$.begunAt', iif(phase = 'queued', NULL,
      coalesce((SELECT min(time) FROM made WHERE made.id = new.id), roll ->> '$.workFrom.time')),
    '$.task', json(CASE
      WHEN phase IS NULL THEN json_object('action', action, 'from', 0, 'part', json('false'))
      WHEN phase = 'failed' THEN json_object('action', 'set-reason', 'from', 0, 'part', json('true'),
        'reason', (roll ->> 'failure') || ' (Roll: ' || coalesce(reason, '') || ')')
      WHEN phase = 'coming-back' THEN json_object('action', 'enable', 'from', 0, 'part', json('true'))
      ELSE 'null'
    END))
  FROM new WHERE new.id = steps.id;

  UPDATE steps SET body = json_patch(json_remove(steps.body, '$.roll'), json_object(
    'report', coalesce(new.body ->> 'report', CASE
      WHEN roll ->> 'workedAt' IS NOT NULL THEN 'done'
      WHEN new.body ->> 'workStarted' IS NOT NULL AND new.body ->> 'state' IN ('done', 'failed', 'cancelled') THEN 'lost'
    END)))
  FROM new WHERE new.id = steps.id AND phase IS NOT NULL;
  UPDATE steps SET body = json_set(steps.body, '$.roll', json_object(
    'phase', phase,
    'failure', roll ->> 'failure',
    'before', json_object('drives', coalesce(roll ->> '$.before.drives', 0), 'links', coalesce(roll ->> '$.before.links', 0)),
    'work', json_object('boot', roll ->> '$.workFrom.boot', 'nnfVersion', NULL,
      'staysDrained', json(iif(roll ->> '$.before.drained', 'true', 'false')))))
  FROM new WHERE new.id = steps.id AND phase IS NOT NULL;

  UPDATE operations SET body = json_set(body, '$.request.healthyFor', '2m', '$.request.expectReboot', json(iif(
    body ->> '$.request.expectFirmware' IS NOT NULL OR body ->> '$.request.workEnds' = 'reboot', 'true', 'false')))
  WHERE id IN (SELECT operation_id FROM old WHERE action = 'roll' AND active = 1);
  UPDATE operations SET body = json_set(body, '$.startSeen', json('true'))
  WHERE id IN (SELECT operation_id FROM old WHERE active = 1)
    AND id NOT IN (SELECT operation_id FROM old WHERE body ->> '$.waiting.on' IN ('start', 'read-only'));

  DROP TABLE temp.old;
  DROP TABLE temp.made;
  DROP TABLE temp.new;
  `,
  // Formats 8 and 9.
  problemsIntoTables,
  outagesIntoTables,
  // Format 10: the computes that Warren drains in Flux, and the hashes of the agents' tokens.
  `
  CREATE TABLE compute_drains (
    rabbit TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('asked', 'drained', 'returning')),
    operation TEXT,
    actor TEXT NOT NULL,
    reason TEXT NOT NULL,
    computes TEXT NOT NULL,
    drained TEXT NOT NULL,
    returns_when TEXT NOT NULL CHECK (returns_when IN ('in service', 'undrained', 'now')),
    returned_by TEXT
  );
  CREATE TABLE agent_tokens (hash TEXT PRIMARY KEY, used_at INTEGER NOT NULL);
  `,
  // Formats 11 and 12.
  ENDED_JOBS,
  REPORT_TABLES,
  // Format 13: another tool's change of a reason gets the same action as Warren's, and each occurrence of a rule's
  // condition gets its status. Rows that lack it are older than rules with "!=", so it is the text after "=" in the key.
  `
  UPDATE audit SET action = 'set-reason' WHERE action = 'reason';
  UPDATE shelves SET body = json_set(body, '$.status', substr(key, instr(key, '=') + 1))
  WHERE shelf IN ('occurrences', 'dry-run occurrences') AND json_valid(body) AND NOT instr(body, '"status"');
  `,
  // Format 14: what was last seen of a Storage's reason annotations is stored as `annotations`, in place of `notes`.
  `
  UPDATE shelves SET body = json_remove(json_set(body, '$.annotations', body -> '$.notes'), '$.notes')
  WHERE shelf = 'seen' AND CASE WHEN json_valid(body) THEN json_type(body, '$.notes') = 'object' END;
  `,
];
