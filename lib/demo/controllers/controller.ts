import type { Plural } from "@/lib/demo/catalog";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { ObjectOf } from "@/lib/demo/kinds";

export interface ControllerContext {
  client: KubeClient;
  /** Every object of a kind by `keyOf`, kept current by a watch. */
  mirror: <P extends Plural>(plural: P) => Promise<ReadonlyMap<string, ObjectOf<P>>>;
}

/**
 * One pass of a stand-in controller. It looks at the whole cluster, and yields the writes that it has started.
 * A mirror can lag, so each write must be safe to repeat or carry a precondition.
 */
export type Pass = () => Iterable<Promise<unknown>>;

export type Controller = (context: ControllerContext) => Promise<Pass>;
