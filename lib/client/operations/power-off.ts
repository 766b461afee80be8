// Someone who waits for a drain wants to know when the rabbits are safe to power off, which can be later than the end
// of their steps. This adjusts the steps that are shown, so that "done" means safe.
import { systemClock } from "@/lib/common/clock";
import { plural } from "@/lib/common/words";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { Stop } from "@/lib/client/exit";
import type { Server } from "@/lib/client/server";
import type { Fleet } from "@/lib/client/targets";
import { isDrain, isRoll } from "@/lib/model/actions/traits";

/** How long after a step's last write the rabbit's row may still show it as not drained. */
const ROWS_LAG = 5000;

export class PowerOffWatch {
  readonly #doneSince = new Map<string, number>();

  constructor(private readonly server: Server) {}

  /**
   * The operation's steps, adjusted. Each call checks every rabbit again, so "all done" means that all are safe now.
   */
  async stepsOf({ action, force, rabbits: steps }: OperationView): Promise<StepView[]> {
    if (!isDrain(action) || !steps.some(({ state }) => state === "done")) return steps;
    const { stale, rabbits } = await this.server.get<Fleet>("/rabbits");
    if (stale) throw new Stop("unreachable", "Warren has no live view of the cluster.");
    // Imported here because the table of checks is slow to load, and most commands do not need it.
    const { CHECKS } = await import("@/lib/model/problems/checks");
    const rows = new Map(rabbits.map((row) => [row.name, row]));
    const now = systemClock.elapsed();
    return steps.map((step): StepView => {
      if (step.state !== "done") return step;
      const row = rows.get(step.name);
      const since = this.#doneSince.get(step.name) ?? now;
      this.#doneSince.set(step.name, since);
      if (row?.powerOff) return { ...step, message: row.powerOff };
      if (row?.drained && row.silent && row.jobCount === 0)
        return { ...step, message: "It is drained, and off already." };
      if (!row?.drained && now - since > ROWS_LAG) {
        return { ...step, state: "cancelled", message: "It is no longer drained, so do not power it off." };
      }
      // A job on a drained rabbit is stalled and cannot end by itself, so no amount of waiting makes the rabbit safe.
      if (row?.drained && (row.jobCount === null ? force : row.jobCount > 0)) {
        const jobs =
          row.jobCount === null ? "its jobs cannot be read" : `that has stalled ${plural(row.jobCount, "job")}`;
        return {
          ...step,
          state: "failed",
          message: `It is drained, but ${jobs}, so Warren cannot call it safe to power off.`,
        };
      }
      const inTheWay = row?.problems.filter(({ code }) => CHECKS[code].holdsUpDrain) ?? [];
      const why = inTheWay.map(({ text, remedy }) => `${text}. ${remedy}`);
      if (row?.drained && row.step && isRoll(row.step.action))
        why.push("It is in a roll, which may run a command on it.");
      return { ...step, state: "waiting", message: ["It is not yet safe to power off.", ...why].join(" ") };
    });
  }
}
