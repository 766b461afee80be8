import { randomUUID } from "node:crypto";
import { ignoring } from "@/lib/demo/api-error";
import { DWS } from "@/lib/demo/catalog";
import type { Send } from "@/lib/demo/client/connection";
import { until } from "./processes";

export const GROUP_OF_USER = {
  admin: "system:masters",
  operator: "operators",
  viewer: "viewers",
  nobody: undefined,
  alice: undefined,
  bob: undefined,
};
export type User = keyof typeof GROUP_OF_USER;

export interface Rule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const READ_EVERYTHING: Rule = { apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "watch"] };

export const RULES_OF_GROUP: Record<string, Rule[]> = {
  viewers: [READ_EVERYTHING],
  operators: [
    READ_EVERYTHING,
    { apiGroups: [""], resources: ["nodes"], verbs: ["patch"] },
    { apiGroups: [DWS], resources: ["storages"], verbs: ["patch"] },
    { apiGroups: [""], resources: ["pods"], verbs: ["delete"] },
    { apiGroups: [""], resources: ["pods/eviction"], verbs: ["create"] },
    { apiGroups: ["", "events.k8s.io"], resources: ["events"], verbs: ["create", "patch"] },
    { apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["*"] },
  ],
};

/** Resolves, once the rules are in force, to a function that takes them away again. */
export async function bind(send: Send, subject: { kind: "User" | "Group"; name: string }, rules: Rule[]) {
  const name = `grant-${randomUUID()}`;
  // A new role takes a moment to come into force. So it also gives a right to a made-up path, which no other role
  // gives, and the API server is asked about that right until it says yes.
  const marker = { path: `/${name}`, verb: "get" };
  async function inForce() {
    const who = subject.kind === "User" ? { user: subject.name } : { groups: [subject.name] };
    const spec = { ...who, nonResourceAttributes: marker };
    const review = await send("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
    return (review as { status: { allowed: boolean } }).status.allowed;
  }

  const metadata = { name };
  await send("POST", `${RBAC}/clusterroles`, {
    metadata,
    rules: [...rules, { nonResourceURLs: [marker.path], verbs: [marker.verb] }],
  });
  await send("POST", `${RBAC}/clusterrolebindings`, {
    metadata,
    roleRef: { kind: "ClusterRole", name },
    subjects: [subject],
  });
  await until(`${subject.name}'s new rights`, inForce);

  return async () => {
    await send("DELETE", `${RBAC}/clusterrolebindings/${name}`).catch(ignoring(404));
    await send("DELETE", `${RBAC}/clusterroles/${name}`).catch(ignoring(404));
    await until(`${subject.name}'s rights to end`, async () => !(await inForce()));
  };
}
