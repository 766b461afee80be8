// Runs of events that chance alone seldom lines up. Their timing is still left to it, and other mischief goes on meanwhile.
import type { Ask } from "@/lib/planning/ask";
import type { Director } from "./director";
import type { History } from "./history";
import type { Site } from "./site";

export function scenesOf({ dice, time, people, sites, world }: History, director: Director, name: string) {
  const { mishaps, otherTools } = director;
  const site = sites[0] as Site;
  const at = (least: number, most: number, run: () => void) =>
    void time.after(dice.between(least, most), () => director.calm || run());
  const ask = (action: Ask["action"], more: Partial<Ask> = {}, where = site, thinksFor = 5) =>
    people.request(where, "alice", { action, targets: name, ...more }, thinksFor);
  const job = () => director.placeJob([name]);

  const faultless = {
    "a question that changes": () => {
      director.whenSent = job;
      ask("drain", { force: true });
      at(500, 1000, () => people.answer(site, "alice", 3000));
      at(1000, 4000, job);
    },
    "a disable while a restore waits": () => {
      ask("drain", { force: true });
      at(500, 1000, () => world.setUp(name, false));
      at(1500, 2000, () => ask("restore"));
      at(3000, 4000, () => ask("disable"));
    },
    "a write that meets another": () => {
      const interfere = () => (director.whenSent = () => otherTools.addOwnTaint(name));
      if (dice.chance(0.7)) director.whenSent = interfere;
      else interfere();
      ask("drain");
    },
    "both Warrens at once": () => sites.forEach((one, place) => ask("disable", { targets: `r${place + 2}` }, one)),
    "a busy rabbit first in a batch": () => {
      director.placeJob(["r1"]);
      at(1200, 2000, () => ask("drain", { targets: "r[1-3]" }));
    },
    "a viewer's huge plans": () => {
      if (!dice.chance(0.08)) return;
      ask("disable", {}, site, 2500);
      for (const targets of ["x[1-20000]", "y[1-2000]"])
        at(100, 200, () => people.request(site, "viewer", { action: "drain", targets }, 9));
    },
  };
  const faulty = {
    "a drain that Flux hears of late": () => {
      mishaps.lagStatus(dice.pick([12_000, 25_000]));
      ask("drain");
      for (const _ of [1, 2]) at(9000, 28_000, job);
    },
    "an enable that the watch is slow to show": () => {
      ask("disable");
      at(300, 600, () => ask("drain"));
      at(1000, 2000, () =>
        mishaps.setFaults(site, "Storages are watched 14 s late", { watchLag: { storages: 14_000 } }, 40_000),
      );
      at(6000, 9500, () => otherTools.enableForAMoment(name));
      for (const _ of [1, 2]) at(10_300, 14_000, job);
    },
    "a change of mind on a bad network": () => {
      const [first, second] = dice.pick([
        ["disable", "restore"],
        ["drain", "undrain"],
        ["cordon", "uncordon"],
      ] as const);
      ask(first);
      const faults = dice.pick([{ slowWrites: true }, { failing: 0.7 }]);
      at(30, 70, () => mishaps.setFaults(site, "writes are slow or fail", faults, 2500));
      at(200, 2500, () => (dice.chance(0.5) ? ask(second) : people.cancel(site, "alice")));
    },
    "a job during a slow read": () => {
      mishaps.setFaults(site, "pods take 8 s to list", { slowPods: true }, 40_000);
      ask("drain", { force: true });
      at(500, 7500, job);
    },
    "a batch with a rabbit that cannot be read": () => {
      ask("drain", { targets: "r[1-3]" });
      at(300, 5000, () => mishaps.breakReads(site, name));
    },
    "a clock step in the settle time": () => {
      ask("drain");
      at(200, 2000, () => mishaps.stepClock(site));
      at(2000, 4900, job);
    },
  };
  return { faultless: Object.entries(faultless), faulty: Object.entries(faulty) };
}
