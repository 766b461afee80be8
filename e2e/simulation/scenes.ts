// A scene is a scripted sequence of events that chance alone would seldom line up. Its exact timing is still random,
// and other random events go on meanwhile. sabotages.ts refers to scenes by their titles.
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Director } from "./director";
import { tryForbidden } from "./people/forbidden";
import type { History } from "./history";
import { NEW_FIRMWARE } from "./people/planning";
import type { Site } from "./site";
import { EPOCH, HOUR } from "./world/time";

/** By title. False where the history lacks the settings that the scene needs. */
type Scenes = Record<string, (() => void) | false>;

export const weighted = (weight: number, scenes: Scenes) =>
  Object.entries(scenes).flatMap(([title, play]) => (play ? [[weight, [title, play]] as const] : []));

/**
 * The tools of a scene on the rabbit `name`. `at` runs something after a random delay between two bounds, `ask` makes a
 * request as alice, and `job` places a job.
 */
export function stageFor({ dice, time, people, sites }: History, director: Director, name: string) {
  const site = sites[0] as Site;
  const at = (least: number, most: number, run: () => void) => {
    time.after(dice.between(least, most), () => {
      if (!director.calm) run();
    });
  };
  const ask = (action: Ask["action"], more: Partial<Ask> = {}, where = site, thinksFor = 5) =>
    people.request(where, "alice", { action, targets: name, ...more }, thinksFor);
  const job = () => director.placeJob([name]);
  return { site, at, ask, job };
}

