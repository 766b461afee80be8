import { setTimeout as sleep } from "node:timers/promises";
import { WORKFLOW_LABEL } from "@/lib/demo/fleet/jobs";
import { addMount, mountStatus } from "@/lib/demo/fleet/jobs-parts";
import { minutesAgo } from "@/lib/demo/timestamps";
import { median, megabytes, ms, range, repeat, report, sideBySide, timed } from "./figures";
import { reportBesideFleetPage } from "./first-rows";
import { type Lab, residentBytes, sixteenAtATime, whileProbing } from "./lab";

/** Longer than Warren shares a list, so that each round reads afresh. */
const BETWEEN_ROUNDS = 3500;
const JOBS = 750;
/** A job's computes are one object, and those of ten times as many rabbits are more than etcd takes. */
const RABBITS_OF_LARGE_JOB = 704;

export async function causeOfLargeJob(lab: Lab) {
  const { fleet, cluster } = lab;
  const names = lab.names.slice(0, RABBITS_OF_LARGE_JOB);
  const computes = names.flatMap((name) => fleet.computes(name));
  const job = await fleet.addJob({
    id: 1,
    rabbits: names,
    computes,
    state: "PostRun",
    ready: false,
    since: minutesAgo(90),
  });
  await sixteenAtATime(computes, (compute, at) =>
    addMount(cluster.client, job, compute, "unmounted", mountStatus("unmounted", at % 1000 !== 19)),
  );
  const stuck = computes.filter((_, at) => at % 1000 === 19).length;

  await lab.withWarren(async (warren) => {
    async function cause() {
      const { waitsOn } = await warren.api.get(`/jobs/${job}`);
      if (waitsOn.length !== stuck) throw new Error(`It names ${waitsOn.length} computes, and ${stuck} are stuck.`);
    }
    const rested = (work: () => Promise<unknown>) => () => sleep(BETWEEN_ROUNDS).then(() => timed(work));
    await sleep(10_000);
    const before = await residentBytes(warren);
    const sizes: Promise<number>[] = [];
    const sampler = setInterval(() => sizes.push(residentBytes(warren)), 200);
    // Apart from the bare list, whose parsing in this process would be charged to the health check.
    const [, health] = await whileProbing(warren, () =>
      repeat(
        3,
        rested(() => Promise.all(range(10).map(cause))),
      ),
    );
    clearInterval(sampler);
    const growth = Math.max(...(await Promise.all(sizes))) - before;

    async function list(limit: string) {
      const query = { labelSelector: `${WORKFLOW_LABEL}=${job}`, limit, continue: "" };
      do {
        const { metadata } = await cluster.client.list("clientmounts", query);
        query.continue = (metadata as { continue?: string }).continue ?? "";
      } while (query.continue);
    }
    const [ours, paged] = await sideBySide(
      5,
      rested(cause),
      rested(() => list("500")),
    );
    const whole = median(await repeat(3, () => timed(() => list("0"))));
    report(
      `Cause of a job with ${computes.length.toLocaleString("en-US")} ClientMounts`,
      ms(ours),
      `bare list ${ms(paged)} in pages, ${ms(whole)} whole: ratio to the faster ${(ours / Math.min(paged, whole)).toFixed(2)}`,
    );
    report("Memory that it adds, with 10 viewers", megabytes(growth), health);
  });
  await fleet.deleteJob(job);
  await sixteenAtATime(computes, (namespace) =>
    cluster.client.delete("clientmounts", { name: `default-${job}-0-computes`, namespace }),
  );
}

export async function jobsPage(lab: Lab) {
  const { fleet, cluster, names } = lab;
  const missing = Math.max(0, JOBS - (await cluster.client.list("workflows")).items.length);
  const added: string[] = [];
  await sixteenAtATime(range(missing), async (at) => {
    const rabbit = names[at % names.length] ?? "";
    added.push(await fleet.addJob({ id: 2n ** 59n + BigInt(at), rabbits: [rabbit], computes: fleet.computes(rabbit) }));
  });
  await lab.withWarren((warren) => reportBesideFleetPage(`Jobs page with ${JOBS} jobs`, warren, "/jobs"));
  await sixteenAtATime(added, (name) => fleet.deleteJob(name));
}
