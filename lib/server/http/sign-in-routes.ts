// The routes under /auth. Each ends in a redirect, and a failure is named by a code that the sign-in page explains.
import type { Log } from "@/lib/common/log";
import { asRefusal } from "@/lib/server/api/dispatch";
import type { Subject } from "@/lib/cluster/rights";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { withCauses } from "@/lib/common/causes";
import type { Access } from "@/lib/server/sign-in/access";

type Needs = { access: Access; log: Log };

export type SignInFailure = "wrong-token" | "provider" | "too-many-attempts" | "cluster-unreachable";

/** Only a path on this site, so that a crafted link cannot send someone elsewhere after they sign in. */
export const ownPath = (path: string | null) => (path && /^\/(?![/\\])[!-~]*$/.test(path) ? path : "/");

const redirect = (location: string, cookie?: string) =>
  new Response(null, { status: 303, headers: { location, ...(cookie && { "set-cookie": cookie }) } });

const failed = (failure: SignInFailure, next = "/") =>
  redirect(`/sign-in?${new URLSearchParams({ failure, next }).toString()}`);

function logSignIn(log: Log, subject: Subject | null | undefined): void {
  if (subject) log.info({ actor: subject.name, groups: subject.groups }, "signed in");
}

async function viaProvider(
  { access: { oidc }, log }: Needs,
  go: (found: NonNullable<typeof oidc>) => Promise<Response>,
) {
  if (!oidc) throw new Refusal(404, "no-provider", "Warren runs without --oidc-issuer.");
  try {
    return await go(oidc);
  } catch (error) {
    if (isRefusal(error)) throw error;
    log.warn(`a sign-in through the provider failed: ${withCauses(error)}`);
    return failed("provider");
  }
}

export const SIGN_IN_ROUTES = {
  async token({ access, log }: Needs, request: Request): Promise<Response> {
    const { signIn } = access;
    const form = new URLSearchParams(await request.text());
    const next = ownPath(form.get("next"));
    // A pasted token often brings a line break, or the word before it.
    const token = (form.get("token") ?? "").trim().replace(/^bearer\s+/i, "");
    try {
      const cookie = await signIn.withToken(token, request.headers);
      if (!cookie) return failed("wrong-token", next);
      logSignIn(log, (await signIn.identify(new Headers({ cookie })))?.subject);
      return redirect(next, cookie);
    } catch (error) {
      // Only a browser is redirected to the sign-in page. A script gets the refusal with its own status.
      if (!isRefusal(error) || !request.headers.get("accept")?.includes("text/html")) throw error;
      return failed(asRefusal(log, error).status === 429 ? "too-many-attempts" : "cluster-unreachable", next);
    }
  },

  begin: (needs: Needs, { url }: Request) =>
    viaProvider(needs, async ({ provider }) => {
      const { location, cookie } = await provider.begin(ownPath(new URL(url).searchParams.get("next")));
      return redirect(location, cookie);
    }),

  callback: (needs: Needs, { url, headers }: Request) =>
    viaProvider(needs, async ({ provider, sessions }) => {
      const { subject, next } = await provider.finish(new URL(url).search, headers);
      logSignIn(needs.log, subject);
      return redirect(next, sessions.open({ subject }, headers));
    }),

  signOut: ({ access }: Needs, { headers }: Request) => redirect("/sign-in", access.signIn.signOut(headers)),
};
