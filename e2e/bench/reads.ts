import type { Plural } from "@/lib/demo/catalog";
import { KINDS } from "@/lib/cluster/kinds/kinds";
import { median, ms, repeat, report, sideBySide, timed } from "./figures";
import type { Lab } from "./lab";

export async function wholeFleet(lab: Lab) {
  const kubectl = () => timed(() => lab.kubectl("get", "storages,nodes,pods,workflows,servers", "-A", "-o", "json"));
  await lab.withWarren(async ({ api }) => {
    // One request a turn, so that the first and coldest counts like any other.
    const [warren, theirs] = await sideBySide(5, () => timed(() => api.get("/rabbits")), kubectl);
    report(
      "Whole joined fleet as JSON, parsed",
      ms(warren),
      `kubectl ${ms(theirs)}: ${(theirs / warren).toFixed(0)} times faster`,
    );
    const text = await (await api.fetch("/api/v1/rabbits")).text();
    const parsing = median(await repeat(5, () => timed(async () => JSON.parse(text))));
    report("The caller's parsing alone", ms(parsing), `${Math.round(text.length / 1000)} KB`);
  });
}

export async function startToReady(lab: Lab) {
  async function start() {
    const started = performance.now();
    return lab.withWarren(async () => performance.now() - started);
  }
  const lists = () => timed(() => Promise.all(KINDS.map((kind) => lab.cluster.client.list(kind satisfies Plural))));
  const [warren, bare] = await sideBySide(5, start, lists);
  report("Start to ready", ms(warren), `bare lists ${ms(bare)}: ratio ${(warren / bare).toFixed(1)}`);
}
