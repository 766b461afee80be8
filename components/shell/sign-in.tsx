import type { Failure as Refused } from "@/lib/server/api/dispatch";
import type { SignInFailure } from "@/lib/server/http/sign-in-routes";
import { Button, buttonClass } from "@/components/ui/controls/button";
import { Labelled } from "@/components/ui/controls/labelled";
import { Failure } from "@/components/ui/notice";
import { WallSignIn } from "@/components/wall/wall-sign-in";

const FAILURES = new Map<string | undefined, string>([
  ["wrong-token", "That token was not accepted."],
  ["provider", "The sign-in through your provider failed. Warren's log has the cause."],
  ["too-many-attempts", "Too many sign-ins have failed. Try again in a minute."],
  ["cluster-unreachable", "The token cannot be checked with the cluster. Warren's log has the cause."],
] satisfies [SignInFailure, string][]);

type Props = { method: "local" | "cluster" | "provider"; next: string; failure?: string; problem?: Refused["error"] };

export function SignIn({ method, next, failure, problem }: Props) {
  const message = FAILURES.get(failure);
  const forbidden = problem?.code === "forbidden";
  // Not being signed in is why people come here, and is no error to show.
  const unexpectedProblem = problem?.code === "unauthenticated" ? null : problem;
  return (
    <main className="mx-auto mt-[12dvh] max-w-sm space-y-4 p-4">
      <h1 className="text-xl font-semibold tracking-tight">
        {forbidden ? "You may not see this fleet" : "Sign in to Warren"}
      </h1>
      <Failure error={message ? { message } : unexpectedProblem} />
      {/* Only without a working sign-in, or a link with a token in it could replace someone's session. */}
      {problem && /^\/wall(\?|$)/.test(next) && <WallSignIn path={next} />}
      {forbidden && (
        <p>Ask an administrator to bind you to Warren&apos;s viewer or operator role, or sign in as someone else.</p>
      )}
      {method === "provider" && (
        <a className={`${buttonClass("primary")} w-full`} href={`/auth/provider?next=${encodeURIComponent(next)}`}>
          Sign in with your provider
        </a>
      )}
      <form method="post" action="/auth/token" className="grid gap-3">
        <input type="hidden" name="next" value={next} />
        <Labelled label={method === "local" ? "Start-up token" : "Kubernetes token"}>
          <input className="field" type="password" name="token" required autoComplete="off" />
        </Labelled>
        <p className="text-muted">
          {method === "local"
            ? "Open the link that Warren printed when it started, or paste its token or WARREN_TOKEN here."
            : "Your rights here are your rights in Kubernetes."}
        </p>
        <Button type="submit" look={method === "provider" ? "plain" : "primary"}>
          Sign in with the token
        </Button>
      </form>
      {forbidden && (
        <form method="post" action="/auth/sign-out" className="grid">
          <Button type="submit">Sign out</Button>
        </form>
      )}
    </main>
  );
}
