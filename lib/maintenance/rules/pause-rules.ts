import type { Caller } from "@/lib/maintenance/permissions/caller";
import { TO_PAUSE_RULES } from "@/lib/maintenance/permissions/needs";
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import type { Engine } from "@/lib/maintenance/engine/engine";
import { authorize, entryFor } from "@/lib/maintenance/requests/chosen-steps";
import type { Desk } from "@/lib/maintenance/requests/desk";
import type { RuleRunner } from "./rule-runner";

export async function setRules(
  desk: Desk & { engine: Engine; rules: RuleRunner },
  caller: Caller,
  wanted: "pause" | "resume",
): Promise<void> {
  const { database, record, paused, settings, clock } = desk.services;
  if (settings.onCondition.length === 0) throw new Refusal(409, "no-rules", "Warren runs without --on-condition.");
  const act = { action: `${wanted}-rules`, rabbit: "" };
  await authorize(desk, caller, caller.subject ? [TO_PAUSE_RULES] : [], [act]);
  if ((paused.get("rules") !== undefined) === (wanted === "pause")) return;
  database.transaction(() => {
    if (wanted === "pause") paused.set("rules", { by: caller.name, since: isoTime(clock.now()) });
    else paused.delete("rules");
    record.add({ ...entryFor(caller, act), outcome: "done" });
  });
  desk.engine.wakeAll();
  desk.rules.wake();
}
