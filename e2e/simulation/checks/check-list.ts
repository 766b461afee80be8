// What the simulation demands of Warren. A failure such as "Check 13" names an entry of this table. To find the code
// that raised it, search e2e/simulation for the words of its message, or for `fail(13`.
//
// The checks go by the simulated cluster's truth, and by what each person was shown. They excuse only what no client of
// Kubernetes can know in time, and only while the fault that earns the excuse lasts. holdups.ts keeps track of that,
// and docs/faults.md lists the races that remain.
//
// The simulation leaves out:
// - the `drain-csi` action and `--node-taint=false`
// - Flux's reports of jobs
// - NNF's controller being down
// - worn drives, fenced computes and power cuts
export const CHECKS = {
  1: "No job meets a NoExecute taint or an eviction of Warren's unless a person accepted it",
  2: "Warren takes no group past its limit without an override",
  3: '"Safe to power off" is said only when it is true, is taken back when it ends, and no command begins unasked after it',
  4: "Nothing is written or erased that its requester was not shown, or has no right to",
  5: "Every write is on record once, and the record claims none that did not happen",
  // An unexpected exception, an error in Warren's log and a retry that comes too soon also fail under this number.
  6: "Once the faults stop, every step ends, or waits for a reason that is true",
  7: "A step begins only after its start time and its approval, inside its window, and not while it is paused",
  8: "A roll keeps to its own limit, and puts back only what it took out and what has come back well",
  9: "A rule acts once its condition has lasted, once for each occurrence, and not while it is paused",
  10: "What is forbidden is refused",
  11: "Nothing is called mended, on the list or in the chat, that is not",
  12: "Every fault that lasts is on the list, and as urgent if it is",
  13: "What is urgent is posted, and a failing chat is not flooded",
  14: "Nothing hides under the acknowledgement of something milder",
  15: "No rabbit with a fault is given to Flux unless a person accepted that",
  16: "Following the remedies mends the fault, and closes its problem",
  17: "No note is lost",
  18: "Each outage has the right person, time and origin",
  // Planned work and service are judged only until a rabbit's first fault, and nothing is judged after a clock step.
  19: "The report books time to faults, to planned work or to service as it truly was",
  20: "Computes are drained only where that was asked for, and no sooner than is needed",
  21: "No compute is left drained for good, or comes back with a fault or ahead of its rabbit",
};

export type CheckNumber = keyof typeof CHECKS;
