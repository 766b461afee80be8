import type { Caller } from "@/lib/maintenance/permissions/caller";

/** One for each value of `--auth`. */
export type SignIn = {
  /** Null for a request with no credential that holds. */
  identify(headers: Headers): Promise<Caller | null>;
  /** A Set-Cookie header, or null for a wrong token. */
  withToken(token: string, headers: Headers): Promise<string | null>;
  /** A Set-Cookie header. */
  signOut(headers: Headers): string;
};

export const bearerToken = (headers: Headers) => /^bearer +(\S.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
