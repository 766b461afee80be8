import type * as z from "zod";
import { groupBy } from "@/lib/common/collections";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Rabbit } from "./rabbit";
import { daemonOf } from "./software";
import type { versionSchema } from "./rabbit-schemas";

/** One of NNF's daemons, with one set of images. */
export type Version = z.infer<typeof versionSchema>;

/** Which images NNF's daemons run, sorted by daemon and then the commonest first. Terminating pods do not count. */
export function versionsAmong(rabbits: Rabbit[]): Version[] {
  const pods = rabbits.flatMap((rabbit) => rabbit.pods?.filter((pod) => daemonOf(pod) && !pod.graceEnds) ?? []);
  return [...groupBy(pods, ({ role, images }) => role + images.join()).values()]
    .flatMap((same) =>
      same.slice(0, 1).map((pod) => ({
        name: daemonOf(pod) ?? "",
        images: pod.images.join(", "),
        count: same.length,
        rabbits: compressHostlist(same.map(({ node }) => node)),
      })),
    )
    .sort((a, b) => compareNames(a.name, b.name) || b.count - a.count);
}
