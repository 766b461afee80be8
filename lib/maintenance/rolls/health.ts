// Compares a rabbit after a roll's work with how it was before. The recovery check is built on these.
import type { Request } from "@/lib/maintenance/actions/situation";
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { hasFirmware, readyDrives, withOtherFirmware } from "@/lib/model/hardware/drives";
import { readyCondition } from "@/lib/model/objects/objects";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { missingSoftware } from "@/lib/model/rabbits/software";
import type { Worked } from "./transitions";

/** How many drives and compute links are Ready. The Storage lags the NnfNode, so the lower count is used. */
export function hardwareOf(rabbit: Rabbit) {
  const links = rabbit.storage.computes.filter(({ status }) => status === "Ready").length;
  return {
    drives: Math.min(readyDrives(rabbit).length, rabbit.nnfNode?.readyDrives ?? Infinity),
    links: Math.min(links, rabbit.nnfNode?.readyLinks ?? Infinity),
  };
}

/** Goes by the boot id, because a Node can also go down and come back by merely being unreachable. */
export const hasRebooted = ({ node }: Rabbit, { work }: Worked) => Boolean(node?.bootId) && node?.bootId !== work.boot;

/** What has yet to start or report after the work. Until then, the hardware that is shown may be from before it. */
function missingReports(rabbit: Rabbit, roll: Worked): string[] {
  const software = missingSoftware(rabbit);
  // On a rabbit that was not drained, the pod objects survive a reboot and may still read as ready. So only a new
  // resourceVersion of the NnfNode shows that NNF has started again.
  const isOld =
    hasRebooted(rabbit, roll) && rabbit.nnfNode !== null && rabbit.nnfNode.resourceVersion === roll.work.nnfVersion;
  return software.length === 0 && isOld ? ["its NnfNode, which has not been updated since the reboot"] : software;
}

/** What keeps the rabbit from passing the recovery check, each in words that follow "waits for". */
export function missingAfterWork(rabbit: Rabbit, roll: Worked, { expectFirmware }: Request): string[] {
  const reports = missingReports(rabbit, roll);
  if (reports.length > 0) return reports;
  const now = hardwareOf(rabbit);
  const { before } = roll;
  return present([
    now.drives < before.drives && `its drives (${now.drives} are Ready, and ${before.drives} were)`,
    now.links < before.links && `its compute links (${now.links} are Ready, and ${before.links} were)`,
    expectFirmware && !hasFirmware(rabbit, expectFirmware) && `firmware ${expectFirmware}`,
  ]);
}

/** A sentence on the drives with other firmware than expected. Null if there are none, or the rabbit is not up yet. */
export function wrongFirmware(rabbit: Rabbit, roll: Worked, { expectFirmware }: Request): string | null {
  if (!expectFirmware || missingReports(rabbit, roll).length > 0) return null;
  const wrong = withOtherFirmware(rabbit, expectFirmware);
  if (wrong.length === 0) return null;
  const versions = listed(unique(wrong.map(({ firmware }) => firmware ?? "an unknown version")));
  return `It came back with firmware ${versions} on ${plural(wrong.length, "drive")}, and not ${expectFirmware}.`;
}

/**
 * A fingerprint that changes whenever the Node or NNF's node manager has been down. Comparing two of them also catches
 * a crash that was over before Warren looked again.
 */
export function uptimeMarkOf({ node, pods }: Rabbit): string {
  const managers = pods?.flatMap(({ role, uid, restarts, graceEnds }) =>
    role === "node-manager" && !graceEnds ? [uid, restarts] : [],
  );
  return JSON.stringify([node?.uid, node?.bootId, node && readyCondition(node)?.since, managers]);
}
