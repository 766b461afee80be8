import type { Plural } from "@/lib/demo/catalog";
import { ms, report, sideBySide, timed } from "./figures";
import type { Lab } from "./lab";

/** The lab has no kubelet, so both sides get the API server's refusal in place of each log. */
export async function bundle({ cluster, fleet, names, ...lab }: Lab) {
  const [name = ""] = names;
  const { client } = cluster;
  const list = (plural: Plural, namespace?: string, fieldSelector = "") =>
    cluster.api("GET", `${client.path(plural, { namespace })}?fieldSelector=${fieldSelector}`);
  const events = (kind: string, about: string, namespace = "default") =>
    list("events", namespace, `involvedObject.kind=${kind},involvedObject.name=${about}`);
  const pods = await fleet.pods(name);
  const bare = () =>
    Promise.allSettled([
      list("storages", "default", `metadata.name=${name}`),
      list("nodes", undefined, `metadata.name=${name}`),
      list("pods", undefined, `spec.nodeName=${name}`),
      ...(["nnfnodes", "nnfnodestorages", "nnfnodeblockstorages"] as const).map((plural) => list(plural, name)),
      events("Node", name),
      ...pods.flatMap(({ metadata }) => [
        events("Pod", metadata.name, metadata.namespace),
        cluster.api("GET", `${client.path("pods", metadata)}/log`),
      ]),
    ]);
  await lab.withWarren(async ({ api }) => {
    const ours = async () => (await api.fetch(`/api/v1/rabbits/${name}/bundle`)).arrayBuffer();
    const [warren, reads] = await sideBySide(
      9,
      () => timed(ours),
      () => timed(bare),
    );
    report("A rabbit's support bundle", ms(warren), `bare reads ${ms(reads)}: ratio ${(warren / reads).toFixed(1)}`);
  });
}
