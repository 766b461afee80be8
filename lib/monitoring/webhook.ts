// Posts to a Slack or Mattermost incoming webhook.
import { request } from "undici";
import { dispatcherFor } from "@/lib/network/dispatcher";
import { withCauses } from "@/lib/common/causes";
import { present } from "@/lib/common/collections";
import type { Line } from "./news-item";
import { asPlainLine } from "./plain-text";

const DEADLINE = 10_000;

/** `address` is Warren's own, for the links. A redirect is a failure: following it would make the post a GET. */
export function webhookAt(url: string, { clusterName, address }: { clusterName: string; address: string }) {
  const dispatcher = dispatcherFor(url, process.env);
  return async (lines: Line[]): Promise<void> => {
    const text = [{ text: `Warren on ${clusterName}` }, ...lines]
      .map(({ text, path, command }: Line) =>
        present([asPlainLine(text), path && address + path, command && asPlainLine(command)]).join(" "),
      )
      .join("\n");
    try {
      const { statusCode, body } = await request(url, {
        dispatcher,
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ text }),
        signal: AbortSignal.timeout(DEADLINE),
      });
      await body.dump();
      if (statusCode >= 300) throw new Error(`it answered ${statusCode}`);
    } catch (error) {
      // oxlint-disable-next-line preserve-caught-error -- the address is a secret, and an error may quote it
      throw new Error(withCauses(error).replaceAll(url, "its URL"));
    }
  };
}
