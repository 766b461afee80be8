// How a user's name is shortened for display. The record, the JSON API and the exports always keep the full name.

const SERVICE_ACCOUNT = /^system:serviceaccount:([a-z\d-]+):([a-z\d][a-z\d.-]*)$/;
const LIKE_A_SHORT_NAME = /^"| \([a-z\d-]+\)$/;

/** Null for any other kind of user. */
export function serviceAccountOf(user: string): { namespace: string; name: string } | null {
  const [, namespace, name] = SERVICE_ACCOUNT.exec(user) ?? [];
  return namespace && name ? { namespace, name } : null;
}

/**
 * "alice (warren)" for system:serviceaccount:warren:alice. The namespace is kept, as another namespace can have an
 * alice too. A user whose real name looks like such a short form is put in quotes, so that no two users read the same.
 */
export function personText(user: string): string {
  const account = serviceAccountOf(user);
  if (account) return `${account.name} (${account.namespace})`;
  return LIKE_A_SHORT_NAME.test(user) ? `"${user}"` : user;
}

/** Finds the service accounts in a sentence. A full stop at the end is not taken as part of the name. */
export const ACCOUNT_IN_TEXT = /system:serviceaccount:[a-z\d-]+:[a-z\d](?:[a-z\d.-]*[a-z\d])?/;
