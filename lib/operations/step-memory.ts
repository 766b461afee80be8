import { bufferHold, type Hold } from "@/lib/maintenance/turns";
import { SettleClock } from "@/lib/maintenance/settle-clock";
import { remainingStages, startsDrain } from "@/lib/maintenance/stages";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { drainBuffer } from "./admission";
import type { MoveSituation } from "./next-move";
import type { Step } from "./operation";
import type { Services } from "./services";

const ASK_BUDGET_AGAIN_AFTER = 3000;

/** What a step knows only while this process runs. After a restart the settle time starts again, which is the safe side. */
export class StepMemory {
  readonly settle = new SettleClock();
  /** The queue leaves the step alone until then. */
  notBefore = 0;
  /** Attempts in a row that went wrong, for backing off. */
  setbacks = 0;
  /** Writes in a row that the API server failed. */
  failedWrites = 0;
  readonly #refusals = new Map<string, { message: string; at: number }>();

  backOff(atLeast = 0): void {
    this.notBefore = Date.now() + Math.max(atLeast, Math.min(8000, 250 * 2 ** this.setbacks++));
  }

  wroteThrough(): void {
    this.setbacks = 0;
    this.failedWrites = 0;
  }

  budgetRefused(key: string, message: string): void {
    this.#refusals.set(key, { message, at: Date.now() });
  }

  /** Also notes whether the rabbit is quiet, as every look at it counts towards the settle time. */
  situation(services: Services, step: Step, rabbit: Rabbit, turn?: Hold): MoveSituation {
    const now = Date.now();
    const quietSince = this.settle.look(rabbit, now);
    const { made, accepted, storageUid, occurrence, pods } = step;
    const request = { ...step.operation.request, pods };
    const situation = { rabbit, request, policy: services.settings, now, made, quietSince };
    // Turns are given out ahead of time, and another drain may have started since.
    const { lastStart, spacing } = drainBuffer(services);
    const tooSoon = !request.override && spacing > 0 && now < lastStart + spacing;
    const early = tooSoon && startsDrain(rabbit, remainingStages(situation));
    const refusals = [...this.#refusals].filter(([, { at }]) => now - at < ASK_BUDGET_AGAIN_AFTER);
    return {
      ...situation,
      accepted,
      storageUid,
      occurrence,
      landed: step.pending ? services.observer.landed(step.rabbit, step.pending.version) : undefined,
      hold: turn ?? (early ? bufferHold(lastStart + spacing) : undefined),
      rulesPaused: services.paused.get("rules") !== undefined,
      hints: services.settings.usePreferredNoScheduleTaint,
      refused: new Map(refusals.map(([key, { message }]) => [key, message])),
    };
  }
}
