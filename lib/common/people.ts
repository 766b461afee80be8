// How a person's name is shown. The record, the JSON and the exports always keep it whole.

const SERVICE_ACCOUNT = /^system:serviceaccount:([a-z\d-]+):([a-z\d][a-z\d.-]*)$/;
const LIKE_A_SHORT_NAME = /^"| \([a-z\d-]+\)$/;

/** Null for any other kind of user. */
export function serviceAccountOf(user: string): { namespace: string; name: string } | null {
  const [, namespace, name] = SERVICE_ACCOUNT.exec(user) ?? [];
  return namespace && name ? { namespace, name } : null;
}

/**
 * "alice (warren)" for system:serviceaccount:warren:alice. The namespace stays, as another can have an alice too.
 * A user whose real name looks like that is put in quotes, so that no two accounts ever read the same.
 */
export function personText(user: string): string {
  const account = serviceAccountOf(user);
  if (account) return `${account.name} (${account.namespace})`;
  return LIKE_A_SHORT_NAME.test(user) ? `"${user}"` : user;
}

/** Finds the service accounts in a sentence. A full stop after one is the sentence's. */
export const ACCOUNT_IN_TEXT = /system:serviceaccount:[a-z\d-]+:[a-z\d](?:[a-z\d.-]*[a-z\d])?/;
