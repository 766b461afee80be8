// Asks the API server who someone is and what they may do.
import type { Api } from "./connection/api";
import { failedWith } from "./errors";
import type { Permission, Subject } from "./rights";

type UserInfo = { username?: string } & Partial<Omit<Subject, "name">>;

const AUTHENTICATION = "authentication.k8s.io/v1";
const AUTHORIZATION = "authorization.k8s.io/v1";

async function review<Status>(api: Api, apiVersion: string, kind: string, spec?: object): Promise<Status | undefined> {
  const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
  return (await api.read<{ status?: Status }>(path, { method: "POST", body: { apiVersion, kind, spec } })).status;
}

export async function ownName(api: Api): Promise<string> {
  try {
    const status = await review<{ userInfo?: UserInfo }>(api, AUTHENTICATION, "SelfSubjectReview");
    return status?.userInfo?.username ?? api.connection.user;
  } catch (error) {
    // Kubernetes before 1.28 cannot tell.
    if (failedWith(error, 403, 404)) return api.connection.user;
    throw error;
  }
}

export async function reviewToken(api: Api, token: string): Promise<Subject | null> {
  const status = await review<{ authenticated?: boolean; user?: UserInfo }>(api, AUTHENTICATION, "TokenReview", {
    token,
  });
  const { username, groups = [], uid, extra } = status?.user ?? {};
  return status?.authenticated === true && username ? { name: username, groups, uid, extra } : null;
}

export async function isAllowed(api: Api, subject: Subject | null, resourceAttributes: Permission): Promise<boolean> {
  const who = subject && { user: subject.name, groups: subject.groups, uid: subject.uid, extra: subject.extra };
  const kind = subject ? "SubjectAccessReview" : "SelfSubjectAccessReview";
  const status = await review<{ allowed?: boolean }>(api, AUTHORIZATION, kind, { ...who, resourceAttributes });
  return status?.allowed === true;
}
