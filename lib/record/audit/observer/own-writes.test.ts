// Warren stops with a write on its way, and finds the change made when it starts again. Whose change is it?
import { expect, test } from "vitest";
import { signedAnnotations } from "@/lib/model/outages/reason-annotations";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { NOW } from "@/lib/model/rabbits/builders.test-support";
import { PYTHON, Site } from "./site.test-support";

const annotations = signedAnnotations("disable", { by: "alice", reason: "fan" }, new Date(NOW + 1000));
const DISABLE = { on: "storages", state: "Disabled", annotations } as const;
const CORDON = { on: "nodes", unschedulable: true } as const;
const cordonAs = (manager: string) => (site: Site) => site.patchNode("someone", manager, { cordoned: true });
const OUR_TAINTS = DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: "2025-03-02T12:00:01Z" }));
const DRAIN = { on: "nodes", taints: OUR_TAINTS } as const;
const OTHER_TAINT = { key: "site.example/test", effect: "NoSchedule" };
const taintsAs = (manager: string, taints: object[]) => (site: Site) => site.patchNode("someone", manager, { taints });

test.each<[string, object, (site: Site) => void, string | null, string[]]>([
  ["its disable lands", DISABLE, (site) => site.patch("warren", "warren", annotations, true), "alice", []],
  ["nnf rabbit disables instead", DISABLE, (site) => site.nnfDisable("erin", "cable"), null, ["disable"]],
  ["kubectl disables instead", DISABLE, (site) => site.kubectl("dave", "disable"), null, ["disable"]],
  ["Flux disables instead", DISABLE, (site) => site.fluxDisable("stuck"), null, ["disable"]],
  ["its cordon lands", CORDON, cordonAs("warren"), "alice", []],
  ["kubectl cordons instead", CORDON, cordonAs("kubectl"), null, ["cordon"]],
  ["its drain lands", DRAIN, taintsAs("warren", OUR_TAINTS), "alice", []],
  ["kubectl adds to its drain", DRAIN, taintsAs("kubectl-taint", [...OUR_TAINTS, OTHER_TAINT]), "alice", ["taint"]],
  ["a controller rewrites its drain", DRAIN, taintsAs("kube-controller-manager", OUR_TAINTS), "alice", []],
  ["kubectl drains instead", DRAIN, taintsAs("kubectl-taint", DRAIN_TAINTS), null, ["drain"]],
  [
    "kubectl drains instead, and adds another taint",
    DRAIN,
    taintsAs("kubectl-taint", [...DRAIN_TAINTS, OTHER_TAINT]),
    null,
    ["drain", "taint"],
  ],
  ["nnf rabbit drains instead", DRAIN, taintsAs(PYTHON, DRAIN_TAINTS), null, ["drain"]],
])("%s", async (_, write, meanwhile, person, outsideChanges) => {
  const site = new Site();
  site.stopWithUnanswered(write);
  meanwhile(site);
  site.wait(600);
  site.start();
  expect(site.causes()).toMatchObject([{ by: person }]);
  expect((await site.entries({ source: "outside" })).map(({ action }) => action)).toEqual(outsideChanges);
});

test("someone else's enable is not taken for Warren's", async () => {
  const site = new Site();
  site.kubectl("dave", "disable");
  site.stopWithUnanswered({ on: "storages", state: "Enabled", annotations: { disable_reason: null } });
  site.kubectl("dave", "enable");
  site.start();
  expect(await site.entries({ source: "outside" })).toMatchObject([{ action: "disable" }, { action: "enable" }]);
});

test("Warren's undrain stays its own when kubectl adds another taint afterwards", async () => {
  const site = new Site();
  site.warren("bob", "drain");
  site.stopWithUnanswered({ on: "nodes", taints: [] });
  taintsAs("warren", [])(site);
  site.wait(60);
  taintsAs("kubectl-taint", [OTHER_TAINT])(site);
  site.start();
  expect(await site.entries({ source: "outside" })).toMatchObject([{ action: "taint", manager: "kubectl-taint" }]);
});

test("someone else's undrain is not taken for Warren's", async () => {
  const site = new Site();
  site.warren("bob", "drain");
  site.stopWithUnanswered({ on: "nodes", taints: [OTHER_TAINT] });
  taintsAs("kubectl-taint", [OTHER_TAINT])(site);
  site.start();
  expect(await site.entries({ source: "outside", action: "undrain" })).toMatchObject([{ manager: "kubectl-taint" }]);
});
