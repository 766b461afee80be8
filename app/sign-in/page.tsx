import { headers } from "next/headers";
import { SignIn } from "@/components/shell/sign-in";
import { runtime } from "@/lib/server/start-up/current";

export const metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, string | undefined>>;
}) {
  const { next = "/", failure } = await searchParams;
  const { access, settings } = runtime().parts;
  const { error } = await runtime().call("overview", await headers());
  const method = access.oidc ? "provider" : settings.auth;
  return <SignIn method={method} next={next} failure={failure} problem={error} />;
}