export function scenesOf(history: History, director: Director, name: string) {
  const { dice, time, people, sites, world, groups, marks, planning, approvalFrom } = history;
  const { mishaps, otherTools } = director;
  const { site, at, ask, job } = stageFor(history, director, name);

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
    "an undrain before the power-on": () => {
      ask("drain", { force: true });
      at(2000, 3000, () => world.setUp(name, false));
      at(7000, 8000, () => site.checks.report.sampleMoment());
      at(9000, 12_000, () => otherTools.putBack(name));
      at(14_000, 18_000, () => world.setUp(name, true, true));
    },
    "a write that meets another": () => {
      const interfere = () => (director.whenSent = () => otherTools.addOwnTaint(name));
      if (dice.chance(0.7)) director.whenSent = interfere;
      else interfere();
      ask("drain");
    },
    "both Warrens at once": () => {
      const watchLag = { storages: 6000 };
      if (dice.chance(0.5))
        for (const one of sites) mishaps.setFaults(one, "Storages are watched 6 s late", { watchLag });
      sites.forEach((one, place) => ask("disable", { targets: `r${place + 2}` }, one));
    },
    "a busy rabbit first in a batch": () => {
      director.placeJob(["r1"]);
      at(1200, 2000, () => ask("drain", { targets: "r[1-3]" }));
    },
    "a fence before a restore": () => {
      ask("disable");
      at(200, 3000, () => director.fence(name));
      at(500, 1000, () => ask("restore", {}, site, 2500));
    },
    "a drain in Testing mode": () => {
      ask("drain");
      at(0, 60, () => otherTools.setMode(name, "Testing"));
      for (const _ of [1, 2]) at(3000, 15_000, job);
    },
    "a cordoned rack":
      groups.length > 0 &&
      (() => {
        for (const one of world.names.slice(0, 3)) otherTools.cordon(one);
        at(200, 1000, () => ask(dice.pick(["disable", "drain"] as const), { targets: "r[1-3]" }));
      }),
    "a reason that is left behind": () => {
      otherTools.disableWith("nnf rabbit", name);
      at(3000, 4000, () => otherTools.putBack(name));
      at(7000, 9000, () => otherTools.disableWithKubectl(name));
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
      const { computes } = history;
      if (computes) {
        // The reporter dies once Warren has come to count on it. Flux then never hears that the computes are to be
        // drained, and goes on placing containers on them.
        at(1000, 1500, () => {
          computes.killReporter(50_000);
          ask("drain");
        });
        for (const _ of [1, 2]) at(22_000, 40_000, () => director.placeJob([name], "container"));
        return;
      }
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
    "a cancel while the disk is slow": () => {
      mishaps.slowDownDisk(site);
      ask("disable");
      at(300, 2500, () => people.cancel(site, "alice"));
    },
    "a job during a slow read": () => {
      mishaps.setFaults(site, "pods take 8 s to list", { slowPods: true }, 40_000);
      ask("drain", { force: true });
      at(500, 7500, job);
    },
    "a batch with a rabbit that cannot be read": () => {
      ask("drain", { targets: "r[1-3]" });
      // By then the others may be safe to power off.
      at(15_000, 20_000, () => dice.chance(0.5) && mishaps.stopApiServer(site));
      at(300, 5000, () => mishaps.breakReads(site, name));
    },
    "a clock step in the settle time": () => {
      ask("drain");
      at(200, 2000, () => mishaps.stepClock(site));
      at(2000, 4900, job);
    },
    "a job while the disk stalls": () => {
      const watchLag = { servers: 14_000, computes: 14_000, workflows: 14_000, persistentstorageinstances: 14_000 };
      mishaps.setFaults(site, "jobs are watched 14 s late", { watchLag }, 40_000);
      director.whenSent = () => {
        mishaps.stallDisk(site);
        at(100, 900, job);
      };
      ask("drain", { force: true });
    },
    "two outages while Warren is stopped": () => {
      at(1500, 2000, () => mishaps.stopForHours());
      at(60_000, 70_000, () => otherTools.disableWithKubectl(name));
      at(80_000, 900_000, () => otherTools.giveReason(name));
      at(HOUR, HOUR + 9000, () => otherTools.putBack(name));
      at(2 * HOUR, 2 * HOUR + 9000, () => otherTools.disableWith(dice.pick(["nnf rabbit", "Flux"] as const), name));
    },
    "a note that goes before its taint": () => {
      director.whenSent = () => {
        mishaps.stallDisk(site);
        at(100, 900, () => otherTools.clearDrainReason(name));
      };
      ask("drain");
    },
  };
  const oneAtATime = groups.some(({ most }) => most === 1);
  // Few histories have the settings for these scenes, so they get a higher weight in those that do.
  const rare = {
    "a late write and a second Warren":
      oneAtATime &&
      sites.length > 1 &&
      (() => {
        mishaps.delayWrites(site);
        ask("disable");
        at(200, 1500, () => ask("disable", { targets: "r3" }, sites[1]));
      }),
    "a late write for a rabbit that turns busy":
      oneAtATime &&
      (() => {
        mishaps.delayWrites(site);
        director.whenSent = () => director.placeJob(["r1"]);
        ask("disable", { targets: "r[1-2]" });
      }),
    "a late write for a rack that fills up":
      groups.length === 3 &&
      (() => {
        mishaps.setFaults(site, "writes fail, and are applied later", { lateWrites: true }, 200);
        director.whenSent = () => ["r2", "r3"].forEach((one) => world.setUp(one, false));
        ask("disable", { targets: "r1" });
        at(300, 1500, () => ask("disable", { targets: "r4" }));
      }),
    "a waiting mark that may not be removed":
      marks &&
      (() => {
        mishaps.setFaults(site, "removing the waiting mark is refused", { refusesUnmarking: true }, HOUR);
        ask("disable", { targets: "r[1-3]", atOnce: 1 });
        at(1500, 4000, () => people.cancel(site, "alice"));
      }),
    "a batch whose Storages are watched late":
      marks &&
      (() => {
        ask("disable", { targets: "r[1-3]", atOnce: 1 });
        at(500, 900, () =>
          mishaps.setFaults(site, "Storages are watched 3 s late", { watchLag: { storages: 3000 } }, 10_000),
        );
        at(1000, 2000, () => otherTools.putBack("r1"));
      }),
  };
  const first = () => site.life?.operations.active()[0];
  const planned = {
    "a start that Warren is not there for": () => {
      const notBefore = new Date(EPOCH + time.now + 20_000).toISOString();
      ask(dice.pick(["disable", "drain", "roll", "roll"] as const), {
        targets: dice.pick([name, "r[1-2]"]),
        notBefore,
      });
      at(500, 4000, () => mishaps.stopForHours());
    },
    "a first wave that fails": () => {
      planning?.spoilNextWork();
      ask("roll", { targets: "r[1-4]", atOnce: 2, firstWave: 1, stopAfter: 2, expectFirmware: NEW_FIRMWARE });
      at(500, 1000, () => approvalFrom && first() && people.steer(site, "carol", "approve", first().operation));
    },
    "a drain of a rabbit that is in line for a roll": () => {
      const [drainAt, rollAt] = dice.chance(0.5) ? [0, 3000] : [3000, 0];
      const notBefore = new Date(EPOCH + time.now + 35_000).toISOString();
      at(drainAt, drainAt + 100, () => ask("drain"));
      at(rollAt, rollAt + 100, () => ask("roll", { notBefore }));
    },
    "failed work, and a restore": () => {
      planning?.spoilNextWork();
      ask("roll", { expectFirmware: NEW_FIRMWARE });
      // Not `at`, which does nothing once the faults have stopped: the work usually takes longer than they last.
      time.after(dice.between(50_000, 60_000), () => ask("restore"));
    },
    "a question after an approval":
      approvalFrom > 0 &&
      (() => {
        ask("drain", { force: true });
        at(200, 400, () => tryForbidden(history, site, first()));
        at(200, 400, job);
        at(500, 1000, () => first() && people.steer(site, "carol", "approve", first().operation));
        at(1500, 4000, () => tryForbidden(history, site, first()));
      }),
    "an approval that nobody gives in time":
      approvalFrom > 0 &&
      (() => {
        ask("drain", { force: true });
        at(500, 4000, () => mishaps.stopForHours());
      }),
  };
  return {
    faultless: weighted(1, faultless),
    faulty: [...weighted(1, faulty), ...weighted(3, rare)],
    planned: weighted(1, planned),
  };
}
