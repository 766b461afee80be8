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
    this.untaint(name, DRAIN);
    if (world.isCordoned(name)) this.#write("uncordon", "nodes", name, { spec: { unschedulable: null } });
    if (world.isDisabled(name)) this.#write("enable", "storages", name, { spec: { state: "Enabled" } });
  }

  #write(what: string, kind: "storages" | "nodes", name: string, patch: object, manager = "kubectl") {
    const { world, checks } = this.history;
    if (kind === "nodes" && !world.node(name)) return;
    if (what === "enable") checks.fluxReasons.delete(world.storage(name).metadata.annotations?.disable_reason);
    checks.writes.byOthers.push({ what, rabbit: name, at: this.history.time.now });
    world.patch(kind, name, patch, manager);
  }

  untaint(name: string, key: string) {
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

  cordon(name: string) {
    this.history.tell(`Someone cordons ${name}`);
    this.#write("cordon", "nodes", name, { spec: { unschedulable: true } });
  }

  setMode(name: string, mode: "Testing" | "Live") {
    if (this.history.world.storage(name).spec.mode === mode) return;
    this.history.tell(`Someone puts ${name} in ${mode} mode`);
    this.#write("mode", "storages", name, { spec: { mode } });
  }

  /** As `nnf rabbit undrain` does on a rabbit that has no taint yet. */
  clearDrainNote(name: string) {
    const { world, tell } = this.history;
    if (world.hasDrain(name) || !world.storage(name).metadata.annotations?.drain_reason) return;
    tell(`nnf rabbit clears the drain reason of ${name}`);
    const annotations = { drain_reason: null, drain_date: null };
    this.#write("clear-drain-note", "storages", name, { metadata: { annotations } }, "OpenAPI-Generator");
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
      ["", () => this.cordon(name)],
      ["", () => this.setMode(name, world.isTesting(name) ? "Live" : "Testing")],
      ["", () => this.clearDrainNote(name)],
      ["", () => this.putBack(name)],
      ["", () => this.enableForAMoment(name)],
    ]);
    if (what) tell(what);
    act();
  }
}
