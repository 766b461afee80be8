import type { Caller } from "@/lib/maintenance/permissions/caller";

/** A way to sign in. There is one implementation for each value of `--auth`. */
export type SignIn = {
  /** Who sent the request. Null if it has no valid token or cookie. */
  identify(headers: Headers): Promise<Caller | null>;
  /** Signs a browser in. Resolves to a Set-Cookie header, or to null for a wrong token. */
  withToken(token: string, headers: Headers): Promise<string | null>;
  /** Returns the Set-Cookie header that clears the cookie. */
  signOut(headers: Headers): string;
};

export const bearerToken = (headers: Headers) => /^bearer +(\S.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
