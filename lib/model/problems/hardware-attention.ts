// What is wrong with a rabbit's drives and its links to computes.
import { groupBy, present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import type { Check } from "./check";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import {
  deadDrives,
  DRIVE_FLOOR,
  EXPECTED_DRIVES,
  isBelowDriveFloor,
  isWorking,
  readyDrives,
  workingDriveCount,
} from "@/lib/model/hardware/drives";
import { computesToUndrain } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Drive, Link } from "@/lib/model/objects/objects";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { fluxAfterRepair, fluxUndrainThese } from "./remedies";

/** nnf-sos's default. A site can move it with NNF_FENCE_RESPONSE_DIR. */
const FENCE_RESPONSES = "/localdisk/fence-recorder/responses";

export const brokenLinks = ({ computes }: Rabbit["storage"]) => computes.filter((link) => !isWorking(link));

/** The links of a rabbit that is down are as it last reported them, and say nothing. */
const linksToFix = (rabbit: Rabbit) => (isNodeDown(rabbit) ? [] : brokenLinks(rabbit.storage));
const hostlistOf = (links: Link[]) => compressHostlist(links.map(({ name }) => name));

/** Several dead drives share a `slot` when it is not known which of the blank slots they are in. */
const driveNames = (dead: Drive[]) =>
  [...groupBy(dead, ({ slot }) => slot)].map(
    ([slot, same]) => `${same[0]?.serialNumber ?? plural(same.length, "drive")} in slot ${slot}`,
  );

/** NNF's hourly SMART check sets these two, and never looks at such a drive again. */
const SMART_WORDS: Record<string, string> = {
  Disabled: "is worn out or read-only",
  Failed: "gave a temperature, reliability or backup warning",
};
const AFTER_WARNING =
  "One hot reading marks a drive Failed until nnf-node-manager restarts, so check the cooling, then drain and restore the rabbit to see if that returns.";

const whatBecameOf = (dead: Drive[]) =>
  [...groupBy(dead, ({ status }) => SMART_WORDS[status])]
    .map(([words, same]) =>
      words ? `by SMART, ${listed(driveNames(same), 3)} ${words}` : `it has lost ${listed(driveNames(same), 3)}`,
    )
    .join("; ");

function driveRemedy(rabbit: Rabbit, dead: Drive[]): string {
  const replace =
    dead.length === 0 ? "look for the missing drives" : `replace the ${dead.length === 1 ? "drive" : "drives"}`;
  if (!isBelowDriveFloor(rabbit)) {
    const degraded = rabbit.standing?.filter((held) => held.degraded).map(({ name }) => name) ?? [];
    const drainIt =
      degraded.length > 0
        ? `Drain it and ${replace} soon, as another failure may lose the data of ${listed(degraded)}`
        : `When it suits, drain it and ${replace}`;
    const next = rabbit.drained ? `While it is drained, ${replace}` : drainIt;
    return `Allocations still work, but fail below ${DRIVE_FLOOR} drives. ${next}.`;
  }
  return isOpenToFlux(rabbit)
    ? `Allocations fail below ${DRIVE_FLOOR} drives, and Flux keeps sending it jobs. Disable it now, then drain it and ${replace}.`
    : `Allocations fail below ${DRIVE_FLOOR} drives. Keep it out until you ${replace}.`;
}

export const HARDWARE_CHECKS: Check[] = [
  (rabbit, { jobNotes }) => {
    const drained = isOpenToFlux(rabbit) ? computesToUndrain(jobNotes?.flux, rabbit.computes) : [];
    return (
      drained.length > 0 && {
        code: "computes-drained",
        urgent: false,
        problem: `${plural(drained.length, "compute is", "computes are")} still drained in Flux`,
        parts: drained,
        remedy: fluxUndrainThese(compressHostlist(drained)),
      }
    );
  },
  (rabbit) => {
    const dead = deadDrives(rabbit);
    if (dead.length === 0 && (workingDriveCount(rabbit) ?? EXPECTED_DRIVES) >= EXPECTED_DRIVES) return false;
    const ready = `${readyDrives(rabbit).length} of ${EXPECTED_DRIVES} drives are Ready`;
    return {
      code: "failed-drive",
      urgent: isBelowDriveFloor(rabbit) && isOpenToFlux(rabbit),
      problem: dead.length === 0 ? ready : `${ready}: ${whatBecameOf(dead)}`,
      // Which slot a lost drive is in may be unknown, so each step down in the count is a part too.
      parts: [
        ...dead.flatMap(({ serialNumber }) => serialNumber ?? []),
        ...Array.from(
          { length: Math.max(dead.length, EXPECTED_DRIVES - readyDrives(rabbit).length) },
          (_, at) => `${at + 1}`,
        ),
      ],
      remedy: present([
        dead.some(({ status }) => status === "Failed") && AFTER_WARNING,
        driveRemedy(rabbit, dead),
      ]).join(" "),
    };
  },
  (rabbit, { policy, jobNotes }) => {
    const links = linksToFix(rabbit).filter(({ status }) => status !== "Fenced");
    return (
      links.length > 0 && {
        code: "failed-link",
        urgent: false,
        problem: `No PCIe link to ${hostlistOf(links)}`,
        parts: links.map(({ name }) => name),
        remedy: `Check that ${links.length === 1 ? "the" : "each"} compute is powered on and seated. ${fluxAfterRepair(hostlistOf(links), policy, jobNotes?.flux)}`,
      }
    );
  },
  (rabbit, { policy, jobNotes }) => {
    const fenced = linksToFix(rabbit).filter(({ status }) => status === "Fenced");
    return (
      fenced.length > 0 && {
        code: "fenced-compute",
        urgent: false,
        problem: `GFS2 fencing has cut ${hostlistOf(fenced)} off from its storage`,
        parts: fenced.map(({ name }) => name),
        remedy: `Once a fenced compute is healthy again, remove its response file from ${FENCE_RESPONSES} on the rabbit. ${fluxAfterRepair(hostlistOf(fenced), policy, jobNotes?.flux)}`,
      }
    );
  },
];
