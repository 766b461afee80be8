// The roll that brought most of the demo's drives to the firmware that they have now.
import { AuditRecord } from "@/lib/record/audit/record";
import { isoTime } from "@/lib/common/clock";
import { listed } from "@/lib/common/words";
import { readyDrives } from "@/lib/model/hardware/drives";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Operation } from "@/lib/maintenance/operations/operation";
import { type NewStep, OperationStore } from "@/lib/maintenance/operations/operation-store";
import { FIRMWARE } from "@/lib/demo/fleet/rabbits";
import { addEntry, addOutage, clockAt, DAY, HOUR, MINUTE, type PastNeeds, type PastOutage } from "./past";

export const OLDER_FIRMWARE = "1TCRS103";
/** The roll takes less than a day, and the incidents in incidents.ts leave that day free. */
export const ROLL_BEGAN_AGO = 5.9 * DAY;

const ID = "5d0c1f6e-7a41-4b9e-9c52-3e8a60b7d104";
const REASON = `Drive firmware ${FIRMWARE}`;
const BY = { by: "operator", via: "Warren" };
const MOST_WAVES = 12;
const WAVE_EVERY = 1.5 * HOUR;
const OUT_FOR = 40 * MINUTE;

function stepOf(rabbit: Rabbit, since: number): NewStep {
  const [out, back] = [isoTime(since), isoTime(since + OUT_FOR)];
  const before = { drives: readyDrives(rabbit).length, links: rabbit.computes.length };
  return {
    rabbit: rabbit.name,
    found: null,
    storageUid: rabbit.storage.uid,
    state: "done",
    begunAt: out,
    endedAt: back,
    report: "done",
    roll: { phase: "coming-back", before, work: { boot: null, nnfVersion: null, staysDrained: false } },
    made: [
      ...(["note-drain", "drain"] as const).map((kind) => ({ kind, time: out })),
      ...(["keep-disabled", "undrain", "clear-drain-note", "enable"] as const).map((kind) => ({ kind, time: back })),
    ],
  };
}

/** Stores the finished roll. It covers the rabbits that have the current firmware and hold no lasting file system. */
export function addRoll(needs: PastNeeds, fleet: Rabbit[], now: number): PastOutage[] {
  const { database } = needs;
  const rabbits = fleet.filter((rabbit) => readyDrives(rabbit)[0]?.firmware === FIRMWARE && !rabbit.standing?.length);
  if (rabbits.length === 0) return [];
  const asked = now - ROLL_BEGAN_AGO;
  const atOnce = Math.ceil(rabbits.length / MOST_WAVES);
  const startOf = (at: number) => asked + Math.floor(at / atOnce) * WAVE_EVERY;
  const operation: Operation = {
    id: ID,
    time: isoTime(asked),
    reason: REASON,
    caller: { name: BY.by, account: null, subject: null },
    request: {
      action: "roll",
      actor: BY.by,
      source: "warren",
      force: false,
      override: false,
      planned: true,
      atOnce,
      workEnds: "reboot",
      expectFirmware: FIRMWARE,
      expectReboot: true,
    },
  };
  // Two clocks: the record's gives the time of the request, and the store's the time at which the operation ended.
  const record = new AuditRecord(database, clockAt(needs, asked));
  const operations = new OperationStore(database, record, clockAt(needs, startOf(rabbits.length - 1) + OUT_FOR));
  operations.create(
    operation,
    null,
    rabbits.map((rabbit, at) => stepOf(rabbit, startOf(at))),
  );

  return rabbits.map((rabbit, at) => {
    const { name } = rabbit;
    const since = startOf(at);
    const slots = listed(
      readyDrives(rabbit).map(({ slot }) => slot),
      Infinity,
    );
    const flashed = `The firmware went from ${OLDER_FIRMWARE} to ${FIRMWARE} in slots ${slots}.`;
    addEntry(needs, since + 20 * MINUTE, name, { action: "went-offline" }, ID);
    addEntry(needs, since + 30 * MINUTE, name, { action: "came-back", message: "It has rebooted." }, ID);
    addEntry(needs, since + 35 * MINUTE, name, { action: "firmware", message: flashed }, ID);
    const outage = {
      rabbit: name,
      kind: "drained",
      since,
      until: since + OUT_FOR,
      reason: REASON,
      began: BY,
      ended: BY,
    } as const;
    addOutage(needs, outage);
    return outage;
  });
}
