// What breaks on a rabbit, and how it is mended.
import { withTool } from "../people/acts";
import type { Hardware } from "./hardware";
import type { History } from "../history";
import { FOREIGN_TAINT } from "./pods";

export class Breakdowns {
  constructor(private readonly history: History) {}

  #change(name: string, words: string, make: (hardware: Hardware) => unknown) {
    const { world, tell } = this.history;
    tell(words);
    world.change(name, () => make(world.hardwareOf(name)));
  }

  killDrives(name: string, count: number) {
    const { dice, world } = this.history;
    const { fitted, dead } = world.hardwareOf(name);
    for (let left = count; left > 0; left--) {
      const slot = dice.pick(fitted.filter((one) => !dead.has(one)));
      if (slot === undefined) return;
      const death = dice.chance(0.8) ? "Offline" : "Failed";
      this.#change(name, `The drive in slot ${slot} of ${name} dies (${death})`, () => dead.set(slot, death));
    }
  }

  replaceDrives(name: string, most = Infinity) {
    for (const slot of [...this.history.world.hardwareOf(name).dead.keys()].slice(0, most))
      this.#change(name, `The drive in slot ${slot} of ${name} is replaced`, (hardware) => hardware.replace(slot));
  }

  loseLink(name: string) {
    const compute = this.history.dice.pick(this.history.world.hardwareOf(name).computes);
    this.#change(name, `${name} loses its link to ${compute}`, ({ lostLinks }) => lostLinks.add(compute));
  }

  reseat(name: string) {
    if (this.history.world.hardwareOf(name).lostLinks.size > 0)
      this.#change(name, `The computes of ${name} are seated again`, ({ lostLinks }) => lostLinks.clear());
  }

  setStatus(name: string, status: Hardware["status"]) {
    if (this.history.world.hardwareOf(name).status !== status)
      this.#change(name, `NNF would now find ${name} ${status}`, (hardware) => (hardware.status = status));
  }

  setManager(name: string, manager: Hardware["manager"]) {
    const was = this.history.world.hardwareOf(name).manager;
    if ((was === "well") !== (manager === "well"))
      this.#change(name, `The node manager of ${name} is ${manager}`, (hardware) => (hardware.manager = manager));
  }

  setTainted(name: string, tainted: boolean) {
    const { world, tell } = this.history;
    if (!world.node(name) || world.hasForeignTaint(name) === tainted) return;
    tell(`Someone ${tainted ? "puts a NoExecute taint on" : "takes their NoExecute taint off"} ${name}`);
    const others = world.taints(name).filter(({ key }) => key !== FOREIGN_TAINT.key);
    world.patch(
      "nodes",
      name,
      { spec: { taints: tainted ? [...others, FOREIGN_TAINT] : others } },
      withTool("kubectl-taint", "dave"),
    );
  }

  /** The rabbit stays down until `powerOn` is called. */
  crash(name: string) {
    this.history.tell(`${name} crashes`);
    this.stopBooting(name);
    this.history.world.setUp(name, false);
  }

  stopBooting(name: string) {
    this.#change(name, `${name} will not boot`, (hardware) => (hardware.boots = false));
  }

  powerOn(name: string) {
    const { world } = this.history;
    if (!world.hardwareOf(name).boots)
      this.#change(name, `${name} can boot again`, (hardware) => (hardware.boots = true));
    if (world.node(name)) world.setUp(name, true, true);
    else world.change(name, () => world.register(name));
  }

  /** Breaks a random part of the rabbit, and returns the function that mends it. */
  strike(name: string): () => void {
    const { dice, world } = this.history;
    // A drive can be swapped only while NNF's pods are off the rabbit.
    const swap = () => {
      if (!world.manager(name)) this.replaceDrives(name, dice.between(1, 3));
    };
    const [happen, mend] = dice.weighted<[happen: () => void, mend: () => void]>([
      [3, [() => this.killDrives(name, dice.pick([1, 1, 2, 3, 3])), swap]],
      [2, [() => this.loseLink(name), () => this.reseat(name)]],
      [2, [() => this.setStatus(name, "Failed"), () => this.setStatus(name, "Ready")]],
      [1.5, [() => this.setManager(name, "gone"), () => this.setManager(name, "well")]],
      [1.5, [() => this.setManager(name, "crashing"), () => this.setManager(name, "well")]],
      [1.5, [() => this.setTainted(name, true), () => this.setTainted(name, false)]],
      [3, [() => this.crash(name), () => this.powerOn(name)]],
      [1, [() => this.stopBooting(name), () => this.powerOn(name)]],
    ]);
    happen();
    return mend;
  }

  mendAll(name: string) {
    this.replaceDrives(name);
    this.reseat(name);
    this.setStatus(name, "Ready");
    this.setManager(name, "well");
    this.setTainted(name, false);
    this.powerOn(name);
  }
}
