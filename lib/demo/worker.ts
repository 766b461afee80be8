// The demo's `warren worker`. Its commands act on the simulated rabbits, and no process is started.
import { setTimeout as sleep } from "node:timers/promises";
import { type RunProgress, type Runs, Worker } from "@/lib/client/worker/worker";
import type { Chance } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import { takeWorkerCall, type WorkerCallNeeds } from "@/lib/maintenance/rolls/worker-calls";
import type { KubeClient } from "./client/kube-client";
import { updateFirmware } from "./technician";

const NAME = "mgmt1";
const CALLER = { name: "worker", account: null, subject: null };
const COMMAND_TAKES = 5000;
const LONGEST = 30 * 60_000;
const WAIT_FOR_WORK = 2000;

export function startWorker(client: KubeClient, needs: WorkerCallNeeds & { chance: Chance }): void {
  const { operations, clock, chance } = needs;
  let selfTests = 0;
  const commands: Record<string, (rabbit: string, operation: string) => Promise<void>> = {
    firmware: (rabbit, operation) =>
      updateFirmware(client, rabbit, { ...operations.stepsOf(operation)[0]?.operation.request, expectReboot: true }),
    // Fails one time in three, so that a visitor can see a roll stop, and resume it.
    "self-test": async () => {
      if (++selfTests % 3 === 2) throw new Error(`The command exited with 1 on ${NAME}. It says: fan 2 is too slow`);
    },
  };

  const progress = new Map<string, RunProgress>();
  const runs: Runs = {
    leftOver: () => [],
    add(offer) {
      const claim = chance.id();
      return {
        ...offer,
        claim,
        longest: LONGEST,
        output: `/var/lib/warren-worker/${NAME}/${claim}/${offer.rabbit}.log`,
      };
    },
    begin({ claim, command, rabbit, operation }, _computes, onEnd) {
      progress.set(claim, { state: "running" });
      void sleep(COMMAND_TAKES)
        .then(() => commands[command ?? ""]?.(rabbit, operation))
        .then(
          () => progress.set(claim, { state: "done" }),
          (error: unknown) => progress.set(claim, { state: "failed", message: messageOf(error) }),
        )
        .then(onEnd);
    },
    withdraw: ({ claim }) => progress.set(claim, { state: "withdrawn" }),
    progressOf: ({ claim }) => progress.get(claim) ?? { state: "claiming" },
    forget: ({ claim }) => progress.delete(claim),
  };

  const identity = { name: NAME, host: NAME, instance: NAME, commands: Object.keys(commands) };
  const worker = new Worker({ identity, runs, clock, call: (call) => takeWorkerCall(needs, CALLER, call) });
  void (async () => {
    for (;;) await worker.turn({ takes: "any", wait: WAIT_FOR_WORK }).catch(() => sleep(WAIT_FOR_WORK));
  })();
}
