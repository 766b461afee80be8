// Reads an operation's steps from the record. A step whose JSON is damaged comes back as failed, rebuilt from its audit
// entry, so that it does not stop the other steps.
import { parseJson } from "@/lib/common/json";
import { ACTIONS } from "@/lib/model/actions/names";
import type { Database } from "@/lib/store/database";
import { type Operation, operationSchema, type Step, type StepBody, stepSchema } from "./operation";

export const DAMAGED =
  "Warren's stored copy of this step is damaged, so it cannot go on. Check the rabbit, and make the request again.";

export const NEW_STEP: Omit<StepBody, "rabbit"> = {
  state: "running",
  message: null,
  refused: false,
  storageUid: "",
  task: null,
  begunAt: null,
  accepted: [],
  shown: [],
  questions: [],
  waiting: null,
  made: [],
  pending: null,
  occurrence: null,
  sawOut: false,
  marked: false,
};

type Entry = { time: string; actor: string; source: string; action: string; rabbit: string; reason: string | null };

export const readOperation = (body: string | undefined) => parseJson(operationSchema, body);

function damagedStep(database: Database, id: number, operationId: string): Omit<Step, "arrival">[] {
  return database
    .all<Entry>("SELECT * FROM audit WHERE id = ?", [id])
    .map(({ time, actor, reason, rabbit, ...entry }) => {
      const action = ACTIONS.find((known) => known === entry.action) ?? ACTIONS[0];
      const source = entry.source === "rule" ? "rule" : "warren";
      const request = { action, actor, source, force: false, override: false } as const;
      const operation: Operation = { id: operationId, time, request, reason, caller: null };
      return { ...NEW_STEP, id, operation, rabbit, state: "failed", refused: true, message: DAMAGED };
    });
}

export function readSteps(database: Database, operationId: string): Step[] {
  const [stored] = database.all<{ body: string }>("SELECT body FROM operations WHERE id = ?", [operationId]);
  const operation = readOperation(stored?.body);
  const sql = "SELECT id, body FROM steps WHERE operation_id = ? ORDER BY id";
  const rows = database.all<{ id: number; body: string }>(sql, [operationId]);
  return rows.flatMap(({ id, body }) => {
    const arrival = rows[0]?.id ?? id;
    const step = parseJson(stepSchema, body);
    if (step && operation) return { ...step, id, arrival, operation };
    return damagedStep(database, id, operationId).map((damaged) => ({
      ...damaged,
      arrival,
      operation: operation ?? damaged.operation,
    }));
  });
}
