// Whether a rabbit has come back from a roll's work as well as it went in.
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { readyDrives } from "@/lib/model/hardware/drives";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { missingSoftware } from "@/lib/model/rabbits/software";
import type { Situation } from "./situation";

/** The Storage copies the NnfNode a moment late, so the lower of their counts holds. */
export function hardwareOf(rabbit: RabbitWith<"nnfNode">) {
  const links = rabbit.storage.computes.filter(({ status }) => status === "Ready").length;
  return {
    drives: Math.min(readyDrives(rabbit).length, rabbit.nnfNode?.readyDrives ?? Infinity),
    links: Math.min(links, rabbit.nnfNode?.readyLinks ?? Infinity),
  };
}

const withOtherFirmware = (rabbit: RabbitWith<never>, expected: string) =>
  readyDrives(rabbit).filter(({ firmware }) => firmware?.trim().toLowerCase() !== expected.toLowerCase());

export const hasFirmware = ({ rabbit, request: { expectFirmware } }: Situation<never>) =>
  expectFirmware !== undefined &&
  readyDrives(rabbit).length > 0 &&
  withOtherFirmware(rabbit, expectFirmware).length === 0;

/** A sentence, once the rabbit is up. Until then its drives read as they did before the work. */
export function wrongFirmware(situation: Situation<"pods" | "daemons" | "nnfNode">): string | null {
  const { rabbit, request } = situation;
  if (!request.expectFirmware || missingSoftware(rabbit).length > 0) return null;
  const wrong = withOtherFirmware(rabbit, request.expectFirmware);
  const versions = listed(unique(wrong.map(({ firmware }) => firmware ?? "an unknown version")));
  return wrong.length === 0
    ? null
    : `It came back with firmware ${versions} on ${plural(wrong.length, "drive")}, and not ${request.expectFirmware}.`;
}

/** What the check still lacks, each in words that follow "waits for". */
export function missingAfterWork(situation: Situation<"pods" | "daemons" | "nnfNode">): string[] {
  const { rabbit, request, roll } = situation;
  const software = missingSoftware(rabbit);
  if (software.length > 0) return software;
  const [now, before] = [hardwareOf(rabbit), roll?.before ?? { drives: 0, links: 0 }];
  return present([
    now.drives < before.drives && `its drives (${now.drives} are Ready, and ${before.drives} were)`,
    now.links < before.links && `its compute links (${now.links} are Ready, and ${before.links} were)`,
    request.expectFirmware && !hasFirmware(situation) && `firmware ${request.expectFirmware}`,
  ]);
}
