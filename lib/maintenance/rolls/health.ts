// Whether a rabbit has come back from the work as well as it went in.
import type { Request } from "@/lib/maintenance/actions/situation";
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { hasFirmware, readyDrives, withOtherFirmware } from "@/lib/model/hardware/drives";
import { readyCondition } from "@/lib/model/objects/objects";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { missingSoftware } from "@/lib/model/rabbits/software";
import type { Worked } from "./transitions";

/** The Storage copies the NnfNode a moment late, so the lower of their counts holds. */
export function hardwareOf(rabbit: Rabbit) {
  const links = rabbit.storage.computes.filter(({ status }) => status === "Ready").length;
  return {
    drives: Math.min(readyDrives(rabbit).length, rabbit.nnfNode?.readyDrives ?? Infinity),
    links: Math.min(links, rabbit.nnfNode?.readyLinks ?? Infinity),
  };
}

/** A Node that was only unreachable keeps its boot id. */
export const hasRebooted = ({ node }: Rabbit, { work }: Worked) => Boolean(node?.bootId) && node?.bootId !== work.boot;

/** Until these are there, what the rabbit shows of its hardware may be from before the work. */
function missingReports(rabbit: Rabbit, roll: Worked): string[] {
  const software = missingSoftware(rabbit);
  // Undrained pods outlive a reboot and keep their names, so only a new version shows that NNF has started again.
  const isOld =
    hasRebooted(rabbit, roll) && rabbit.nnfNode !== null && rabbit.nnfNode.resourceVersion === roll.work.nnfVersion;
  return software.length === 0 && isOld ? ["its NnfNode, which has not been updated since the reboot"] : software;
}

/** What the check still lacks, each in words that follow "waits for". */
export function missingAfterWork(rabbit: Rabbit, roll: Worked, { expectFirmware }: Request): string[] {
  const reports = missingReports(rabbit, roll);
  if (reports.length > 0) return reports;
  const [now, { before }] = [hardwareOf(rabbit), roll];
  return present([
    now.drives < before.drives && `its drives (${now.drives} are Ready, and ${before.drives} were)`,
    now.links < before.links && `its compute links (${now.links} are Ready, and ${before.links} were)`,
    expectFirmware && !hasFirmware(rabbit, expectFirmware) && `firmware ${expectFirmware}`,
  ]);
}

/** A sentence, once the rabbit is up. */
export function wrongFirmware(rabbit: Rabbit, roll: Worked, { expectFirmware }: Request): string | null {
  if (!expectFirmware || missingReports(rabbit, roll).length > 0) return null;
  const wrong = withOtherFirmware(rabbit, expectFirmware);
  if (wrong.length === 0) return null;
  const versions = listed(unique(wrong.map(({ firmware }) => firmware ?? "an unknown version")));
  return `It came back with firmware ${versions} on ${plural(wrong.length, "drive")}, and not ${expectFirmware}.`;
}

/** It changes whenever the rabbit or its node manager has been down, even if that was over between two looks. */
export function uptimeMarkOf({ node, pods }: Rabbit): string {
  const managers = pods?.flatMap(({ role, uid, restarts, graceEnds }) =>
    role === "node-manager" && !graceEnds ? [uid, restarts] : [],
  );
  return JSON.stringify([node?.uid, node?.bootId, node && readyCondition(node)?.since, managers]);
}
