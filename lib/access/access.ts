import type { ClusterCache } from "@/lib/cluster/cache";
import type { Api } from "@/lib/cluster/api";
import { Refusal } from "@/lib/common/refusal";
import type { Settings } from "@/lib/settings/settings";
import type { Caller } from "./caller";
import { ClusterSignIn } from "./cluster-sign-in";
import { Cookie } from "./cookies";
import { LocalSignIn } from "./local-sign-in";
import { TO_VIEW } from "./needs";
import { Oidc } from "./oidc";
import type { Permissions } from "./permissions";
import type { SignIn } from "./sign-in";

type Parts = { settings: Settings; api: Api; cache: ClusterCache; permissions: Permissions };

/** `token` is the start-up token of `--auth local`, or null where none is needed. */
export function createAccess({ settings, api, cache, permissions }: Parts, token: string | null, port: number) {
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
  };
}

export type Access = ReturnType<typeof createAccess>;
