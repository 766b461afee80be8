// What is wrong with a part of NNF that belongs to no one rabbit.
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { ChecksOf } from "./check";
import { controllerRemedy, liftFence, READ_CONTROLLER_LOG, withRemedy } from "./remedies";

/** A pod that is replaced is no news. */
const RESTART_TIME = 30_000;

export const CONTROLLER_CHECKS = {
  "nnf-controller-down": {
    about: "controller",
    needs: "view",
    posted: "if urgent",
    postAfter: ({ raisedAt, began }) =>
      Date.parse(raisedAt) - Date.parse(began ?? raisedAt) < RESTART_TIME ? RESTART_TIME : 0,
    look({ controller, keepsCrashing }) {
      if (!controller) return "unseen";
      // A pod reads ready for the moment of each try.
      if (controller.ready > 0) return keepsCrashing ? "unseen" : "absent";
      return { text: "is down", began: controller.downSince };
    },
    hurts: ({ waiting }) => waiting,
    isUrgent: () => true,
    remedy: ({ controller }) =>
      controller
        ? controllerRemedy(controller)
        : "Its Deployment is gone, or cannot be read. Install NNF again, or close this if it runs in another way.",
  },
} satisfies ChecksOf<"controller">;

export const SYSTEM_STORAGE_CHECKS = {
  "system-storage-failed": {
    about: "system storage",
    needs: "view",
    posted: "if urgent",
    // NNF clears the error each time it tries again.
    look: ({ ready, error }) => (error ? { text: `has failed: ${error}` } : ready ? "absent" : "unseen"),
    isUrgent: () => true,
    remedy({ fenced: [first] }) {
      if (!first) return { words: "Mend what the error names. For NNF's log, run:", command: READ_CONTROLLER_LOG };
      const { rabbit, computes } = first;
      return withRemedy(`${rabbit} has fenced ${compressHostlist(computes)} off.`, liftFence(rabbit, computes));
    },
  },
} satisfies ChecksOf<"system storage">;
