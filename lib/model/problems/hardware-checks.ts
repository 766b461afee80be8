// What is wrong with a rabbit's drives and its links to computes.
import { dequal } from "dequal";
import { groupBy, present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import {
  deadDrives,
  DRIVE_FLOOR,
  EXPECTED_DRIVES,
  isWorking,
  readyDrives,
  workingDriveCount,
} from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Drive } from "@/lib/model/objects/objects";
import { isNodeDown } from "@/lib/model/pods/pods";
import { brokenLinks, isOpenToFlux, isWithheld } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isReporting } from "@/lib/model/rabbits/software";
import { type Answer, type Extent, FAULT, type ChecksOf } from "./check";
import type { RabbitFacts } from "./facts";
import type { Problem } from "./problem";
import { fluxAfterRepair, liftFence, withRemedy } from "./remedies";

const slotPart = ({ slot }: Drive) => `slot ${slot}`;

/** The other parts of `failed-drive` are serial numbers. */
const isPlace = (part: string) => part.startsWith("slot ") || part.endsWith(" short");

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

function lookAtDrives({ rabbit }: RabbitFacts, open: Problem | undefined): Answer {
  const { drives } = rabbit.storage;
  const inStorage = workingDriveCount(rabbit);
  if (inStorage === null) return "unseen";
  // The Storage copies the NnfNode a moment late, which is enough for a restore to slip through.
  const working = Math.min(inStorage, rabbit.nnfNode?.workingDrives ?? Infinity);
  const isBeingMended = (rabbit.nnfNode?.workingDrives ?? 0) > inStorage;
  const dead = deadDrives(rabbit);
  const isOld = !isReporting(rabbit) || isBeingMended || drives.some(({ status }) => status === "Starting");
  if (dead.length === 0 && working >= EXPECTED_DRIVES) return isOld ? "unseen" : "absent";

  const ready = `${Math.min(working, readyDrives(rabbit).length)} of ${EXPECTED_DRIVES} drives are Ready`;
  const short = Math.max(dead.length, EXPECTED_DRIVES - working);
  const serialNumbers = dead.flatMap(({ serialNumber }) => serialNumber ?? []);
  // A dead drive may have no serial number, and then looks like an empty slot, so every blank slot counts as a part.
  // A drive whose slot is not reported at all shows only in the count.
  const places = [
    ...drives.filter((drive) => !isWorking(drive)).map(slotPart),
    ...Array.from({ length: short }, (_, at) => `${at + 1} short`),
  ];
  const found = {
    text: dead.length === 0 ? ready : `${ready}: ${whatBecameOf(dead)}`,
    parts: [...serialNumbers, ...places],
  };
  // A node manager that restarts forgets the serial numbers of dead drives, which the swap and the vendor's case need.
  const knewMore =
    open &&
    open.parts.length > found.parts.length &&
    dequal(open.parts.filter(isPlace), places) &&
    serialNumbers.every((serialNumber) => open.parts.includes(serialNumber));
  const { text, parts } = knewMore ? open : found;
  return { text, parts, harm: working < DRIVE_FLOOR ? "stops-jobs" : undefined, isOld };
}

function driveRemedy({ rabbit }: RabbitFacts, { harm }: Extent): string {
  const dead = deadDrives(rabbit);
  const replace =
    dead.length === 0 ? "look for the missing drives" : `replace the ${dead.length === 1 ? "drive" : "drives"}`;
  const degraded = rabbit.standing?.filter((held) => held.degraded).map(({ name }) => name) ?? [];
  function nextStep() {
    if (rabbit.drained) return `While it is drained, ${replace}`;
    if (harm) return `${isWithheld(rabbit) ? "Keep it out," : "Disable it now, then"} drain it and ${replace}`;
    return degraded.length > 0
      ? `Drain it and ${replace} soon, as another failure may lose the data of ${listed(degraded)}`
      : `When it suits, drain it and ${replace}`;
  }
  return present([
    dead.some(({ status }) => status === "Failed") && AFTER_WARNING,
    harm
      ? `Allocations fail below ${DRIVE_FLOOR} drives${isOpenToFlux(rabbit) ? ", and Flux keeps sending it jobs" : ""}.`
      : `Allocations still work, but fail below ${DRIVE_FLOOR} drives.`,
    `${nextStep()}.`,
  ]).join(" ");
}

