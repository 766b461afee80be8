// For a drain, a step is not over until its rabbit is safe to power off.
import { systemClock } from "@/lib/common/clock";
import { plural } from "@/lib/common/words";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { Stop } from "@/lib/client/exit";
import type { Server } from "@/lib/client/server";
import type { Fleet } from "@/lib/client/targets";
import { isDrain, isRoll } from "@/lib/model/actions/traits";

/** A row can be this far behind the step's last write. */
const ROWS_LAG = 5000;

export class PowerOffWatch {
  readonly #doneSince = new Map<string, number>();

  constructor(private readonly server: Server) {}

  /** Every rabbit is judged afresh each time, so "all done" means that all are safe at this moment. */
  async stepsOf({ action, force, rabbits: steps }: OperationView): Promise<StepView[]> {
    if (!isDrain(action) || !steps.some(({ state }) => state === "done")) return steps;
    const { stale, rabbits } = await this.server.get<Fleet>("/rabbits");
    if (stale) throw new Stop("unreachable", "Warren has no live view of the cluster.");
    // The table of checks is slow to load, and most commands do without it.
    const { CHECKS } = await import("@/lib/model/problems/checks");
    const rows = new Map(rabbits.map((row) => [row.name, row]));
    const now = systemClock.elapsed();
    return steps.map((step): StepView => {
      if (step.state !== "done") return step;
      const [row, since] = [rows.get(step.name), this.#doneSince.get(step.name) ?? now];
      this.#doneSince.set(step.name, since);
      if (row?.powerOff) return { ...step, message: row.powerOff };
      if (row?.drained && row.silent && row.jobCount === 0)
        return { ...step, message: "It is drained, and off already." };
      if (!row?.drained && now - since > ROWS_LAG) {
        return { ...step, state: "cancelled", message: "It is no longer drained, so do not power it off." };
      }
      // Such a job cannot end by itself, so no amount of waiting makes the rabbit safe.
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
