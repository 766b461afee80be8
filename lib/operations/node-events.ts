import { randomUUID } from "node:crypto";
import { type Change, describeChange, isClerical } from "@/lib/maintenance/changes";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import type { Step } from "./operation";
import type { Services } from "./services";

/**
 * With `--auth cluster` Kubernetes sees only Warren's service account, so an Event on the Node tells it the person.
 * The audit record is the authority: an Event that cannot be posted holds nothing up.
 */
export function postNodeEvent(services: Services, { operation }: Step, change: Change, { name, node }: Rabbit): void {
  if (services.settings.auth !== "cluster" || !node || isClerical(change)) return;
  const { actor, action } = operation.request;
  const time = new Date().toISOString();
  const event = {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `${name.slice(0, 200)}.${randomUUID()}`, namespace: "default" },
    involvedObject: { apiVersion: "v1", kind: "Node", name, uid: node.uid },
    type: "Normal",
    reason: "RabbitMaintenance",
    message: `${action} by ${actor}: ${describeChange(change)}.${operation.reason ? ` Reason: ${operation.reason}` : ""}`,
    source: { component: "warren" },
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
  services.resources.api
    .write("POST", "/api/v1/namespaces/default/events", event)
    .catch((error: unknown) => services.log.warn({ err: error, rabbit: name }, "the Node's Event was not posted"));
}
