// What is wrong with an operation, with the fleet as a whole, or with Warren itself.
import { groupBy, present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { ChecksOf } from "@/lib/model/problems/check";
import type { VersionFacts } from "@/lib/model/problems/facts";

/**
 * How long to wait before posting a lost connection, so that the restart of an API server or a worker is not posted.
 */
const WAIT_FOR_RECONNECTION = 60_000;

const OF_OPERATION = {
  about: "operation",
  isOfOperation: true,
  needs: "nothing",
  posted: "if urgent",
  isUrgent: () => true,
} as const;
const OF_WARREN = { about: "warren", needs: "nothing", posted: "if urgent", isUrgent: () => true } as const;

/** Each daemon that runs more than one set of images, with those, the commonest first. */
const mixedIn = ({ versions }: VersionFacts) =>
  [...groupBy(versions, ({ name }) => name)].filter(([, all]) => all.length > 1);

const causeIn = (fact: string | { cause: string }) =>
  typeof fact === "string" ? "" : ` Cause: ${fact.cause.replace(/\.$/, "")}.`;

export const OPERATION_CHECKS = {
  "roll-stopped": {
    ...OF_OPERATION,
    look: ({ stopped }) => (stopped ? { text: "is paused", parts: [stopped.since] } : "absent"),
    remedy: ({ stopped }) => present([stopped?.why, "Deal with that, then resume or cancel the roll."]).join(" "),
  },
  "roll-held": {
    ...OF_OPERATION,
    postAfter: () => WAIT_FOR_RECONNECTION,
    look: ({ heldUpBy }) =>
      heldUpBy.length > 0
        ? { text: `is held up by ${compressHostlist(heldUpBy)}, which stays out`, parts: heldUpBy }
        : "absent",
    remedy: ({ id, heldUpBy }) => ({
      words:
        "It goes on once that is restored. To have more out at once than the roll allows, choose Go on without on its page, or run:",
      command: `warren leave-out ${id} '${compressHostlist(heldUpBy)}'`,
    }),
  },
  "no-client": {
    ...OF_OPERATION,
    postAfter: () => WAIT_FOR_RECONNECTION,
    look: ({ lacksClient, run }) =>
      lacksClient
        ? { text: `cannot go on, as ${run ? `no worker offers ${run}` : "no client is there to run the command"}` }
        : "absent",
    remedy: ({ id, run }) =>
      run
        ? "It goes on by itself once warren worker is running again."
        : { words: "Cancel it, or run:", command: `warren roll --resume ${id} --exec COMMAND` },
  },
  "operation-late": {
    ...OF_OPERATION,
    needs: "view",
    // The late rabbits are posted by name, with what holds each.
    posted: "never",
    look: ({ late }) =>
      late
        ? {
            text: late.state === "passed" ? "is past its due time" : "may not be done by its due time",
            parts: [late.state],
          }
        : "absent",
    remedy: ({ late }) => `Its page says what holds ${compressHostlist(late?.rabbits ?? [])}.`,
  },
  "needs-approval": {
    ...OF_OPERATION,
    look: ({ awaitsApproval }) =>
      awaitsApproval ? { text: "cannot start without a second person's approval" } : "absent",
    isUrgent: () => false,
    remedy: () => "Approve it or turn it down on its page.",
  },
} satisfies ChecksOf<"operation">;

export const VERSION_CHECKS = {
  "versions-differ": {
    about: "versions",
    needs: "view",
    posted: "never",
    look(facts) {
      const mixed = mixedIn(facts);
      if (mixed.length === 0) return "absent";
      const parts = mixed.flatMap(([, all]) => all.map(({ images }) => images));
      return { text: `differ within the fleet, for ${listed(mixed.map(([name]) => name))}`, parts };
    },
    isUrgent: () => false,
    remedy(facts) {
      const fewer = mixedIn(facts).flatMap(([, all]) => all.slice(1).map((one) => `${one.images} on ${one.rabbits}`));
      return `The fewer are ${listed(fewer, 3)}. Unless an upgrade is under way, find out what keeps those pods from being replaced.`;
    },
  },
} satisfies ChecksOf<"versions">;

export const WARREN_CHECKS = {
  stale: {
    ...OF_WARREN,
    isPostedUnread: true,
    postAfter: () => WAIT_FOR_RECONNECTION,
    look({ view }) {
      if (view === "live") return "absent";
      return view === "connecting" ? "unseen" : { text: "has no live view of the cluster" };
    },
    remedy: ({ view }) => `It sees no new fault until it has.${causeIn(view)}`,
  },
  "record-failing": {
    ...OF_WARREN,
    look: ({ recordFault }) => (recordFault ? { text: "cannot write its record" } : "absent"),
    remedy: ({ recordFault }) => recordFault ?? "",
  },
  "flux-silent": {
    ...OF_WARREN,
    look({ flux: { state, since } }) {
      if (state === "live") return "absent";
      if (state === "none") return "unseen";
      // With no report since Warren started, the site may have stopped using the reporter. `isOld` makes the problem
      // unseen, which lets a person close it.
      return { text: "no longer hears from Flux", began: since, isOld: state === "unheard" };
    },
    isUrgent: () => false,
    remedy: () =>
      "Check that warren watch-flux is running. If the site has given it up, restart Warren and close this.",
  },
  "computes-unmanaged": {
    ...OF_WARREN,
    posted: "always",
    postAfter: () => WAIT_FOR_RECONNECTION,
    look({ computes }) {
      const text = "cannot drain or undrain computes in Flux";
      if (computes.state === "failing") return { text: `${text}. ${computes.cause.replace(/\.$/, "")}` };
      // The site may have stopped using the reporter. `isOld` makes the problem unseen, which lets a person close it.
      if (computes.state === "away")
        return {
          text: `${text}, as the reporter is away`,
          began: computes.since,
          parts: [computes.since],
          isOld: true,
        };
      return computes.state === "working" ? "absent" : "unseen";
    },
    isUrgent: ({ computes }) => computes.waiting.length > 0,
    remedy: ({ computes: { state, waiting } }) =>
      present([
        waiting.length > 0 && `The computes of ${compressHostlist(waiting)} wait for that.`,
        "Check that warren watch-flux --manage-computes is running as Flux's owner, and read its log.",
        state === "away" &&
          "If the site has given it up, close this: new drains then leave the computes in, and those that Warren has drained stay so.",
      ]).join(" "),
  },
  "webhook-failing": {
    ...OF_WARREN,
    posted: "never",
    look({ webhook }) {
      if (webhook === "well") return "absent";
      return webhook === "untried" ? "unseen" : { text: "cannot post to the webhook" };
    },
    isUrgent: () => false,
    remedy: ({ webhook }) => `It keeps trying. Check --webhook-url and HTTPS_PROXY.${causeIn(webhook)}`,
  },
} satisfies ChecksOf<"warren">;

export const SET_UP_CHECKS = {
  "set-up": {
    about: "set-up",
    needs: "nothing",
    posted: "if urgent",
    look: ({ fault }) => ({ text: fault.problem, parts: fault.parts }),
    isUrgent: ({ isVital }) => isVital,
    remedy: ({ fault }) => fault.fix,
  },
} satisfies ChecksOf<"set-up">;
