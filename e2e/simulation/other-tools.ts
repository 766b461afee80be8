// What people and programs do to a rabbit behind Warren's back: kubectl, `nnf rabbit` and Flux.
import type { Director } from "./director";
import type { History } from "./history";
import { DRAIN } from "./world";

export class OtherTools {
  constructor(
    private readonly history: History,
    private readonly director: Director,
  ) {}

  putBack(name: string) {
    const { world, tell } = this.history;
    tell(`Someone puts ${name} back with kubectl`);
    this.#untaint(name, DRAIN);
    if (world.node(name)?.spec.unschedulable) this.#write("uncordon", "nodes", name, { spec: { unschedulable: null } });
    if (world.isDisabled(name)) this.#write("enable", "storages", name, { spec: { state: "Enabled" } });
  }

  #write(what: string, kind: "storages" | "nodes", name: string, patch: object, manager = "kubectl") {
    const { world, checks } = this.history;
    if (kind === "nodes" && !world.node(name)) return;
    if (what === "enable") checks.fluxReasons.delete(world.storage(name).metadata.annotations?.disable_reason);
    checks.writes.byOthers.push({ what, rabbit: name, at: this.history.time.now });
    world.patch(kind, name, patch, manager);
  }

  #untaint(name: string, key: string) {
    const taints = this.history.world.taints(name);
    if (taints.some((taint) => taint.key === key))
      this.#write("undrain", "nodes", name, { spec: { taints: taints.filter((taint) => taint.key !== key) } });
  }

  #taint(name: string, key: string, effects: string[]) {
    const taints = [...this.history.world.taints(name), ...effects.map((effect) => ({ key, value: "true", effect }))];
    this.#write(key === DRAIN ? "drain" : "taint", "nodes", name, { spec: { taints } });
  }

  addOwnTaint(name: string) {
    this.history.tell(`Someone adds a taint of their own to ${name}`);
    this.#taint(name, `example.com/${this.history.dice.id()}`, ["PreferNoSchedule"]);
  }

  enableForAMoment(name: string) {
    const { world, tell, time, dice } = this.history;
    if (!world.isDisabled(name)) return;
    tell(`Someone enables ${name} for a moment`);
    this.#write("enable", "storages", name, { spec: { state: "Enabled" } });
    time.after(dice.between(100, 600), () => this.#write("disable", "storages", name, { spec: { state: "Disabled" } }));
  }

  act() {
    const { dice, world, tell, checks } = this.history;
    const [name, reason] = [this.director.pickRabbit(), `outside-${dice.id()}.`];
    const disable = (date: string) => {
      const annotations = { disable_reason: reason, disable_date: date };
      this.#write(
        "disable",
        "storages",
        name,
        { metadata: { annotations }, spec: { state: "Disabled" } },
        "OpenAPI-Generator",
      );
    };
    const [what, act] = dice.pick<[string, () => unknown]>([
      [`nnf rabbit disables ${name}, for "${reason}"`, () => disable("2026-03-02T12:00:00")],
      [
        `Flux disables ${name}, for "${reason}"`,
        () => (world.isDisabled(name) || checks.fluxReasons.add(reason), disable("2026-03-02 12:00:00.1")),
      ],
      [
        `Someone gives ${name} the reason "${reason}"`,
        () => this.#write("reason", "storages", name, { metadata: { annotations: { disable_reason: reason } } }),
      ],
      [
        `Someone drains ${name} with kubectl`,
        () => world.hasDrain(name) || this.#taint(name, DRAIN, ["NoSchedule", "NoExecute"]),
      ],
      ["", () => this.addOwnTaint(name)],
      ["", () => (this.director.whenSent = () => this.act())],
      [`Someone cordons ${name}`, () => this.#write("cordon", "nodes", name, { spec: { unschedulable: true } })],
      ["", () => this.putBack(name)],
      ["", () => this.enableForAMoment(name)],
    ]);
    if (what) tell(what);
    act();
  }
}
