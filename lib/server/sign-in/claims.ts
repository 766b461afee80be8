// From a provider's claims to a Kubernetes subject, by the API server's own rules for OpenID Connect.
import * as z from "zod";
import type { Subject } from "@/lib/cluster/rights";
import type { Settings } from "@/lib/server/settings/settings";

type Mapping = Pick<Settings, "oidcUsernameClaim" | "oidcUsernamePrefix" | "oidcGroupsClaim" | "oidcGroupsPrefix">;

const groupsSchema = z.union([z.array(z.string()), z.string().transform((group) => [group])]).nullish();

const prefixed = (prefix: string, name: string) => (prefix === "-" ? name : prefix + name);
const isReserved = (name: string) => /^\s*system:/i.test(name);

/** Throws where the claims leave doubt about who this is. */
export function subjectOf(claims: Record<string, unknown>, mapping: Mapping): Subject {
  const { oidcUsernameClaim: nameClaim, oidcGroupsClaim: groupsClaim } = mapping;
  const claimed = claims[nameClaim];
  if (typeof claimed !== "string" || !/^[^\p{Cc}]{1,256}$/u.test(claimed))
    throw new Error(`the claim ${nameClaim} holds no name`);
  if (nameClaim === "email" && claims.email_verified !== undefined && claims.email_verified !== true)
    throw new Error("the email address is not verified");
  const name = prefixed(mapping.oidcUsernamePrefix, claimed);
  if (isReserved(name)) throw new Error("names that start with system: belong to Kubernetes");

  const groups = groupsSchema.safeParse(claims[groupsClaim]);
  if (!groups.success) throw new Error(`the claim ${groupsClaim} is not a list of names`);
  // No system: group is passed on or added, not even system:authenticated. Kubernetes has not authenticated this
  // person, and may not trust the provider.
  const named = groups.data?.map((group) => prefixed(mapping.oidcGroupsPrefix, group)) ?? [];
  return { name, groups: named.filter((group) => !isReserved(group)) };
}
