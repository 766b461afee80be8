import { setTimeout as sleep } from "node:timers/promises";
import { KINDS } from "@/lib/cluster/kinds/kinds";
import type { Warren } from "../support/warren";
import { startReceiver } from "../support/webhook";
import { median, megabytes, ms, range, report, timed } from "./figures";
import { type Lab, poll, residentBytes, sixteenAtATime, whileProbing } from "./lab";

/** Resolves once the snapshot is in. The result then fills with the text of every later message but pings. */
export async function listen({ api }: Warren, signal: AbortSignal) {
  const response = await api.fetch("/api/v1/stream", { signal });
  const heard = { snapshot: false, messages: [] as string[] };
  const sink = new WritableStream<string>({
    write(text) {
      if (heard.snapshot) heard.messages.push(...text.split("\n\n").filter((event) => /"type":"(?!ping)/.test(event)));
      heard.snapshot ||= text.includes("\n\n");
    },
  });
  response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => undefined);
  await poll(async () => heard.snapshot);
  return heard.messages;
}

/** By the API server's own count. A watch counts when it ends, and Warren renews each every 20 s. */
export async function requestsIn20Seconds({ cluster }: Lab) {
  const counted = new RegExp(
    `^apiserver_request_total\\{.*resource="(?:${KINDS.join("|")}|\\w+reviews)".* (\\S+)$`,
    "gm",
  );
  const total = async () =>
    [...String(await cluster.api("GET", "/metrics")).matchAll(counted)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    );
  const before = await total();
  await sleep(20_000);
  return (await total()) - before;
}

export async function manyStreams(lab: Lab) {
  await lab.withWarren(async (warren) => {
    const closing = new AbortController();
    const streams = [await listen(warren, closing.signal)];
    await sleep(5000);
    const withOne = await requestsIn20Seconds(lab);
    while (streams.length < 200) streams.push(await listen(warren, closing.signal));
    report("API requests in 20 s with 200 streams", String(await requestsIn20Seconds(lab)), `with one: ${withOne}`);

    const [name = ""] = lab.idle;
    for (const messages of streams) messages.length = 0;
    await lab.fleet.patchStorage(name, { spec: { state: "Disabled" } });
    const deltaIn = (messages: string[] = []) => messages.find((one) => one.includes('"type":"delta"')) ?? "";
    await poll(async () => streams.every(deltaIn));
    const delta = deltaIn(streams[0]);
    const rows = JSON.parse(delta.slice("data: ".length)).rows.length;
    report(
      "One change sends each stream",
      `${rows} row, ${delta.length} bytes`,
      `memory with 200 streams ${megabytes(await residentBytes(warren))}`,
    );
    closing.abort();
    await lab.fleet.patchStorage(name, { spec: { state: "Enabled" } });
  });
}

export async function burst({ fleet, names, ...lab }: Lab) {
  await lab.withWarren(async (warren) => {
    const { api } = warren;
    const jobs = async () =>
      (await api.get("/rabbits")).rabbits.reduce((sum: number, row: { jobCount: number }) => sum + row.jobCount, 0);
    const wanted = (await jobs()) + 750;
    const [{ sending, lag }, health] = await whileProbing(warren, async () => ({
      sending: await timed(() =>
        sixteenAtATime(range(750), (at) => fleet.addJob({ id: at + 1, rabbits: [names[at % names.length] ?? ""] })),
      ),
      lag: await timed(() => poll(async () => (await jobs()) === wanted)),
    }));
    report("750 new jobs, shown after the last", ms(lag), `sent in ${ms(sending)}; ${health}`);
  });
  await sixteenAtATime(range(750), (at) => fleet.deleteJob(`fluxjob-${at + 1}`));
}

export async function faultOnAll({ fleet, names, ...lab }: Lab) {
  const chat = await startReceiver();
  async function crashAll(warren: Warren) {
    const [lag, health] = await whileProbing(warren, async () => {
      await sixteenAtATime(names, (name) => fleet.powerOff(name));
      return timed(() => poll(async () => chat.posts.length > 0));
    });
    await sleep(10_000);
    report("Posts for a fault on every rabbit", String(chat.posts.length), `${ms(lag)} after the last; ${health}`);
  }
  await lab.withWarren(crashAll, lab.newFolder(), chat.env).finally(chat.stop);
  await sixteenAtATime(names, (name) => fleet.setCondition(name, "Ready", "True"));
}

/** Each second five jobs start, five end and ten Nodes report in. Each ten seconds a page loads, and a rabbit goes out and back. */
export async function churn({ fleet, names, idle, ...lab }: Lab, minutes: number) {
  await lab.withWarren(async (warren) => {
    const closing = new AbortController();
    const messages = await listen(warren, closing.signal);
    const pick = (at: number) => names[at % names.length] ?? "";
    const samples: number[] = [];
    for (const second of range(minutes * 60)) {
      const pace = sleep(1000);
      const ids = range(5).map((at) => second * 5 + at + 1);
      await Promise.all(
        ids.map((id) => fleet.addJob({ id, rabbits: [pick(id * 7)], computes: fleet.computes(pick(id * 7)) })),
      );
      await Promise.all(
        range(10).map((at) =>
          fleet.patchNode(pick(second * 10 + at), { metadata: { annotations: { beat: String(second) } } }),
        ),
      );
      await Promise.all(ids.map((id) => fleet.deleteJob(`fluxjob-${id}`)));
      if (second % 10 === 0) await (await warren.api.fetch("/")).text();
      if (second % 5 === 0)
        await warren.api.start(
          second % 10 === 0 ? "disable" : "enable",
          idle[Math.floor(second / 10) % idle.length] ?? "",
        );
      samples.push(await residentBytes(warren));
      messages.length = 0;
      await pace;
    }
    closing.abort();
    const thirds = range(3).map((third) =>
      megabytes(median(samples.slice(third * minutes * 20, (third + 1) * minutes * 20))),
    );
    report(
      `Peak memory in ${minutes} min of churn`,
      megabytes(Math.max(...samples)),
      `median of each third: ${thirds.join(", ")}`,
    );
  });
}
