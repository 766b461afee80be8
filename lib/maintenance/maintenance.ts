// All that can change a rabbit: the engine, and above it people's requests, the rules, the rolls and its computes.
import { ComputeOrders } from "./computes/compute-orders";
import { Engine } from "./engine/engine";
import type { Services } from "./engine/services";
import { Planner } from "./requests/planner";
import { Refusals } from "./requests/refusals";
import { Rolls } from "./rolls/rolls";
import { RuleRunner } from "./rules/rule-runner";

export class Maintenance {
  readonly engine: Engine;
  readonly planner: Planner;
  readonly refusals: Refusals;
  readonly rules: RuleRunner;
  readonly rolls: Rolls;
  readonly computeOrders: ComputeOrders;

  constructor(readonly services: Services) {
    this.engine = new Engine(services);
    this.planner = new Planner(services, this.engine.waitingList);
    this.refusals = new Refusals(services);
    this.rules = new RuleRunner(services, this.planner);
    this.rolls = new Rolls(this.engine);
    this.computeOrders = new ComputeOrders(services);
  }

  start(): void {
    this.rolls.start();
    this.computeOrders.start();
    this.rules.start();
    this.engine.start();
  }

  /** Resolves when the writes that are on their way are in. */
  async stop(): Promise<void> {
    await Promise.all([this.rules.stop(), this.rolls.stop(), this.engine.stop()]);
  }
}
