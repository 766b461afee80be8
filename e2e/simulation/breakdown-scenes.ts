// Scenes (see scenes.ts) in which Warren could easily lose track of a rabbit's fault.
import type { Director } from "./director";
import type { History } from "./history";
import { stageFor, weighted } from "./scenes";
import { EPOCH } from "./world/time";

export function breakdownScenes(history: History, director: Director, name: string) {
  const { dice, world, breakdowns, triage, flux, planning } = history;
  const { mishaps, otherTools } = director;
  const { site, at, ask } = stageFor(history, director, name);
  const takeOut = () => ask(dice.pick(["disable", "drain"] as const));
  const acknowledge = () => triage.actOnAll(site, "acknowledge", name);
  const longJob = () => flux.placeJob("storage", [name]);

  return weighted(1, {
    "a fault that is taken out, and put back unmended": () => {
      breakdowns.strike(name);
      at(5000, 6000, takeOut);
      at(9000, 20_000, () => ask(dice.pick(["restore", "enable", "undrain"] as const)));
    },
    "a fault that a drain hides, and an undrain": () => {
      breakdowns.killDrives(name, 3);
      at(5000, 6000, () => ask("drain", { force: true }));
      at(10_000, 15_000, () => ask("undrain"));
    },
    "a crash that is posted to a chat which does not answer": () => {
      mishaps.spoilChat(site, 40_000, "takes posts, and does not answer");
      breakdowns.crash(name);
    },
    "a crash under a job on a rabbit that is on its way out": () => {
      longJob();
      at(100, 500, () => ask(dice.pick(["disable", "drain", ...(planning ? ["roll" as const] : [])] as const)));
      at(3000, 5000, () => breakdowns.crash(name));
    },
    "a fault that comes while the rabbit is drained": () => {
      ask("drain", { force: true });
      at(3000, 4000, () => (dice.chance(0.5) ? breakdowns.killDrives(name, 3) : breakdowns.strike(name)));
      at(5000, 8000, () => ask("restore"));
    },
    "a known fault that another tool gives to Flux": () => {
      breakdowns.killDrives(name, 3);
      at(3000, 3500, acknowledge);
      at(4000, 4500, () => ask("disable"));
      at(7000, 9000, () => otherTools.putBack(name));
    },
    "a known fault that gets worse": () => {
      breakdowns.killDrives(name, dice.pick([1, 1, 2]));
      at(3000, 3500, acknowledge);
      at(3600, 4000, () => dice.chance(0.5) && breakdowns.replaceDrives(name, 1));
      at(9000, 10_000, () => breakdowns.killDrives(name, 1));
    },
    "a known fault that a job lands on": () => {
      breakdowns.killDrives(name, 3);
      at(3000, 3500, acknowledge);
      at(6000, 8000, longJob);
    },
    "a crash that is over before the chat is back": () => {
      mishaps.spoilChat(site, 20_000);
      breakdowns.crash(name);
      at(7000, 15_000, () => breakdowns.powerOn(name));
    },
    "a fault out of sight that is closed by hand": () => {
      breakdowns.setStatus(name, "Failed");
      at(6000, 7000, () => ask("drain", { force: true }));
      at(10_000, 12_000, () => triage.actOnAll(site, "close", name));
      at(15_000, 20_000, () => ask("restore"));
    },
    "a fault that comes before a planned disable": () => {
      ask("disable", { notBefore: new Date(EPOCH + history.time.now + 15_000).toISOString() });
      at(500, 1000, () => (dice.chance(0.5) ? breakdowns.loseLink(name) : breakdowns.killDrives(name, 1)));
      at(6000, 9000, () => breakdowns.setStatus(name, "Failed"));
    },
    "a rabbit that never boots": () => {
      ask("drain", { force: true });
      at(3000, 4000, () => {
        breakdowns.stopBooting(name);
        world.setUp(name, false);
      });
      at(5000, 8000, () => ask("restore"));
    },
  });
}
