import { setTimeout as sleep } from "node:timers/promises";
import { compact } from "@/lib/client/reporter/read-flux-jobs";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { median, megabytes, ms, range, repeat, report } from "./figures";
import { type Lab, processorTime, residentBytes, sixteenAtATime } from "./lab";
import { listen } from "./load";

const [RUNNING, QUEUED] = [2000, 20_000];
/** A second apart. */
const idAt = (at: number) => 2n ** 60n + BigInt(at) * (1000n << 24n);

export async function fluxReports({ fleet, cluster, names, ...lab }: Lab) {
  const added: string[] = [];
  await sixteenAtATime(range(RUNNING - (await cluster.client.list("workflows")).items.length), async (at) =>
    added.push(await fleet.addJob({ id: 2n ** 59n + BigInt(at), rabbits: [names[at % names.length] ?? ""] })),
  );
  const running = (await cluster.client.list("workflows")).items.map(({ metadata }) => metadata.name.slice(8));
  const ends = Date.now() / 1000 + 3600;
  const hostlist = compressHostlist(names.flatMap((name) => fleet.computes(name)).slice(0, 11_264));
  const reportOf = (queued: number) => ({
    took: 0,
    partial: false,
    marksComputes: "drain",
    policyLimit: 86_400,
    ...compact([
      ...running.map((id) => ({
        id,
        state: "RUN",
        username: "user",
        name: "running",
        t_run: ends - 7200,
        expiration: ends,
      })),
      ...range(queued).map((at) => ({
        id: String(idAt(at)),
        state: "SCHED",
        userid: at % 200,
        username: `user${at % 200}`,
        name: "queued",
      })),
    ]),
    nodes: [{ hostlist, state: "up", reason: null }],
  });

  await lab.withWarren(async (warren) => {
    const closing = new AbortController();
    const messages = await listen(warren, closing.signal);
    await sleep(15_000);
    const before = await residentBytes(warren);
    async function cost(queued: number) {
      const started = processorTime(warren.child.pid);
      await warren.api.post("/flux", reportOf(queued));
      await sleep(2000);
      return { time: processorTime(warren.child.pid) - started, bytes: (await residentBytes(warren)) - before };
    }
    await cost(QUEUED);
    messages.length = 0;
    const costs = await repeat(15, () => cost(QUEUED));
    const memory = megabytes(median(costs.map(({ bytes }) => bytes)));
    report(
      "Processor time for a report of 22,000 jobs",
      ms(median(costs.map(({ time }) => time))),
      `${Math.round(JSON.stringify(reportOf(QUEUED)).length / 1000)} kB long; ${memory} more memory; ${messages.length} messages to the pages from 15 equal reports`,
    );
    report("For one of 100,000", ms(median(await repeat(3, async () => (await cost(100_000 - running.length)).time))));
    closing.abort();
  });
  await sixteenAtATime(added, (name) => fleet.deleteJob(name));
}
