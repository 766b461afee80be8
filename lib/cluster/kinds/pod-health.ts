// Sums up the restarts, exits and waits of a pod's containers into one status for the pod.
import { unique } from "@/lib/common/collections";
import type { PodHealth } from "@/lib/model/objects/objects";
import type { RabbitRaw } from "./raw";

/** Every other container gives this reason while an init container, which has the real one, has not finished. */
const BEHIND_INIT = "PodInitializing";

/** NNF's name for the container that does a pod's work. In nnf-dm-worker it comes second, after an sshd. */
const NNF_MAIN = "manager";

export function healthOf({ metadata, spec, status }: RabbitRaw["pods"]): PodHealth {
  const { initContainerStatuses: inits = [], containerStatuses: mains = [] } = status ?? {};
  const containers = [...inits, ...mains];
  const [exit] = containers
    .flatMap((container) =>
      [container.state?.terminated, container.lastState?.terminated].flatMap((ended) =>
        // An init container that exits with 0 has done its job, and is no sign of trouble.
        ended && !(ended.exitCode === 0 && inits.includes(container)) ? ended : [],
      ),
    )
    .sort((a, b) => (b.finishedAt ?? "").localeCompare(a.finishedAt ?? ""));
  const waits = containers.flatMap(({ state }) => state?.waiting ?? []);
  const wait = waits.find(({ reason }) => reason !== BEHIND_INIT) ?? waits[0];
  const main = metadata.annotations?.["kubectl.kubernetes.io/default-container"] ?? NNF_MAIN;
  const mainFirst = (some: { name: string }[]) =>
    some.map(({ name }) => name).sort((a, b) => Number(b === main) - Number(a === main));
  const troubled = containers.filter(
    ({ state }) => (state?.waiting && state.waiting.reason !== BEHIND_INIT) || state?.terminated?.exitCode,
  );
  return {
    restarts: containers.reduce((sum, { restartCount = 0 }) => sum + restartCount, 0),
    // The pod's own reason is the kubelet's, such as Evicted. Its containers then read only Error.
    lastExit: (status?.phase === "Failed" && status.reason) || (exit ? exit.reason || "Error" : null),
    lastExitCode: exit?.exitCode ?? null,
    lastExitAt: exit?.finishedAt ?? null,
    waiting: wait?.reason ?? null,
    waitingMessage: wait?.message ?? null,
    containers: unique([troubled, spec?.containers ?? [], inits].flatMap(mainFirst)),
    images: unique(spec?.containers?.flatMap(({ image }) => image ?? []) ?? []),
  };
}
