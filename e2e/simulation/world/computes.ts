// The computes' side of Flux, with the real reporter at work on it, and an administrator who drains some for faults.
import { ComputeManager } from "@/lib/client/reporter/compute-manager";
import { FluxDrains } from "@/lib/demo/flux-drains";
import type { FluxCommand } from "@/lib/model/flux/orders";
import { callWarren, keepTurning, Unanswered } from "./agent-line";
import { ComputeChecks } from "../checks/check-computes";
import type { History } from "../history";
import { FLUX_NOTICES_WITHIN } from "./world";

const LOST_LINK = "rabbit lost PCIe connection";

export class Computes {
  readonly checks: ComputeChecks;
  readonly #drains = new FluxDrains();
  /** By compute: when it last went from in service to drained. */
  readonly #drainedAt = new Map<string, number>();
  readonly #unlinked = new Set<string>();
  #reporter: { isAlive: boolean } | undefined;
  #isFluxDown = false;

  constructor(private readonly history: History) {
    this.checks = new ComputeChecks(history, (compute) => this.#drains.read().drained.get(compute));
  }

  get isReporterWell() {
    return this.#reporter?.isAlive === true && !this.#isFluxDown;
  }

  #all = () => this.history.world.names.flatMap((name) => this.history.world.hardwareOf(name).computes);
  #isDrained = (compute: string) => this.#drains.read().drained.has(compute);

  /** For a few seconds a drained compute still gets jobs: one that Flux placed earlier reaches Kubernetes late. */
  takesJobs(compute: string) {
    return !this.#isDrained(compute) || this.history.time.now - this.#drainedAt.get(compute) < FLUX_NOTICES_WITHIN;
  }

  #run(command: FluxCommand) {
    for (const name of command.computes) if (!this.#isDrained(name)) this.#drainedAt.set(name, this.history.time.now);
    this.#drains.run(command);
  }

  /** flux-coral2 drains a compute when the Storage shows its link as lost, and never undrains it. */
  #followLinks() {
    const { world } = this.history;
    const lost = world.names.flatMap((name) => [...world.copiedReport(name).lostLinks]);
    this.#run({ does: "drain", reason: LOST_LINK, computes: lost.filter((name) => !this.#unlinked.has(name)) });
    this.#unlinked.clear();
    for (const name of lost) this.#unlinked.add(name);
  }

  startReporter() {
    if (this.#reporter?.isAlive) return;
    const { history } = this;
    const { time, dice, tell, sites } = history;
    const reporter = (this.#reporter = { isAlive: true });
    tell("A reporter starts, and manages computes");
    const inFlux = async <Result>(work: () => Result) => {
      await new Promise<void>((resolve) => time.after(dice.between(50, 300), resolve));
      if (this.#isFluxDown || !reporter.isAlive) throw new Error("Unable to connect to Flux");
      this.#followLinks();
      return work();
    };
    const flux = {
      hosts: async () => this.#all().join(),
      readDrains: () =>
        inFlux(() => {
          this.checks.read();
          return this.#drains.read();
        }),
      run: (command: FluxCommand) => {
        // The race that matters: an administrator drains a compute between the reporter's read and its undrain.
        if (command.does === "undrain" && !history.director.calm && dice.chance(0.15))
          time.after(10, () => this.drainForFault(dice.pick(command.computes)));
        return inFlux(() => {
          tell(`The reporter has Flux ${command.does} ${command.computes.join()}: ${command.reason}`);
          this.checks.carryingOut(command);
          this.#run(command);
        });
      },
    };
    const manager = new ComputeManager(dice.id(), flux, async (call) => {
      if (!reporter.isAlive) throw new Unanswered();
      if (!call.done && !call.failure) this.checks.askedForOrders();
      return callWarren(history, sites[0], ({ computeOrders }) => computeOrders.takeCall(call));
    });
    void keepTurning(
      history,
      sites[0],
      () => reporter.isAlive,
      () => manager.turn(),
    );
  }

  drainForFault(compute: string) {
    const reason = this.history.dice.pick(["bad memory", "failed to unmount rabbit"]);
    this.history.tell(`An administrator drains ${compute}: ${reason}`);
    this.#run({ does: "drain", reason, computes: [compute] });
    this.checks.faultFound(compute);
  }

  killReporter(downFor: number) {
    const { tell, director } = this.history;
    tell("The reporter is killed");
    this.#reporter.isAlive = false;
    this.checks.reporterKilled();
    director.undoAfter(downFor, () => this.startReporter());
  }

  /** Makes one random thing happen to this rabbit's computes, to the reporter or to Flux. */
  act(rabbit: string) {
    const { dice, world, tell, director } = this.history;
    const compute = dice.pick(world.hardwareOf(rabbit).computes);
    const undrain = () => {
      if (!this.#isDrained(compute)) return;
      tell(`An administrator undrains ${compute}`);
      this.#run({ does: "undrain", reason: "", computes: [compute] });
      this.checks.undrainedByHand(compute);
    };
    const stopFlux = () => {
      tell("Flux stops answering");
      this.#isFluxDown = true;
      director.undoAfter(dice.pick([2000, 70_000]), () => {
        tell("Flux answers again");
        this.#isFluxDown = false;
      });
    };
    const landContainers = () => {
      for (let count = 0; count < 4; count++)
        this.history.time.after(dice.between(0, 16_000), () => director.placeJob([rabbit], "container"));
    };
    dice.weighted([
      [3, () => this.drainForFault(compute)],
      [1, undrain],
      [1, () => this.killReporter(dice.pick([1000, 20_000, 70_000]))],
      [1, stopFlux],
      [4, landContainers],
    ])();
  }

  calmDown() {
    this.#isFluxDown = false;
    this.startReporter();
  }
}
