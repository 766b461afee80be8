// How Warren tells of each kind of fault: under which codes, and in which words.
import type { FaultKind } from "../world/rabbit-faults";

export const TOLD_AS: Record<FaultKind, { codes: string[]; words: RegExp }> = {
  drive: {
    codes: ["failed-drive"],
    words: /drives? (in slots? [^.]* )?((is|are) (dead|missing)|have failed|gave a SMART warning)|so allocations fail/,
  },
  floor: { codes: ["failed-drive"], words: /so allocations fail/ },
  link: { codes: ["failed-link"], words: /No PCIe link/ },
  failed: { codes: ["unhealthy"], words: /NNF reports it as Failed/ },
  "no-manager": { codes: ["nnf-not-running", "not-back"], words: /is not running|after its restore/ },
  "crash-loop": { codes: ["crash-loop"], words: /keeps crashing/ },
  taint: { codes: ["nnf-kept-off"], words: /keeps NNF's pods off/ },
  down: { codes: ["offline", "no-node", "ready-without-node"], words: /Offline, |has no Node/ },
  fenced: { codes: ["reboot-required"], words: /Fenced: / },
};

export const isToldAs = ({ kind }: { kind: FaultKind }, code: string) => TOLD_AS[kind].codes.includes(code);
