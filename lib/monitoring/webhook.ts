// Posts to a Slack or Mattermost incoming webhook.
import type { Services } from "@/lib/engine/services";
import { withCauses } from "./causes";
import { asPlainLine } from "./plain-text";

const DEADLINE = 10_000;

export async function postToWebhook(url: string, { settings, clusterName }: Services, lines: string[]): Promise<void> {
  const text = [`Warren on ${clusterName}`, ...lines].map(asPlainLine).join("\n");
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ text: settings.publicUrl ? `${text}\n${settings.publicUrl}/operations` : text }),
      // Following one would turn the post into a GET, which looks delivered.
      redirect: "manual",
      signal: AbortSignal.timeout(DEADLINE),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
  } catch (error) {
    // oxlint-disable-next-line preserve-caught-error -- the address is a secret, and some of fetch's errors quote it
    throw new Error(withCauses(error).replaceAll(url, "its URL"));
  }
}
