import { compressHostlist } from "@/lib/rabbits/hostlist";
import { DRAIN_TAINTS, RABBIT_KEY } from "@/lib/rabbits/taints";
import { median, ms, report, sideBySide, timed } from "./figures";
import { type Lab, poll, sixteenAtATime } from "./lab";

const OWN_TAINT = { key: RABBIT_KEY, value: "true", effect: "NoSchedule" };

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
  const firstRounds: number[] = [];
  const ours = () =>
    lab.withWarren(async ({ api }) => {
      async function round() {
        for (const action of ["drain", "undrain"]) {
          const id = await api.start(action, compressHostlist(names));
          await poll(async () => (await api.operation(id)).state === "done", 100);
        }
      }
      firstRounds.push(await timed(round));
      return timed(round);
    });
  // One garbage collection in the API server can double a turn's time, so five turns give no steady median.
  const [warren, theirs] = await sideBySide(15, ours, () => timed(bare));
  const ratio = (time: number) => `ratio ${(time / theirs).toFixed(1)}`;
  report(`Drain and undrain ${names.length} rabbits`, ms(warren), `bare patches ${ms(theirs)}: ${ratio(warren)}`);
  report("The same as a new process's first work", ms(median(firstRounds)), ratio(median(firstRounds)));
}
