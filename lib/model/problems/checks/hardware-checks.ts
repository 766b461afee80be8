// What is wrong with a rabbit's drives and its links to computes.
import { dequal } from "dequal";
import { present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { deadDrives, DRIVE_FLOOR, EXPECTED_DRIVES, isWorking, workingDriveCount } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Drive } from "@/lib/model/objects/objects";
import { isNodeDown } from "@/lib/model/pods/pods";
import { brokenLinks, isOpenToFlux, isWithheld } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isReporting } from "@/lib/model/rabbits/software";
import { type Answer, type Extent, FAULT, type ChecksOf } from "@/lib/model/problems/check";
import { deadDrivesText, serialsText, wornDrivesText } from "@/lib/model/problems/drive-words";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import type { Problem } from "@/lib/model/problems/problem";
import { fluxAfterRepair, liftFence, withRemedy } from "@/lib/model/problems/remedies";

const slotPart = ({ slot }: Drive) => `slot ${slot}`;

const isShortfall = (part: string) => part.endsWith(" short");
/**
 * `failed-drive` has three kinds of part: slots ("slot 3"), counts ("2 short") and serial numbers. This finds the first
 * two.
 */
const isPlace = (part: string) => part.startsWith("slot ") || isShortfall(part);

const AFTER_WARNING =
  "The warning is of heat, reliability or backup power. One hot reading marks a drive Failed until nnf-node-manager restarts, so check the cooling, then drain and restore the rabbit to see if that returns.";

function lookAtDrives({ rabbit }: RabbitFacts, open: Problem | undefined): Answer {
  const { drives } = rabbit.storage;
  const inStorage = workingDriveCount(rabbit);
  if (inStorage === null) return "unseen";
  // The Storage copies the NnfNode a moment late. Take the lower count, or a restore in that moment would get no
  // warning.
  const working = Math.min(inStorage, rabbit.nnfNode?.workingDrives ?? Infinity);
  const isBeingMended = (rabbit.nnfNode?.workingDrives ?? 0) > inStorage;
  const dead = deadDrives(rabbit);
  const isOld = !isReporting(rabbit) || isBeingMended || drives.some(({ status }) => status === "Starting");
  if (dead.length === 0 && working >= EXPECTED_DRIVES) return isOld ? "unseen" : "absent";

  const short = Math.max(dead.length, EXPECTED_DRIVES - working);
  const serialNumbers = dead.flatMap(({ serialNumber }) => serialNumber ?? []);
  // A dead drive may have no serial number, and then looks like an empty slot, so every blank slot counts as a part. A
  // drive whose slot is not reported at all shows only in the count, so that gives parts too: "1 short", "2 short" and
  // so on. Losing a drive then always adds a part, and regaining one adds none.
  const places = [
    ...drives.filter((drive) => !isWorking(drive)).map(slotPart),
    ...Array.from({ length: short }, (_, at) => `${at + 1} short`),
  ];
  const found = {
    text: deadDrivesText(dead, short, working),
    parts: [...serialNumbers, ...places],
  };
  // A node manager that restarts forgets the serial numbers of dead drives, which people need for the swap and for the
  // vendor. So if the same drives are dead and the open problem has more detail, keep that.
  const knewMore =
    open &&
    open.parts.length > found.parts.length &&
    dequal(open.parts.filter(isPlace), places) &&
    serialNumbers.every((serialNumber) => open.parts.includes(serialNumber));
  const { text, parts } = knewMore ? open : found;
  return { text, parts, harm: working < DRIVE_FLOOR ? "stops-jobs" : undefined, isOld };
}

function driveRemedy({ rabbit }: RabbitFacts, { harm, parts }: Extent): string {
  const dead = deadDrives(rabbit);
  const short = parts.filter(isShortfall).length;
  const replace =
    dead.length === 0 ? "look for the missing drives" : `replace the ${dead.length === 1 ? "drive" : "drives"}`;
  const degraded = rabbit.standing?.filter((storage) => storage.degraded).map(({ name }) => name) ?? [];
  function nextStep() {
    if (rabbit.drained) return `While it is drained, ${replace}`;
    if (harm) return `${isWithheld(rabbit) ? "Keep it out," : "Disable it now, then"} drain it and ${replace}`;
    return degraded.length > 0
      ? `Drain it and ${replace} soon, as another failure may lose the data of ${listed(degraded)}`
      : `When it suits, drain it and ${replace}`;
  }
  return present([
    serialsText(
      parts.filter((part) => !isPlace(part)),
      dead,
    ),
    dead.some(({ status }) => status === "Failed") && AFTER_WARNING,
    !harm && short > 0 && `It is ${short} short of its ${EXPECTED_DRIVES} drives.`,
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
    // The Storage blanks the wear of a drive that is not Ready, so a worn drive that has died would read as replaced.
    const isBlanked = drives.some((drive) => drive.status !== "Ready" && open?.parts.includes(slotPart(drive)));
    const hasDied = isBlanked && deadDrives(rabbit).length > 0;
    return isOld || hasDied || drives.length === 0 ? "unseen" : "absent";
  }
  return { text: wornDrivesText(worn), parts: worn.map(slotPart), isOld };
}

function wearRemedy({ rabbit }: RabbitFacts, { parts }: Extent): string {
  const worn = rabbit.storage.drives.filter((drive) => parts.includes(slotPart(drive)));
  return present([
    serialsText(present(worn.map(({ serialNumber }) => serialNumber)), worn),
    "A drive that wears out turns read-only. Order a new one, and when it suits, drain the rabbit and replace it.",
  ]).join(" ");
}

/**
 * Looks for the links that are Fenced if `isFenced` is true, and otherwise for those that are broken in any other way.
 */
function lookAtLinks(rabbit: Rabbit, open: Problem | undefined, isFenced: boolean, words: (names: string) => string) {
  // A rabbit's computes are often switched off with it, so the links that it last reported before going down mean
  // nothing.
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
    remedy: wearRemedy,
    toDependents: null,
  },
  "failed-link": {
    ...LINK_FAULT,
    look: ({ rabbit }, open) => lookAtLinks(rabbit, open, false, (names) => `No PCIe link to ${names}`),
    remedy: ({ policy, jobInsight }, { parts }) =>
      withRemedy(
        `Check that ${parts.length === 1 ? "the" : "each"} compute is powered on and seated.`,
        fluxAfterRepair(compressHostlist(parts), policy, jobInsight?.flux),
      ),
    toDependents: ({ parts }) => `has no PCIe link to ${compressHostlist(parts)}`,
  },
  "fenced-compute": {
    ...LINK_FAULT,
    look: ({ rabbit }, open) => lookAtLinks(rabbit, open, true, (names) => `GFS2 fencing has cut ${names} off`),
    remedy: ({ rabbit }, { parts }) => liftFence(rabbit.name, parts),
    toDependents: ({ parts }) => `has fenced ${compressHostlist(parts)} off`,
  },
} satisfies ChecksOf<"rabbit">;
