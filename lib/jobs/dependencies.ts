import { groupBy, present } from "@/lib/common/collections";
import { faultOf } from "@/lib/model/rabbits/fault";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { nameOrCount } from "./causes";

/** "rabbit1 is offline. rabbit2 and rabbit3 are drained." */
export function faultsAmong(names: string[], rabbitOf: (name: string) => Rabbit | null): string[] {
  return present(
    [...groupBy(names, (name) => faultOf(rabbitOf(name)))].map(
      ([fault, same]) => fault && `${nameOrCount(same, "rabbit")} ${same.length === 1 ? "is" : "are"} ${fault}.`,
    ),
  );
}
