// The token that kubectl would send. This is the only part of the client that loads the Kubernetes client.
import { findCluster } from "@/lib/cluster/connection/kubeconfig";
import { messageOf } from "@/lib/common/words";
import { Stop } from "./exit";

const noToken = (why: string) =>
  new Stop("refused", `This Warren needs a Kubernetes token, and ${why}. Set WARREN_TOKEN.`);

export async function kubeToken(given: { kubeconfig?: string; context?: string }): Promise<string> {
  const options: { headers?: Record<string, string> } = {};
  try {
    await findCluster(given, process.env)?.load().applyToHTTPSOptions(options);
  } catch (error) {
    throw noToken(`the kubeconfig gives none: ${messageOf(error).trim().replace(/\.$/, "")}`);
  }
  // kubectl would act as the impersonated user. Warren gets only the token, and would act under the name and the
  // usually wider rights of its owner.
  if (options.headers?.["Impersonate-User"])
    throw noToken("the kubeconfig impersonates another user, which a token cannot carry");
  const token = options.headers?.Authorization?.replace(/^Bearer /, "");
  if (!token) throw noToken("no kubeconfig has one (a client certificate cannot be passed on)");
  return token;
}
