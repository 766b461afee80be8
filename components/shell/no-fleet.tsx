import { usePushed } from "@/components/live/hooks";
import { Heading } from "@/components/ui/heading";

const CAUSES = {
  connecting: ["Reading the cluster…", "The fleet shows as soon as its Storages and Nodes are read."],
  incomplete: ["Reading the cluster…", "Part of it cannot be read. If that lasts, the fleet shows without it."],
  unreachable: [
    "The cluster cannot be reached",
    "Check the server's address, the network and the credentials in the kubeconfig.",
  ],
  forbidden: [
    "Warren has no permission to read the rabbits",
    "Grant its user get, list and watch on storages.dataworkflowservices.github.io in the namespace default, and on nodes, pods, workflows, servers and computes.",
  ],
  "no-dws": [
    "This cluster has no Data Workflow Services (DWS)",
    "It does not serve storages.dataworkflowservices.github.io. Point Warren at the rabbits' cluster with --kubeconfig and --context, or install DWS.",
  ],
} as const;

/** Takes the place of a page until Warren has read enough of the cluster to show the fleet, and says why it has not. */
export function NoFleet() {
  const { trouble } = usePushed("overview");
  const [title, remedy] = CAUSES[trouble?.code ?? "connecting"];
  return (
    <div className="mx-auto mt-[10dvh] max-w-xl space-y-3">
      <Heading title={title}>{remedy} Warren keeps trying, and this page follows.</Heading>
      {trouble?.cause && <p className="rounded-md bg-well p-3 font-mono text-xs">{trouble.cause}</p>}
    </div>
  );
}
