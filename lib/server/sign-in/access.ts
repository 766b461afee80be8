// Authenticates requests in the way that --auth chooses, and checks that the caller may see the fleet.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Api } from "@/lib/cluster/connection/api";
import { Refusal } from "@/lib/common/refusal";
import type { Settings } from "@/lib/server/settings/settings";
import type { AgentTokens } from "./agent-tokens";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { ClusterSignIn } from "./cluster-sign-in";
import { Cookie } from "./cookies";
import { LocalSignIn } from "./local-sign-in";
import { TO_VIEW } from "@/lib/maintenance/permissions/required";
import { Oidc } from "./oidc";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import { bearerToken, type SignIn } from "./sign-in";

type Needs = { settings: Settings; api: Api; cache: ClusterCache; permissions: Permissions; agentTokens: AgentTokens };

/** `token` is the start-up token of `--auth local`, or null where none is needed. */
export function createAccess(
  { settings, api, cache, permissions, agentTokens }: Needs,
  token: string | null,
  port: number,
) {
  const secure = settings.publicUrl?.startsWith("https:") ?? false;
  // Browsers share cookies between ports, and a management node may run several Warrens.
  const cookie = new Cookie(`warren-${port}`, secure);
  const sessions = settings.auth === "cluster" ? new ClusterSignIn(cookie, api, settings.sessionLifetime) : null;
  const signIn: SignIn = sessions ?? new LocalSignIn(token, cookie, api, () => cache.live);
  const provider =
    settings.oidcIssuer && new Oidc(new URL(settings.oidcIssuer), settings, new Cookie(`warren-${port}-oidc`, secure));

  return {
    signIn,
    oidc: provider && sessions ? { provider, sessions } : null,
    /** Nobody has to sign in. */
    isOpen: !sessions && token === null,

    /** The caller, if they may see the fleet. Otherwise it throws a `Refusal`. */
    async admit(headers: Headers): Promise<Caller> {
      const caller = await signIn.identify(headers);
      if (!caller) {
        const wanted = sessions ? "your Kubernetes token" : "the start-up token";
        throw new Refusal(401, "unauthenticated", `Sign in, or send ${wanted} as Authorization: Bearer.`, {
          auth: settings.auth,
        });
      }
      const lack = caller.subject && (await permissions.recent(caller).lacks(TO_VIEW));
      if (lack) throw new Refusal(403, "forbidden", lack);
      return caller;
    },

    /**
     * Like `admit`, for the routes of a worker or a reporter. It also accepts the start-up token from before a restart,
     * if that token was in use on this route.
     */
    async admitAgent(headers: Headers, route: string): Promise<Caller> {
      const given = bearerToken(headers);
      const isEarlier = token !== null && given !== undefined && agentTokens.has(given, route);
      const caller = await this.admit(isEarlier ? new Headers({ authorization: `Bearer ${token}` }) : headers);
      if (given) agentTokens.keep(given, route);
      return caller;
    },
  };
}

export type Access = ReturnType<typeof createAccess>;
