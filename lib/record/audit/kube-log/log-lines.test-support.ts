import { NOW } from "@/lib/model/rabbits/builders.test-support";

/** A line of the API server's audit log: by default, kubectl patching a Node. */
export function logLine(username: string, secondsAgo: number, requestObject: unknown, fields: object = {}): string {
  const time = (offset: number) => new Date(NOW - secondsAgo * 1000 + offset).toISOString().replace("Z", "000Z");
  return JSON.stringify({
    stage: "ResponseComplete",
    verb: "patch",
    requestURI: "/api/v1/nodes/rabbit1?fieldManager=kubectl-patch",
    user: { username },
    userAgent: "kubectl/v1.34.0 (linux/amd64)",
    objectRef: { resource: "nodes", name: "rabbit1" },
    responseStatus: { code: 200 },
    requestObject,
    requestReceivedTimestamp: time(0),
    stageTimestamp: time(20),
    ...fields,
  });
}
