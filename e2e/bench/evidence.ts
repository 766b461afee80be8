import type { Plural } from "@/lib/demo/catalog";
import { NNF_DAEMON_SETS } from "@/lib/demo/fleet/workloads";
import { ms, report, sideBySide, timed } from "./figures";
import type { Lab } from "./lab";

/** The lab has no kubelet, so both sides get the API server's refusal in place of each log. */
export async function bundle({ cluster, fleet, names, ...lab }: Lab) {
  const [name = ""] = names;
  const { client } = cluster;
  const list = (plural: Plural, namespace?: string, fieldSelector = "") =>
    cluster.api("GET", `${client.path(plural, { namespace })}?fieldSelector=${fieldSelector}`);
  const pods = await fleet.pods(name);
  const bare = () =>
    Promise.allSettled([
      list("storages", "default", `metadata.name=${name}`),
      list("nodes", undefined, `metadata.name=${name}`),
      list("pods", undefined, `spec.nodeName=${name}`),
      ...(["nnfnodes", "nnfnodestorages", "nnfnodeblockstorages", "clientmounts", "nnfdatamovements"] as const).map(
        (plural) => list(plural, name),
      ),
      list("nnfsystemstorages"),
      list("deployments", "nnf-system", "metadata.name=nnf-controller-manager"),
      list("events", "default", `involvedObject.kind=Node,involvedObject.name=${name}`),
      ...NNF_DAEMON_SETS.map(({ namespace }) => list("events", namespace)),
      ...pods.map(({ metadata }) => cluster.api("GET", `${client.path("pods", metadata)}/log`)),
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
