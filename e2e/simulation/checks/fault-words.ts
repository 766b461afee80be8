// For each kind of simulated fault: the problem codes under which Warren may list it, and the words that name it.

import type { FaultKind } from "../world/rabbit-faults";

export const LISTED_AS: Record<FaultKind, { codes: string[]; words: RegExp }> = {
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

export const isListedAs = ({ kind }: { kind: FaultKind }, code: string) => LISTED_AS[kind].codes.includes(code);
