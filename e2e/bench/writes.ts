import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { DRAIN_TAINTS, RABBIT_KEY } from "@/lib/model/pods/taints";
import { mean, median, ms, repeat, report, timed } from "./figures";
import { type Lab, poll, processorTime, sixteenAtATime } from "./lab";

const OWN_TAINT = { key: RABBIT_KEY, value: "true", effect: "NoSchedule" };

export async function oneDrain({ idle, ...lab }: Lab) {
  await lab.withWarren(async ({ api }) => {
    async function carryOut(action: string, name = "") {
      const id = await api.start(action, name);
      await poll(async () => (await api.operation(id)).state === "done");
    }
    const times = await repeat(9, async (at) => {
      const time = await timed(() => carryOut("drain", idle[at]));
      await carryOut("undrain", idle[at]);
      return time;
    });
    report("One drain", ms(median(times)));
  });
}

export async function drainAndUndrain({ fleet, idle, ...lab }: Lab) {
  const names = idle.slice(0, 100);
  // The four patches that each rabbit needs, with no read, precondition or record.
  async function bare() {
    await sixteenAtATime(names, async (name) => {
      await fleet.patchStorage(name, {
        metadata: { annotations: { drain_reason: "bench", drain_date: "2026-01-01T00:00:00" } },
      });
      await fleet.patchNode(name, { spec: { taints: [OWN_TAINT, ...DRAIN_TAINTS] } });
    });
    await sixteenAtATime(names, async (name) => {
      await fleet.patchNode(name, { spec: { taints: [OWN_TAINT] } });
      await fleet.patchStorage(name, { metadata: { annotations: { drain_reason: null, drain_date: null } } });
    });
  }
  // Each turn has its own Warren, so that none is recording the bare patches while they are timed.
  const ours = () =>
    lab.withWarren(async ({ api, child }) => {
      async function round() {
        for (const action of ["drain", "undrain"]) {
          const id = await api.start(action, compressHostlist(names));
          await poll(async () => (await api.operation(id)).state === "done", 100);
        }
      }
      const first = await timed(round);
      const before = processorTime(child.pid);
      return { first, second: await timed(round), own: processorTime(child.pid) - before };
    });
  // A garbage collection in the API server doubles every second bare round, so a median of single rounds is a coin toss.
  const barePace = async () => mean(await repeat(4, () => timed(bare)));
  const turns = await repeat(9, async () => ({ ...(await ours()), bare: await barePace() }));
  const theirs = turns.map((turn) => turn.bare);
  report("Warren's own processor time for that", ms(median(turns.map(({ own }) => own))));
  // Means too, as Warren's batches are not evened out: more of them would time a warmer process than an operator meets.
  for (const [batch, what] of [
    ["second", `Drain and undrain ${names.length} rabbits`],
    ["first", "The same as a new process's first work"],
  ] as const) {
    const times = turns.map((turn) => turn[batch]);
    for (const [name, average] of Object.entries({ median, mean })) {
      const [warren, patches] = [average(times), average(theirs)];
      report(`${what}, ${name}`, ms(warren), `bare patches ${ms(patches)}: ratio ${(warren / patches).toFixed(1)}`);
    }
  }
}
