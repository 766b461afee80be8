import type { PausedRules } from "@/lib/maintenance/engine/paused-rules";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { TO_PAUSE_RULES } from "@/lib/maintenance/permissions/required";
import { type Clock, isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import type { Engine } from "@/lib/maintenance/engine/engine";
import type { Authorizer } from "@/lib/maintenance/requests/authorizer";
import { entryFor } from "@/lib/maintenance/requests/chosen-steps";
import type { Rule } from "@/lib/model/rabbits/node-rules";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import type { RuleRunner } from "./rule-runner";

export type PauseRulesNeeds = {
  database: Database;
  record: AuditRecord;
  paused: PausedRules;
  authorizer: Authorizer;
  engine: Engine;
  rules: RuleRunner;
  clock: Clock;
  settings: { onCondition: Rule[] };
};

/** Pauses or resumes all rules. While they are paused they queue no steps, and the queued ones wait. */
export async function setRules(needs: PauseRulesNeeds, caller: Caller, wanted: "pause" | "resume"): Promise<void> {
  const { database, record, paused, authorizer, engine, rules, settings, clock } = needs;
  if (settings.onCondition.length === 0) throw new Refusal(409, "no-rules", "Warren runs without --on-condition.");
  const act = { action: `${wanted}-rules`, rabbit: "" };
  await authorizer.authorize(caller, caller.subject ? [TO_PAUSE_RULES] : [], [act]);
  const isPaused = paused.get("rules") !== undefined;
  if (isPaused === (wanted === "pause")) return;
  database.transaction(() => {
    if (wanted === "pause") paused.set("rules", { by: caller.name, since: isoTime(clock.now()) });
    else paused.delete("rules");
    record.add({ ...entryFor(caller, act), outcome: "done" });
  });
  engine.wakeAll();
  rules.wake();
}