function lookAtWear({ rabbit, wornAt }: RabbitFacts, open: Problem | undefined): Answer {
  const { drives } = rabbit.storage;
  const worn = drives.filter(({ wearLevel = 0 }) => wearLevel >= wornAt);
  const isOld = !isReporting(rabbit);
  if (worn.length === 0) {
    // The Storage blanks the wear of a drive that is not Ready, so one that has died of it reads as new.
    const isBlanked = drives.some((drive) => drive.status !== "Ready" && open?.parts.includes(slotPart(drive)));
    const hasDied = isBlanked && deadDrives(rabbit).length > 0;
    return isOld || hasDied || drives.length === 0 ? "unseen" : "absent";
  }
  const names = listed(driveNames(worn), 3);
  const text = `${names} ${worn.length === 1 ? "has" : "have"} used ${wornAt}% or more of the rated life`;
  return { text, parts: worn.map(slotPart), isOld };
}

function lookAtLinks(rabbit: Rabbit, open: Problem | undefined, isFenced: boolean, words: (names: string) => string) {
  // Its computes are often switched off with it, so what a rabbit that is down last reported says nothing.
  if (isNodeDown(rabbit)) return "unseen";
  const { computes } = rabbit.storage;
  const isOld = !isReporting(rabbit);
  const parts = brokenLinks(rabbit.storage).flatMap(({ name, status }) =>
    (status === "Fenced") === isFenced ? name : [],
  );
  if (parts.length > 0) return { text: words(compressHostlist(parts)), parts, isOld };
  const isStillCut = computes.some(({ name, status }) => status !== "Ready" && open?.parts.includes(name));
  return isOld || isStillCut || computes.length === 0 ? "unseen" : "absent";
}

const LINK_FAULT = {
  ...FAULT,
  isUrgent: (_facts: RabbitFacts, { hurts }: Extent) => hurts.length > 0,
  cutsOff: ({ parts }: Pick<Problem, "parts">) => parts,
};

export const HARDWARE_CHECKS = {
  "failed-drive": {
    ...FAULT,
    posted: "always",
    look: lookAtDrives,
    remedy: driveRemedy,
    toDependents: ({ harm }) => (harm ? `is below ${DRIVE_FLOOR} drives` : "is short of a drive"),
  },
  "worn-drive": {
    ...FAULT,
    posted: "always",
    look: lookAtWear,
    remedy: () =>
      "A drive that wears out turns read-only. Order a new one, and when it suits, drain the rabbit and replace it.",
    toDependents: null,
  },
  "failed-link": {
    ...LINK_FAULT,
    look: ({ rabbit }, open) => lookAtLinks(rabbit, open, false, (names) => `No PCIe link to ${names}`),
    remedy: ({ policy, jobNotes }, { parts }) =>
      withRemedy(
        `Check that ${parts.length === 1 ? "the" : "each"} compute is powered on and seated.`,
        fluxAfterRepair(compressHostlist(parts), policy, jobNotes?.flux),
      ),
    toDependents: ({ parts }) => `has no PCIe link to ${compressHostlist(parts)}`,
  },
  "fenced-compute": {
    ...LINK_FAULT,
    look: ({ rabbit }, open) =>
      lookAtLinks(rabbit, open, true, (names) => `GFS2 fencing has cut ${names} off from its storage`),
    remedy: ({ rabbit }, { parts }) => liftFence(rabbit.name, parts),
    toDependents: ({ parts }) => `has fenced ${compressHostlist(parts)} off`,
  },
} satisfies ChecksOf<"rabbit">;
