// What is wrong with a rabbit's drives and its links to computes.
import { present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import type { Check } from "./attention";
import {
  deadDrives,
  DRIVE_FLOOR,
  EXPECTED_DRIVES,
  isBelowDriveFloor,
  isWorking,
  readyDrives,
  workingDriveCount,
} from "./drives";
import { compressHostlist } from "./hostlist";
import type { Drive, Link } from "./objects";
import { isNodeDown } from "./pods";
import type { Rabbit } from "./rabbit";
import { fluxRemedy } from "./remedies";

/** nnf-sos's default. A site can move it with NNF_FENCE_RESPONSE_DIR. */
const FENCE_RESPONSES = "/localdisk/fence-recorder/responses";

export const brokenLinks = ({ computes }: Rabbit["storage"]) => computes.filter((link) => !isWorking(link));

/** The links of a rabbit that is down are as it last reported them, and say nothing. */
const linksToFix = (rabbit: Rabbit) => (isNodeDown(rabbit) ? [] : brokenLinks(rabbit.storage));
const hostlistOf = (links: Link[]) => compressHostlist(links.map(({ name }) => name));

const driveName = ({ slot, serialNumber }: Drive) => `${serialNumber ? `${serialNumber} in ` : ""}slot ${slot}`;

export const HARDWARE_CHECKS: Check[] = [
  (rabbit) => {
    const dead = deadDrives(rabbit);
    if (dead.length === 0 && (workingDriveCount(rabbit) ?? EXPECTED_DRIVES) >= EXPECTED_DRIVES) return false;
    const failsJobs = isBelowDriveFloor(rabbit);
    const getsJobs = rabbit.storage.status === "Ready";
    return {
      code: "failed-drive",
      urgent: failsJobs && getsJobs,
      problem: present([
        `${readyDrives(rabbit).length} of ${EXPECTED_DRIVES} drives are Ready`,
        dead.length > 0 && `lost: ${listed(unique(dead.map(driveName)), 3)}`,
      ]).join("; "),
      remedy: failsJobs
        ? `Allocations fail below ${DRIVE_FLOOR} drives${getsJobs ? ", and Flux keeps sending it jobs. Disable it, drain it" : ". Keep it out"}, and replace the dead drives.`
        : `Allocations still work, but fail below ${DRIVE_FLOOR} drives. When it suits, drain it and replace ${dead.length === 1 ? "the drive" : "the drives"}.`,
    };
  },
  (rabbit, { policy }) => {
    const links = linksToFix(rabbit).filter(({ status }) => status !== "Fenced");
    return (
      links.length > 0 && {
        code: "failed-link",
        urgent: false,
        problem: `No PCIe link to ${hostlistOf(links)}`,
        remedy: `Check that ${links.length === 1 ? "the" : "each"} compute is powered on and seated. ${fluxRemedy(links, policy)}`,
      }
    );
  },
  (rabbit, { policy }) => {
    const fenced = linksToFix(rabbit).filter(({ status }) => status === "Fenced");
    return (
      fenced.length > 0 && {
        code: "fenced-compute",
        urgent: false,
        problem: `GFS2 fencing has cut ${hostlistOf(fenced)} off from its storage`,
        remedy: `Once a fenced compute is healthy again, remove its response file from ${FENCE_RESPONSES} on the rabbit. ${fluxRemedy(fenced, policy)}`,
      }
    );
  },
];
