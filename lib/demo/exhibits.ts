// The work that the demo's operators have under way when a visitor arrives: notes on a dead drive, a roll, and a
// planned drain. It is made with ordinary requests, so the visitor can follow, answer and cancel all of it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "@/lib/common/log";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { isWarning } from "@/lib/maintenance/actions/guards/findings";
import { AuditRecord } from "@/lib/record/audit/record";
import { isoTime } from "@/lib/common/clock";
import { isRefusal } from "@/lib/common/refusal";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { idOf } from "@/lib/model/problems/problem";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { acknowledge, type Acting, type ActNeeds, addNote } from "@/lib/maintenance/problems/acts";
import { confirm, type ConfirmNeeds } from "@/lib/maintenance/requests/confirm";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import type { Scene } from "./fleet/demo-fleet";
import { NEWER_FIRMWARE } from "./technician";

type Needs = ConfirmNeeds &
  ActNeeds & { computeManagement: ComputeManagement; log: Log; settings: { readOnly: boolean } };

const [MINUTE, DAY] = [60_000, 86_400_000];
const POLL_EVERY = 100;
/** The roll's `healthyFor`. With up to seven waves, it keeps the roll going for about two hours. */
const WAVE_LASTS = "20m";
const MOST_WAVES = 7;
/** The demo's jobs come and go, so a preview can be out of date before it is confirmed. */
const MOST_TRIES = 5;

const person = (name: string): Caller => ({ name, account: null, subject: null });

function morningIn(days: number): string {
  const date = new Date(Date.now() + days * DAY);
  return isoTime(date.setHours(8, 0, 0, 0));
}

async function until<Found>(find: () => Found | undefined | false): Promise<Found> {
  for (;;) {
    const found = find();
    if (found) return found;
    await sleep(POLL_EVERY, undefined, { ref: false });
  }
}

async function request(
  needs: ConfirmNeeds,
  caller: Caller,
  ask: Ask,
  reason: string,
  tries = MOST_TRIES,
): Promise<void> {
  const { id, confirmation, rabbits } = await needs.planner.preview(caller, ask);
  const warnings = rabbits.flatMap(({ findings }) => findings.filter(isWarning).map(({ code }) => code));
  try {
    await confirm(needs, caller, { planId: id, reason, confirmation, acknowledge: warnings, acceptChangedSteps: true });
  } catch (error) {
    if (tries === 1 || !isRefusal(error) || error.code !== "plan-changed") throw error;
    await request(needs, caller, ask, reason, tries - 1);
  }
}

async function writeNotes(needs: Needs, { rabbit, since }: Scene["deadDrive"]): Promise<void> {
  function actingAfter(minutes: number, name: string): Acting {
    const clock = { ...needs.clock, now: () => since.getTime() + minutes * MINUTE };
    return { ...needs, clock, record: new AuditRecord(needs.database, clock), caller: person(name) };
  }
  const problem = await until(() => needs.problemWatch.current().get(idOf(rabbit, "failed-drive")));
  // Date the problem back, since in the demo's invented past Warren was watching when the drive failed.
  needs.problems.put({ ...problem, since: since.toISOString(), raisedAt: since.toISOString() });
  const known = { note: "Case 5410, drive ordered", until: morningIn(14) };
  await acknowledge(actingAfter(35, "operator"), [problem.id], known);
  await addNote(actingAfter(220, "admin"), [problem.id], "The drive has shipped, and is due in three days");
}

/** An exhibit that the settings refuse is left out with a warning. With `--read-only` there are none. */
export async function startExhibits(needs: Needs, { deadDrive, toRoll, cabinet }: Scene) {
  const { cache, computeManagement, settings, log } = needs;
  if (settings.readOnly) return;
  await until(() => cache.live && computeManagement.isOn);
  const roll: Ask = {
    action: "roll",
    targets: compressHostlist(toRoll),
    atOnce: Math.ceil(toRoll.length / MOST_WAVES),
    workEnds: "reboot",
    expectFirmware: NEWER_FIRMWARE,
    healthyFor: WAVE_LASTS,
  };
  const drain: Ask = {
    action: "drain",
    targets: compressHostlist(cabinet),
    notBefore: morningIn(3),
    dueBy: morningIn(4),
  };
  const leaveOut = (error: unknown) => log.warn({ err: error }, "the demo goes without one of its exhibits");
  await writeNotes(needs, deadDrive).catch(leaveOut);
  await request(needs, person("operator"), roll, `Drive firmware ${NEWER_FIRMWARE}`).catch(leaveOut);
  await request(needs, person("admin"), drain, "Coolant work").catch(leaveOut);
}
