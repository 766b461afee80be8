// What people and programs do to a rabbit behind Warren's back: kubectl, `nnf rabbit` and Flux.
import { withTool } from "./acts";
import type { Director } from "../director";
import type { History } from "../history";
import { DRAIN } from "../world/world";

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

  #write(what: string, kind: "storages" | "nodes", name: string, patch: object, tool?: "nnf rabbit" | "Flux") {
    const { world, checks, dice } = this.history;
    if (kind === "nodes" && !world.node(name)) return;
    if (what === "enable") checks.fluxReasons.delete(world.storage(name).metadata.annotations?.disable_reason);
    checks.writes.byOthers.push({ what, rabbit: name, at: this.history.time.now });
    const user = tool === "Flux" ? "flux" : dice.pick(["dave", "erin"]);
    const kubectl = "spec" in patch && "taints" in patch.spec ? "kubectl-taint" : "kubectl-patch";
    world.patch(kind, name, patch, withTool(tool ? "OpenAPI-Generator" : kubectl, user, tool));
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

  /** Removes the drain's reason annotations, as `nnf rabbit undrain` does on a rabbit that has no drain taint yet. */
  clearDrainReason(name: string) {
    const { world, tell } = this.history;
    if (world.hasDrain(name) || !world.storage(name).metadata.annotations?.drain_reason) return;
    tell(`nnf rabbit clears the drain reason of ${name}`);
    const annotations = { drain_reason: null, drain_date: null };
    this.#write("clear-drain-note", "storages", name, { metadata: { annotations } }, "nnf rabbit");
  }

  /** Unlike the tools, kubectl leaves the reason annotations as they are. */
  disableWithKubectl(name: string) {
    this.history.tell(`Someone disables ${name} with kubectl`);
    this.#write("disable", "storages", name, { spec: { state: "Disabled" } });
  }

  enableForAMoment(name: string) {
    const { world, tell, time, dice } = this.history;
    if (!world.isDisabled(name)) return;
    tell(`Someone enables ${name} for a moment`);
    this.#write("enable", "storages", name, { spec: { state: "Enabled" } });
    time.after(dice.between(100, 600), () => this.#write("disable", "storages", name, { spec: { state: "Disabled" } }));
  }

  /** Both tools write a reason and a date with no time zone, and Warren tells them apart by the date's format. */
  disableWith(tool: "nnf rabbit" | "Flux", name: string) {
    const { dice, world, tell, checks, time } = this.history;
    const reason = `outside-${dice.id()}.`;
    const now = time.iso().slice(0, -1);
    tell(`${tool} disables ${name}, for "${reason}"`);
    if (tool === "Flux" && !world.isDisabled(name)) checks.fluxReasons.add(reason);
    const annotations = {
      disable_reason: reason,
      disable_date: tool === "Flux" ? `${now.replace("T", " ")}.000001` : now,
    };
    this.#write("disable", "storages", name, { metadata: { annotations }, spec: { state: "Disabled" } }, tool);
  }

  giveReason(name: string) {
    const reason = `outside-${this.history.dice.id()}.`;
    this.history.tell(`Someone gives ${name} the reason "${reason}"`);
    this.#write("reason", "storages", name, { metadata: { annotations: { disable_reason: reason } } });
  }

  #drain(name: string) {
    if (this.history.world.hasDrain(name)) return;
    this.history.tell(`Someone drains ${name} with kubectl`);
    this.#taint(name, DRAIN, ["NoSchedule", "NoExecute"]);
  }

  act() {
    const { dice, world } = this.history;
    const name = this.director.pickRabbit();
    dice.pick([
      () => this.disableWith("nnf rabbit", name),
      () => this.disableWith("Flux", name),
      () => this.disableWithKubectl(name),
      () => this.giveReason(name),
      () => this.#drain(name),
      () => this.addOwnTaint(name),
      () => void (this.director.whenSent = () => this.act()),
      () => this.cordon(name),
      () => this.setMode(name, world.isTesting(name) ? "Live" : "Testing"),
      () => this.clearDrainReason(name),
      () => this.putBack(name),
      () => this.enableForAMoment(name),
    ])();
  }
}
