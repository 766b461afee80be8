import { setTimeout as sleep } from "node:timers/promises";
import type { Plural } from "@/lib/demo/catalog";
import type { Connection } from "@/lib/demo/client/connection";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { keyOf, type KubeObject } from "@/lib/demo/kinds";

const RELIST_DELAY_MS = 200;

interface MirrorOptions {
  client: KubeClient;
  watch: Connection["watch"];
  signal: AbortSignal;
  onChange: () => void;
}

/**
 * Resolves, after the first list, to a map of the kind's objects that a watch keeps current until the signal aborts.
 */
export async function startMirror(plural: Plural, { client, watch, signal, onChange }: MirrorOptions) {
  const objects = new Map<string, KubeObject>();

  async function list() {
    const listing = client.serves(plural) ? await client.list(plural) : undefined;
    objects.clear();
    for (const object of listing?.items ?? []) objects.set(keyOf(object.metadata), object);
    onChange();
    return listing?.metadata.resourceVersion;
  }

  async function follow(version: string | undefined) {
    if (!version) return;
    for await (const { type, object } of watch(`${client.path(plural)}?watch=1&resourceVersion=${version}`, signal)) {
      if (type === "ERROR") return;
      if (type === "DELETED") objects.delete(keyOf(object.metadata));
      else objects.set(keyOf(object.metadata), object);
      onChange();
    }
  }

  async function keepFollowing(firstVersion: string | undefined) {
    // Whether a watch ends or fails, list again and start a new one.
    await Promise.allSettled([follow(firstVersion)]);
    while (!signal.aborted) {
      await Promise.allSettled([sleep(RELIST_DELAY_MS, undefined, { signal }).then(list).then(follow)]);
    }
  }

  void keepFollowing(await list());
  return objects;
}
