// Posts to a Slack or Mattermost incoming webhook. Nothing waits for it, and a post that fails is dropped.
import { groupBy } from "@/lib/common/collections";
import type { Feed } from "@/lib/live/feed";
import { describeStep } from "@/lib/operations/operation";
import type { Services } from "@/lib/operations/services";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import { withCauses } from "./causes";

/** A cabinet's worth of news makes one post. */
const GATHER_FOR = 2000;
const MOST_LINES = 20;
const DEADLINE = 10_000;

/** Slack reads &, < and >. Mattermost reads @mentions and [links](…), which a zero-width space breaks. */
const asPlainText = (text: string) =>
  text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll(/@|\](?=\()/g, "$&\u200B");

export function startWebhook(url: string, services: Services, feed: Feed): void {
  const { settings, resources, operations, log } = services;
  const cluster = settings.clusterName ?? resources.api.connection.name;
  const news: { rabbit: string; text: string }[] = [];

  async function post() {
    const lines = [...groupBy(news.splice(0), ({ text }) => text)].map(
      ([text, items]) => `${compressHostlist(items.map(({ rabbit }) => rabbit))}: ${text}`,
    );
    const more = lines.length > MOST_LINES ? [`And ${lines.length - MOST_LINES} more.`] : [];
    const text = asPlainText([`Warren on ${cluster}`, ...lines.slice(0, MOST_LINES), ...more].join("\n"));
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
  }

  function tell(rabbit: string, text: string) {
    if (news.push({ rabbit, text }) > 1) return;
    // The address is a secret, and some of fetch's errors quote it.
    const report = (error: unknown) =>
      log.warn(`the webhook was not delivered: ${withCauses(error).replaceAll(url, "its URL")}`);
    setTimeout(() => void post().catch(report), GATHER_FOR).unref();
  }

  feed.on("row", ({ name, powerOff }, before) => {
    if (powerOff && before && !before.powerOff) tell(name, `${powerOff}.`);
  });
  operations.on("step", (step, before) => {
    if (!before || before.state === step.state || (step.state !== "failed" && step.state !== "needs-answer")) return;
    const { action, actor } = step.operation.request;
    tell(
      step.rabbit,
      `The ${action} by ${actor} ${step.state === "failed" ? "failed" : "needs an answer"}. ${describeStep(step)}`,
    );
  });
}
